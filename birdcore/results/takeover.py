"""Whether a new model should take over, and on what scale.

Labelled clips are few, and chosen for being hard. So they are weighed against what the new model
does to the clips that nobody has labelled.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from birdcore.logits import log_odds, sigmoid

_FEWEST_IN_THE_TAIL = 10
_SHIFTS = (-0.5, 0.5, -1, 1, -1.5, 1.5, -2, 2, -3, 3)
_FEWEST_RIGHT, _FEWEST_TO_PROVE = 3, 8
_MOST_WRONG_TO_RIGHT = 0.5  # in a real survey; mistakes beyond that were sought out
_SAFE_DRIFT, _LEAST_DRIFT = 0.015, 0.004  # in AUC; from simulated users
_MOST_OF_A_KIND = 1500


class Change(Enum):
    HEAD = auto()  # which keeps what the old model knew, and adds to it
    TUNING = auto()
    RELEARNING = auto()  # of a user's own target, as before but with more labels
    OTHER = auto()  # another architecture, or one from scratch


class Finding(Enum):
    BETTER = auto()
    NO_WORSE = auto()
    WORSE = auto()
    UNPROVEN = auto()  # it changes more than the labels can vouch for
    ONLY_MISTAKES = auto()  # no label could show what it breaks

    @property
    def takes_over(self) -> bool:
        return self in (Finding.BETTER, Finding.NO_WORSE)


@dataclass(frozen=True)
class Trial:
    """Logits. On the labelled clips, they are from models that had not learnt from those."""

    truth: np.ndarray
    old: np.ndarray
    new: np.ndarray
    others_old: np.ndarray  # on a sample of the unlabelled clips
    others_new: np.ndarray
    threshold: float

    def rescaled(self, slope: float, offset: float) -> "Trial":
        new, others = (one * slope + offset for one in (self.new, self.others_new))
        return replace(self, new=new, others_new=others)

    @cached_property
    def mistakes(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks, for the old model and the new."""
        old, new = ((one >= self.threshold) != self.truth for one in (self.old, self.new))
        return old, new

    def old_scale(self) -> tuple[float, float]:
        """The slope and offset at which as many unlabelled clips pass the threshold as before,
        unless the labels show clearly that more or fewer should.
        """
        least = min(_FEWEST_IN_THE_TAIL / len(self.others_old), 0.1)
        below = float(np.clip(np.mean(self.others_old < self.threshold), least, 1 - least))
        shares = min(below, 0.1), below, max(below, 0.9)
        old, new = (np.quantile(one, shares) for one in (self.others_old, self.others_new))
        slope = float(np.clip(np.ptp(old) / max(np.ptp(new), 1e-6), 0.2, 20))
        matched = self.rescaled(slope, offset := float(old[1] - slope * new[1]))
        return slope, offset + max((0, *_SHIFTS), key=matched._mended_by)

    def trust(self) -> float:
        """How far to move from a model that may be good already toward the new one, up to 1."""
        gain, doubt = self._auc_gain
        if gain <= 0 or self._weights.min(initial=1) < 1:
            return 0.3
        return 1.0 if gain > doubt else 0.6

    def finding(self, change: Change) -> Finding:
        old_wrong, new_wrong = self.mistakes
        if (~old_wrong).sum() < max(_FEWEST_RIGHT, len(old_wrong) / 10):
            return Finding.ONLY_MISTAKES
        weights, (gain, doubt) = self._weights, self._auc_gain
        fixed, broken = weights @ (old_wrong & ~new_wrong), weights @ (new_wrong & ~old_wrong)
        margin = (fixed - broken) / np.sqrt(fixed + broken + 1)
        drift = self._drift()
        enough = min(self.truth.sum(), (~self.truth).sum()) >= _FEWEST_TO_PROVE
        better = enough and ((gain > 2 * doubt and margin >= 0) or (margin > 2 and gain >= 0))
        if gain < -0.005 - 2 * doubt or margin < -1.7:
            return Finding.WORSE
        if change is Change.OTHER:
            return Finding.BETTER if better and gain - 2 * doubt > drift / 4 else Finding.UNPROVEN
        # Labels that are mostly mistakes flatter any change, so they vouch for none.
        allowed = (
            _LEAST_DRIFT if old_wrong.mean() > 0.6 else _SAFE_DRIFT + max(gain - doubt, 0) * enough
        )
        if change is Change.TUNING and drift > allowed:
            return Finding.UNPROVEN
        return Finding.BETTER if better else Finding.NO_WORSE

    @cached_property
    def _weights(self) -> np.ndarray:
        wrong = self.mistakes[0]
        return np.where(
            wrong, min(1, _MOST_WRONG_TO_RIGHT * (~wrong).sum() / max(wrong.sum(), 1)), 1
        )

    @cached_property
    def _auc_gain(self) -> tuple[float, float]:
        """And its standard error, after DeLong; which is never less than one clip could make."""
        yes, no = (np.flatnonzero(self.truth == kind)[:_MOST_OF_A_KIND] for kind in (True, False))
        if not (len(yes) and len(no)):
            return 0.0, 1.0
        weights = self._weights + 1e-9
        old, new = (np.sign(one[yes, None] - one[no]) for one in (self.old, self.new))
        pairs, of_yes, of_no = (new - old) / 2, *(weights[k] / weights[k].sum() for k in (yes, no))
        gain = float(of_yes @ pairs @ of_no)
        variance = of_yes**2 @ (pairs @ of_no - gain) ** 2 + of_no**2 @ (of_yes @ pairs - gain) ** 2
        return gain, float(np.sqrt(variance + (0.1 / min(len(yes), len(no))) ** 2))

    def _drift(self) -> float:
        """The AUC lost on unlabelled clips, if the old probabilities were the truth."""
        chance = sigmoid(self.others_old)

        def auc(scores: np.ndarray) -> float:
            ranked = chance[np.argsort(scores)]
            return float(
                ranked @ np.cumsum(1 - ranked) / (ranked.sum() * (1 - ranked).sum() + 1e-9)
            )

        return auc(self.others_old) - auc(self.others_new)

    def _mended_by(self, shift: float) -> int:
        """The labels' verdicts that a shift would put right, less those it would spoil.

        0 unless that is clear, and the labels on that side are like the other clips there.
        """
        labelled, others = (
            np.sign(shift) * (self.threshold - one) for one in (self.new, self.others_new)
        )
        side, moved = labelled > 0, (labelled > 0) & (labelled <= abs(shift))
        should = self.truth == (shift > 0)
        mended, spoilt = int((moved & should).sum()), int((moved & ~should).sum())
        moving = ((others > 0) & (others <= abs(shift))).sum() / max((others > 0).sum(), 1)
        typical = (
            moved.sum() <= 1.5 * moving * side.sum() and (side & should).sum() <= 0.6 * side.sum()
        )
        clear = mended - spoilt > 2 * np.sqrt(mended + spoilt)
        return (mended - spoilt) * bool(typical and clear)


def first_scale(scores: np.ndarray, present: np.ndarray, others: np.ndarray) -> tuple[float, float]:
    """A slope and offset where there is no old scale, for scores in standard deviations.

    Each kind is taken to be normal. How common the target is comes from the unlabelled clips
    (Saerens et al., 2002), as the labelled ones were picked for having it.
    """
    yes, no, others = scores[present], scores[~present], others[~np.isnan(others)]
    slope = float(np.clip((yes.mean() - no.mean()) / ((yes.var() + no.var()) / 2 + 1), 0.3, 3))
    offset, share = -slope * (yes.mean() + no.mean()) / 2, np.array(0.3)
    for _ in range(10 * bool(len(others))):
        share = sigmoid(others * slope + offset + log_odds(share)).mean().clip(0.03, 0.5)
    return slope, float(offset + log_odds(share))
