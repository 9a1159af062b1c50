"""Profile-likelihood intervals for a stratified sample of yes-or-no answers.

The usual estimate ± 1.96 standard errors fails for rare sounds: a large stratum in which nothing
was found seems to be known exactly. A likelihood interval leaves room for what could hide there.
"""

from dataclasses import dataclass

import numpy as np

from birdcore.results.interval import Z

CUTOFF = Z**2  # of the likelihood-ratio statistic, for 95%
# Ways to share the cutoff between the two counts of a ratio.
SPLITS = np.sin(np.linspace(0, np.pi / 2, 9)) ** 2
TINY = 1e-15


@dataclass(frozen=True)
class Cells:
    """Strata along the last axis; any axes before it are separate questions."""

    clips: np.ndarray  # how many the stratum holds
    labelled: np.ndarray  # how many of those were sampled and answered
    share: np.ndarray  # the share of the answers that are yes

    @property
    def total(self) -> np.ndarray:
        """The estimated number of yes clips."""
        return (self.clips * self.share).sum(axis=-1)

    @property
    def trials(self) -> np.ndarray:
        """The size of a binomial sample with the variance of this one: (n - 1) / (1 - n / N)."""
        unseen = 1 - self.labelled / np.maximum(self.clips, 1)
        return np.maximum(self.labelled - 1, 0.5 * self.labelled + 1e-6) / np.maximum(unseen, 1e-9)


def total_limit(cells: Cells, side: int, cutoff: float | np.ndarray = CUTOFF) -> np.ndarray:
    """The least (`side` -1) or greatest (+1) number of yes clips that the sample leaves plausible.

    A Lagrange multiplier pushes every stratum's share that way at the least cost in likelihood;
    bisection finds the push whose cost equals the cutoff.
    """
    seen = cells.share if side > 0 else 1 - cells.share
    trials = cells.trials
    clips_per_trial = cells.clips / trials
    weakest = np.full(np.broadcast_shapes(seen.shape[:-1], np.shape(cutoff)), -40.0)
    strongest = weakest + 45
    for _ in range(24):
        log_push = (weakest + strongest) / 2
        share = _pushed(seen, np.exp(log_push)[..., None] * clips_per_trial)
        too_far = 2 * (trials * _divergence(seen, share)).sum(axis=-1) > cutoff
        weakest = np.where(too_far, weakest, log_push)
        strongest = np.where(too_far, log_push, strongest)
    return (cells.clips * (share if side > 0 else 1 - share)).sum(axis=-1)


def ratio_limits(part: Cells, rest: Cells) -> tuple[np.ndarray, np.ndarray]:
    """The limits of part / (part + rest), for two counts from separate strata."""
    cutoffs = CUTOFF * SPLITS.reshape(-1, *[1] * part.total.ndim)

    def ratios(side: int) -> np.ndarray:
        top = total_limit(part, side, cutoffs)
        return top / np.maximum(top + total_limit(rest, -side, cutoffs[::-1]), TINY)

    return ratios(-1).min(axis=0), ratios(+1).max(axis=0)


def _pushed(seen: np.ndarray, push: np.ndarray) -> np.ndarray:
    """The root q >= seen of q - seen = push * q * (1 - q), in forms that do not cancel."""
    root = np.sqrt((1 - push) ** 2 + 4 * push * seen)
    return np.where(
        push < 1,
        2 * seen / np.maximum(1 - push + root, TINY),
        (push - 1 + root) / np.maximum(2 * push, TINY),
    ).clip(seen, 1)


def _divergence(seen: np.ndarray, share: np.ndarray) -> np.ndarray:
    yes = seen * np.log((seen + TINY) / (share + TINY))
    return yes + (1 - seen) * np.log((1 - seen + TINY) / (1 - share + TINY))
