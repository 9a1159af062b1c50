"""How well probabilities separate clips with the target from clips without it.

Every function takes `truth` (true where the target is present) and `probability`, one per clip.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from birdcore.errors import BirdcoreError
from birdcore.results.interval import Interval, wilson


class OneClassOnly(BirdcoreError):
    def __init__(self) -> None:
        super().__init__("Accuracy needs clips both with and without the target.")


class Curve(NamedTuple):
    x: np.ndarray
    y: np.ndarray


class Confusion(NamedTuple):
    found: int
    missed: int
    false_alarms: int
    rejected: int

    @property
    def accuracy(self) -> float:
        return (self.found + self.rejected) / sum(self)


def auc(truth: ArrayLike, probability: ArrayLike) -> float:
    """The chance that a clip with the target outscores one without; a tie counts half."""
    present, absent = _by_class(truth, probability)
    return float(_share_below(present, absent).mean())


def auc_interval(
    truth: ArrayLike, probability: ArrayLike, groups: np.ndarray | None = None
) -> Interval:
    """AUC with a 95% interval: Wilson's, at the sample size that DeLong's variance implies.

    Clips of one group, such as a recording, are alike. If the variance between groups is the
    larger, that is used.
    """
    present, absent = _by_class(truth, probability)
    yes, scores = np.asarray(truth, bool), np.asarray(probability, np.float64)
    placements = _share_below(scores[yes], absent), 1 - _share_below(scores[~yes], present)
    estimate = float(placements[0].mean())
    smaller_class = min(len(present), len(absent))
    variance = sum(p.var(ddof=1) / len(p) for p in placements) if smaller_class > 1 else 0.0
    if groups is not None:
        group = np.unique(groups, return_inverse=True)[1]
        pulls = np.concatenate([(p - estimate) / len(p) for p in placements])
        totals = np.bincount(np.r_[group[yes], group[~yes]], pulls)
        variance = max(variance, totals @ totals * len(totals) / max(len(totals) - 1, 1))
    if variance < 1e-15:
        # AUC never varies more than a proportion of the smaller class does.
        return wilson(estimate, smaller_class)
    return wilson(estimate, float(estimate * (1 - estimate) / variance))


def roc(truth: ArrayLike, probability: ArrayLike) -> Curve:
    """False-alarm rate (x) against recall (y), from the strictest threshold to the loosest."""
    found, false_alarms = _counts_by_threshold(truth, probability)
    return Curve(np.r_[0, false_alarms / false_alarms[-1]], np.r_[0, found / found[-1]])


def precision_recall(truth: ArrayLike, probability: ArrayLike) -> Curve:
    """Recall (x) against precision (y), from the strictest threshold to the loosest."""
    found, false_alarms = _counts_by_threshold(truth, probability)
    return Curve(found / found[-1], found / (found + false_alarms))


def confusion(truth: ArrayLike, probability: ArrayLike, threshold: float = 0.5) -> Confusion:
    present, detected = np.asarray(truth, dtype=bool), np.asarray(probability) >= threshold
    return Confusion(
        found=int((present & detected).sum()),
        missed=int((present & ~detected).sum()),
        false_alarms=int((~present & detected).sum()),
        rejected=int((~present & ~detected).sum()),
    )


def _by_class(truth: ArrayLike, probability: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The sorted probabilities of clips with the target, and of those without."""
    present, scores = np.asarray(truth, dtype=bool), np.asarray(probability, dtype=np.float64)
    if present.all() or not present.any():
        raise OneClassOnly
    if np.isnan(scores).any():
        raise ValueError("Every clip needs a probability.")
    return np.sort(scores[present]), np.sort(scores[~present])


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    below, below_or_tied = others.searchsorted(scores), others.searchsorted(scores, side="right")
    return (below + below_or_tied) / (2 * len(others))


def _counts_by_threshold(truth: ArrayLike, probability: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    present, absent = _by_class(truth, probability)
    thresholds = np.union1d(present, absent)[::-1]
    return (
        len(present) - present.searchsorted(thresholds),
        len(absent) - absent.searchsorted(thresholds),
    )
