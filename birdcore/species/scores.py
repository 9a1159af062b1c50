"""The few scores worth keeping, of the thousands that a species model gives each window."""

import numpy as np

from birdcore.logits import log_odds, sigmoid
from birdcore.species.model import SpeciesModel

_WINDOWS_NAMED_AT_ONCE = 128  # the last layer's 27 MB are read once for them all


def least_logit(floor: float) -> float:
    return float(log_odds(np.array(floor))) if floor > 0 else -1e30


def scores_above(
    model: SpeciesModel, embeddings: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row, place among the model's sounds, and probability; in order of row. Zeros have none."""
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0, np.float32))]
    for start in range(0, len(embeddings), _WINDOWS_NAMED_AT_ONCE):
        some = embeddings[start : start + _WINDOWS_NAMED_AT_ONCE]
        logits = model.logits(some)
        logits[~some.any(axis=1)] = -np.inf
        rows, places = np.divmod(np.flatnonzero(logits >= np.float32(least)), logits.shape[1])
        found.append((rows + start, places, sigmoid(logits[rows, places])))
    rows, places, probabilities = map(np.concatenate, zip(*found, strict=True))
    return rows, places, probabilities
