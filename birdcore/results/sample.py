"""A target's validation sample: which clips were drawn, and which clips they stand for."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from birdcore.project.project import Project
from birdcore.project.samples import Draw

_no_ids = partial(np.empty, 0, np.int64)


@dataclass(frozen=True)
class Sample:
    clip_ids: np.ndarray = field(default_factory=_no_ids)  # in the order of review
    # Every clip that could have been drawn, in the order first met, and its stratum.
    frame_ids: np.ndarray = field(default_factory=_no_ids)
    frame_strata: np.ndarray = field(default_factory=_no_ids)

    @property
    def stratum_count(self) -> int:
        return int(self.frame_strata.max(initial=-1)) + 1

    def strata_of(self, clip_ids: np.ndarray) -> np.ndarray:
        """-1 for a clip that came after the last draw."""
        by_id = np.full(max(clip_ids.max(initial=0), self.frame_ids.max(initial=0)) + 1, -1)
        by_id[self.frame_ids] = self.frame_strata
        return by_id[clip_ids]

    def inclusion_probabilities(self) -> np.ndarray:
        """Each sampled clip's chance of being in the sample as it now stands."""
        strata = self.strata_of(self.clip_ids)
        return np.bincount(strata)[strata] / np.bincount(self.frame_strata)[strata]

    def extended(self, frame_ids: np.ndarray, strata: np.ndarray, drawn: np.ndarray) -> "Sample":
        return Sample(
            np.r_[self.clip_ids, drawn],
            np.r_[self.frame_ids, frame_ids],
            np.r_[self.frame_strata, strata],
        )


def sample_of(draws: Sequence[Draw]) -> Sample:
    sample = Sample()
    for draw in draws:
        steps, strata = np.frombuffer(zlib.decompress(draw.frame), "<i4").reshape(2, -1)
        sample = sample.extended(steps.cumsum(dtype=np.int64), strata, draw.clip_ids)
    return sample


def store_draw(project: Project, target: str, before: Sample, after: Sample, seed: int) -> None:
    """Record what `after` has that `before` has not."""
    drawn, met = slice(len(before.clip_ids), None), slice(len(before.frame_ids), None)
    # Steps between ids are nearly all 1, and so take no room once compressed.
    frame = np.array([np.diff(after.frame_ids[met], prepend=0), after.frame_strata[met]], "<i4")
    project.samples.add(
        after.clip_ids[drawn],
        after.strata_of(after.clip_ids[drawn]),
        after.inclusion_probabilities()[drawn],
        target=target,
        design={"seed": seed},
        frame=zlib.compress(frame.tobytes(), 1),
    )
