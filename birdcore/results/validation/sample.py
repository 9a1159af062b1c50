"""A target's validation sample: drawing it, storing it, and which clips it stands for.

Clips are put into strata, by score, when a draw first meets them, and stay there whatever later
models say. All clips of a stratum have the same chance of being drawn, and every site gets its
proportional part of each stratum.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from birdcore.project.project import Project
from birdcore.project.samples import Draw

DEFAULT_SIZE = 400
SCORE_BANDS = 5
DETECTIONS_SIZE = 50
LEAST_DETECTION = 0.1  # the score from which a sample of detections is drawn
DETECTION_CUTS = (0.25, 0.5, 0.7, 0.9)  # between its bands, which share it equally
STRATA_PER_INTAKE = SCORE_BANDS + 1  # the last is for clips that had no score
LEAST_PER_STRATUM = 2
# A model that is sure can still be wrong, so no stratum is sampled as if it were purer than this.
LEAST_VARIANCE = 0.03
# This part of the sample is shared equally, so that precision can be estimated at high scores.
EQUAL_PART = 0.15


_no_ids = partial(np.empty, 0, np.int64)


@dataclass(frozen=True)
class Sample:
    clip_ids: np.ndarray = field(default_factory=_no_ids)  # in the order of review
    # Every clip that could have been drawn, in the order first met, and its stratum.
    frame_ids: np.ndarray = field(default_factory=_no_ids)
    frame_strata: np.ndarray = field(default_factory=_no_ids)
    draw_ends: tuple[int, ...] = ()  # the sample's size after each draw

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
            (*self.draw_ends, len(self.clip_ids) + len(drawn)),
        )


def sample_of(draws: Sequence[Draw], *, of_detections: bool = False) -> Sample:
    """A target can have two: one of all clips, and one of its detections alone."""
    sample = Sample()
    for draw in draws:
        if draw.design.get("of_detections", False) != of_detections:
            continue
        steps, strata = np.frombuffer(draw.frame, "<i4").reshape(2, -1)
        sample = sample.extended(steps.cumsum(dtype=np.int64), strata, draw.clip_ids)
    return sample


def store_draw(
    project: Project, target: str, before: Sample, after: Sample, **design: object
) -> None:
    """Record what `after` has that `before` has not."""
    drawn, met = slice(len(before.clip_ids), None), slice(len(before.frame_ids), None)
    # Steps between ids are nearly all 1, and so take no room once compressed.
    frame = np.array([np.diff(after.frame_ids[met], prepend=0), after.frame_strata[met]], "<i4")
    project.samples.add(
        after.clip_ids[drawn],
        after.strata_of(after.clip_ids[drawn]),
        after.inclusion_probabilities()[drawn],
        target=target,
        design=design,
        frame=frame.tobytes(),
    )


def default_size(clips: int) -> int:
    """Sampled clips are never trained on, so a small project keeps two thirds of its own."""
    return min(DEFAULT_SIZE, clips // 3 + 1)


def enlarged(
    sample: Sample,
    clip_ids: np.ndarray,
    site_ids: np.ndarray,
    probability: np.ndarray,
    more: int,
    rng: np.random.Generator,
    *,
    of_detections: bool = False,
) -> Sample:
    """`sample` with up to `more` further clips. The arrays describe every clip that it is about."""
    strata = sample.strata_of(clip_ids)
    newcomers = strata < 0
    if newcomers.any():
        intake = sample.stratum_count and (sample.stratum_count - 1) // STRATA_PER_INTAKE + 1
        # A few late recordings would otherwise use up the sample on five tiny strata.
        bands = min(SCORE_BANDS, 1 + int(20 * newcomers.mean()))
        scores = probability[newcomers]
        fixed = of_detections and bands == SCORE_BANDS
        band = np.searchsorted(DETECTION_CUTS, scores, "right") if fixed else _bands(scores, bands)
        strata[newcomers] = intake * STRATA_PER_INTAKE + band
    taken = np.isin(clip_ids, sample.clip_ids)
    sizes = np.bincount(strata)
    have = np.bincount(strata[taken], minlength=len(sizes))
    weights = np.ones(len(sizes)) if of_detections else stratum_weights(strata, probability)
    wanted = allocate(weights, have, sizes, more)
    drawn, turns = [np.empty(0, np.int64)], [np.empty(0)]
    for stratum in np.flatnonzero(wanted):
        count = wanted[stratum]
        rows = _spread_over_sites(
            np.flatnonzero((strata == stratum) & ~taken), site_ids, count, rng
        )
        drawn.append(clip_ids[rows])
        # Strata take turns, so that a review stopped at any point is still a fair sample.
        turns.append((rng.permutation(count) + rng.random(count)) / count)
    in_order = np.concatenate(drawn)[np.argsort(np.concatenate(turns))]
    return sample.extended(clip_ids[newcomers], strata[newcomers], in_order)


def stratum_weights(strata: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Each stratum's due part of the sample: Neyman's allocation, taking scores at their word."""
    sizes = np.bincount(strata)
    expected = np.bincount(strata, np.nan_to_num(probability, nan=0.5)) / np.maximum(sizes, 1)
    neyman = sizes * np.sqrt(np.maximum(expected * (1 - expected), LEAST_VARIANCE))
    return (1 - EQUAL_PART) * neyman / neyman.sum() + EQUAL_PART / np.count_nonzero(sizes)


def allocate(weights: np.ndarray, have: np.ndarray, sizes: np.ndarray, more: int) -> np.ndarray:
    """How many of `more` clips each stratum gets: each goes to the one furthest behind its due."""
    room = np.minimum(sizes - have, more)
    stratum = np.repeat(np.arange(len(sizes)), room)
    seat = have[stratum] + np.arange(len(stratum)) - np.repeat(room.cumsum() - room, room)
    turn = np.where(
        seat < LEAST_PER_STRATUM,
        seat - LEAST_PER_STRATUM - weights[stratum],
        (seat + 0.5) / weights[stratum],
    )
    return np.bincount(stratum[np.argsort(turn, kind="stable")[:more]], minlength=len(sizes))


def _bands(probability: np.ndarray, count: int) -> np.ndarray:
    """Score bands by Dalenius and Hodges's rule: equal sums of the root of the histogram."""
    scored = ~np.isnan(probability)
    frequency, edges = np.histogram(probability[scored], 100, (0, 1))
    running = np.sqrt(frequency).cumsum()
    cuts = edges[1:][running.searchsorted(running[-1] * np.arange(1, count) / count)]
    return np.where(scored, cuts.searchsorted(probability, side="right"), SCORE_BANDS)


def _spread_over_sites(
    rows: np.ndarray, site_ids: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """A systematic sample of rows that are shuffled within each site."""
    shuffled = rng.permutation(rows)
    by_site = shuffled[np.argsort(site_ids[shuffled], kind="stable")]
    return by_site[(rng.integers(len(rows)) + np.arange(count) * len(rows)) // count]
