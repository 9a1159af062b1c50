"""Presence, precision and recall from a reviewed validation sample, with 95% intervals.

Each answered clip stands for the clips of its stratum. Within a site, or on one side of a
threshold, the number of clips in each stratum is known too, which narrows the intervals further.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from birdcore.results.interval import Interval
from birdcore.results.validation.likelihood import Cells, ratio_limits, total_limit
from birdcore.results.validation.sample import stratum_weights

THRESHOLDS = np.arange(1, 100) / 100
LEAST_FOR_PRECISION = 5  # answered clips above a threshold, before it is chosen for its precision


@dataclass(frozen=True)
class Accuracy:
    """One row a threshold. The last two hold estimate, low and high, or NaN without evidence."""

    thresholds: np.ndarray
    detected: np.ndarray  # clips at or above the threshold
    answered_above: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    def at(self, threshold: float) -> tuple[Interval | None, Interval | None]:
        """Precision and recall at the nearest of the thresholds."""
        row = np.abs(self.thresholds - threshold).argmin()
        return interval_of(self.precision[row]), interval_of(self.recall[row])

    def threshold_for(self, precision: float) -> float | None:
        """The lowest threshold, and so the best recall, with this estimated precision or more."""
        needed = np.minimum(self.detected, LEAST_FOR_PRECISION)
        enough = (self.precision[:, 0] >= precision) & (self.answered_above >= needed)
        return float(self.thresholds[enough][0]) if enough.any() else None

    def threshold_interval(self, precision: float) -> Interval | None:
        """From the lowest threshold that may give this precision to the lowest that surely does."""
        if (threshold := self.threshold_for(precision)) is None:
            return None
        _, low, high = self.precision.T
        may, sure = self.thresholds[high >= precision], self.thresholds[low >= precision]
        least = 0.0 if may[0] == self.thresholds[0] else float(may[0])
        return Interval(threshold, least, float(sure[sure >= threshold].min(initial=1)))


@dataclass(frozen=True)
class Estimator:
    """The first three arrays describe every clip that the sample stands for."""

    strata: np.ndarray
    site_ids: np.ndarray
    probability: np.ndarray
    rows: np.ndarray  # the clips of the sample that a person answered yes or no
    present: np.ndarray  # their answers

    def presence(self) -> Interval:
        """The share of clips with the target."""
        return Interval(*shares(self._overall).tolist())

    def presence_by_site(self) -> dict[int, Interval | None]:
        """None for a site that has no answered clip."""
        cells = self._cells(*self._count(self.site_ids, int(self.site_ids.max()) + 1))
        found = shares(cells)
        return {int(s): interval_of(found[s]) for s in np.flatnonzero(cells.clips.sum(axis=1))}

    def assuming(self, rows: np.ndarray, *, present: bool) -> "Estimator":
        """The same estimator, had these further clips all been answered one way."""
        answers = np.r_[self.present, np.full(len(rows), present)]
        return replace(self, rows=np.r_[self.rows, rows], present=answers)

    def accuracy(
        self, thresholds: np.ndarray = THRESHOLDS, *, with_recall: bool = True
    ) -> Accuracy:
        """Of the model's verdicts on scored clips, at each of the ascending thresholds."""
        passed = thresholds.astype(self.probability.dtype).searchsorted(self.probability, "right")
        passed[np.isnan(self.probability)] = len(thresholds) + 1
        running = self._count(passed, len(thresholds) + 2)[:, :-1].cumsum(axis=1)
        below = self._cells(*running[:, :-1])
        above = self._cells(*(running[:, -1:] - running[:, :-1]))

        known = with_recall and running[2, -1].any()
        recall = part_of_whole(above, below) if known else np.full((len(thresholds), 3), np.nan)
        detected, answered = above.clips.sum(axis=1), above.labelled.sum(axis=1)
        return Accuracy(thresholds, detected, answered, shares(above), recall)

    def answers_needed(self, margins: Sequence[float]) -> list[int]:
        """About how many more answers make presence's interval twice each margin wide."""
        cells, weights = self._overall, stratum_weights(self.strata, self.probability)
        weights = weights[cells.clips > 0]
        clips, have, share = (
            a[cells.clips > 0] for a in (cells.clips, cells.labelled, cells.share)
        )
        sizes = np.r_[0, np.geomspace(1, (clips / weights).max() + 1, 600)]
        labelled = np.clip(np.rint(sizes[:, None] * weights), have, clips)
        planned = shares(Cells(clips, labelled, np.broadcast_to(share, labelled.shape)))
        widths, more = planned[:, 2] - planned[:, 1], (labelled - have).sum(axis=1)
        return [int(more[widths <= 2 * margin].min(initial=more[-1])) for margin in margins]

    @cached_property
    def _overall(self) -> Cells:
        clips, labelled, found = self._count(np.zeros_like(self.strata), 1)[:, 0]
        sampled = (labelled > 0) & (labelled < clips)
        answered = np.flatnonzero(sampled if sampled.any() else labelled)
        # A stratum that nobody has reached yet borrows from its neighbours in score.
        share = np.interp(np.arange(len(clips)), answered, found[answered] / labelled[answered])
        share = np.where(labelled > 0, found / np.maximum(labelled, 1), share)
        return Cells(clips, labelled, share)

    def _count(self, groups: np.ndarray, group_count: int) -> np.ndarray:
        """Clips, answered clips and yes answers, each by group and stratum."""
        stratum_count = int(self.strata.max()) + 1
        cell = groups.astype(np.int64) * stratum_count + self.strata
        members = cell, cell[self.rows], cell[self.rows[self.present]]
        counts = [np.bincount(each, minlength=group_count * stratum_count) for each in members]
        return np.reshape(counts, (3, group_count, stratum_count))

    def _cells(self, clips: np.ndarray, labelled: np.ndarray, found: np.ndarray) -> Cells:
        """A cell without answers takes its stratum's share; its interval allows it any share."""
        share = np.where(labelled > 0, found / np.maximum(labelled, 1), self._overall.share)
        return Cells(clips, labelled, share)


def shares(cells: Cells) -> np.ndarray:
    """Estimate, low and high of the share of yes clips, along the last axis."""
    total = cells.total
    low, high = np.minimum(total_limit(cells, -1), total), np.maximum(total_limit(cells, +1), total)
    clips = np.where(cells.labelled.any(axis=-1), cells.clips.sum(axis=-1), np.nan)
    # Rounded so that a census gives the exact share, with no dust from the arithmetic.
    return np.stack([count.round(6) / clips for count in (total, low, high)], axis=-1)


def part_of_whole(part: Cells, rest: Cells) -> np.ndarray:
    """Estimate, low and high of part / (part + rest)."""
    with np.errstate(invalid="ignore"):
        ratio = part.total / (part.total + rest.total)
    low, high = ratio_limits(part, rest)
    return np.c_[ratio, np.fmin(low, ratio), np.fmax(high, ratio)]


def interval_of(values: np.ndarray) -> Interval | None:
    return None if np.isnan(values[0]) else Interval(*values.tolist())


class Check(NamedTuple):
    """What a sample says about a threshold."""

    precision: Interval | None = None  # None unless it has been validated
    verdicts: int = 0
    waiting: int = 0
