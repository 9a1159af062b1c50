"""How far the review of a validation sample has come, and which of its labels are fair to use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from birdcore.project.label import Label
from birdcore.results.interval import Interval
from birdcore.results.validation.estimator import Estimator
from birdcore.results.validation.sample import STRATA_PER_INTAKE, Sample

# Review has reached as far down the sample as this share of the clips have labels.
REACHED_SHARE = 0.8


@dataclass(frozen=True)
class Validation:
    """The four arrays describe every clip of the project, in ascending order of id."""

    sample: Sample
    clip_ids: np.ndarray
    site_ids: np.ndarray
    probability: np.ndarray
    labels: np.ndarray
    labelled_for_sample: np.ndarray  # clip ids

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
    def counted(self) -> np.ndarray:
        """The rows whose labels enter the estimates.

        Other queues, and imported annotations, favour some clips. Counting such a label while the
        clips around it in the sample are unreviewed would bring that favour into the estimates,
        so it waits until the review has reached its place.
        """
        labelled = self.labels[self.rows] != Label.NONE
        reached = np.r_[0, np.cumsum(labelled - REACHED_SHARE)].argmax()
        deliberate = np.isin(self.clip_ids[self.rows], self.labelled_for_sample)
        return self.rows[labelled & (deliberate | (np.arange(len(labelled)) < reached))]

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
        return np.isin(intake, np.unique(intake[self.answered]))

    @cached_property
    def estimator(self) -> Estimator | None:
        """None until a clip has been answered yes or no."""
        if not len(self.answered):
            return None
        return Estimator(
            self.strata[self.covered],
            self.site_ids[self.covered],
            self.probability[self.covered],
            self._among_covered(self.answered),
            self.labels[self.answered] == Label.PRESENT,
        )

    def presence_if_unsure(self, *, present: bool) -> Interval | None:
        """Presence had every unsure clip been answered this way; None if there is no such clip."""
        if self.estimator is None or not len(self.unsure):
            return None
        return self.estimator.assuming(self._among_covered(self.unsure), present=present).presence()

    def _among_covered(self, rows: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.covered).searchsorted(rows[self.covered[rows]])
