"""What a clip's likeliest bird species says about whether it has any bird.

The figures are from a logistic regression on corpus clips that the shipped model never trained on.
"""

import numpy as np

from birdcore.logits import log_odds, sigmoid

_FAINTEST, _NEUTRAL = 0.01, -3.0
_SLOPE, _SLOPE_WHEN_SURE = 0.1, 0.7
_DOUBT = 0.8  # a species at 0.7 is a bird at 0.5, whatever else is said


def with_species(logit: np.ndarray, likeliest: np.ndarray) -> np.ndarray:
    """The network's logit, given the best probability of a bird species; NaN if nobody looked."""
    species = log_odds(np.maximum(likeliest, _FAINTEST))
    return logit + np.nan_to_num(_SLOPE * (species - _NEUTRAL) + _SLOPE_WHEN_SURE * species.clip(0))


def bird_probability(
    network: np.ndarray, likeliest: np.ndarray, head: np.ndarray | None = None, gain: float = 1
) -> np.ndarray:
    """From the network's, and from the species and a head's logit where they are not NaN."""
    logit = with_species(log_odds(network), likeliest)
    if head is not None:
        logit = np.where(np.isnan(head), logit, gain * logit + head)
    least = np.where(likeliest >= 0.5, log_odds(likeliest) - _DOUBT, -np.inf)
    return np.where(np.isnan(likeliest), network, sigmoid(np.maximum(logit, least))).astype("f4")
