"""How far the review of a validation sample has come, and which of its labels are fair to use."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from birdcore.project.label import Label
from birdcore.results.interval import Interval
from birdcore.results.validation.estimator import Estimator
from birdcore.results.validation.sample import STRATA_PER_INTAKE, Sample

# Labels from other work may fill the start of the sample by chance, but not this much of it.
LONG_RUN = 30


@dataclass(frozen=True)
class Validation:
    """The arrays describe every clip that holds sound, in ascending order of id."""

    sample: Sample
    clip_ids: np.ndarray
    site_ids: np.ndarray
    probability: np.ndarray  # NaN where the model may not be judged
    labels: np.ndarray  # only what a person judged
    labelled_for_sample: np.ndarray  # clip ids
    # Rows that were kept out of the draw as a model had learnt their labels. Each counts as itself.
    known: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @cached_property
    def rows(self) -> np.ndarray:
        """Where the sampled clips are in the arrays, in the order of review."""
        still_here = self.sample.clip_ids[np.isin(self.sample.clip_ids, self.clip_ids)]
        return self.clip_ids.searchsorted(still_here)

    @cached_property
    def waiting(self) -> np.ndarray:
        """Ids of the sampled clips that have no label, in the order of review."""
        return self.clip_ids[self.rows[self.labels[self.rows] == Label.NONE]]

    @cached_property
    def skipped(self) -> int:
        """How many clips the review of the sample has passed over without a label."""
        return int((self.labels[self.rows[: self._review_reached]] == Label.NONE).sum())

    @cached_property
    def counted(self) -> np.ndarray:
        """The rows whose labels enter the estimates: a run from the start of the random order.

        Labels beyond a gap were chosen, by a reviewer who skipped or by other work, and would
        bring that choice into the estimates. They count once the gap has been filled.
        """
        labels = self.labels[self.rows]
        run = int(np.r_[labels == Label.NONE, True].argmax())
        chosen = (labels[run:] != Label.NONE).any()
        mixed = Label.PRESENT in labels[:run] and Label.ABSENT in labels[:run]
        if self.skipped:  # even the run before a skip is chosen: it is free of what gets skipped
            here = np.r_[0, np.isin(self.sample.clip_ids, self.clip_ids).cumsum()]
            ends = here[[0, *self.sample.draw_ends]]
            return self.rows[: ends[ends <= run].max()]
        if run == len(labels) or (mixed and (run >= LONG_RUN or not chosen)):
            return self.rows[:run]
        return self.rows[: self._review_reached]

    @cached_property
    def _review_reached(self) -> int:
        deliberate = np.isin(self.clip_ids[self.rows], self.labelled_for_sample)
        deliberate &= self.labels[self.rows] != Label.NONE
        return int(np.flatnonzero(deliberate).max(initial=-1)) + 1

    @cached_property
    def unsure(self) -> np.ndarray:
        return self.counted[self.labels[self.counted] == Label.UNSURE]

    @cached_property
    def answered(self) -> np.ndarray:
        return self.counted[self.labels[self.counted] != Label.UNSURE]

    @cached_property
    def strata(self) -> np.ndarray:
        return self.sample.strata_of(self.clip_ids)

    @cached_property
    def covered(self) -> np.ndarray:
        """Which clips the estimates are about: not those added since the last reviewed draw."""
        intake = self.strata // STRATA_PER_INTAKE
        covered = np.isin(intake, np.unique(intake[self.answered]))
        covered[self.known] = len(self.answered) > 0
        return covered

    @cached_property
    def estimator(self) -> Estimator | None:
        """None until a clip has been answered yes or no."""
        if not len(self.answered):
            return None
        strata, rows = self.strata.copy(), np.r_[self.answered, self.known]
        strata[self.known] = self.sample.stratum_count
        return Estimator(
            strata[self.covered],
            self.site_ids[self.covered],
            self.probability[self.covered],
            self._among_covered(rows),
            self.labels[rows] == Label.PRESENT,
        )

    def presence_if_unsure(self, *, present: bool) -> Interval | None:
        """Presence had every unsure clip been answered this way; None if there is no such clip."""
        if self.estimator is None or not len(self.unsure):
            return None
        return self.estimator.assuming(self._among_covered(self.unsure), present=present).presence()

    def _among_covered(self, rows: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.covered).searchsorted(rows[self.covered[rows]])
