"""Validating a species: a blind sample of its detections says what a score is worth."""

import secrets
from typing import NamedTuple

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.estimator import LEAST_FOR_PRECISION, THRESHOLDS, Accuracy, Check
from birdcore.results.validation.sample import (
    DETECTIONS_SIZE,
    LEAST_DETECTION,
    enlarged,
    sample_of,
    store_draw,
)
from birdcore.workflows.learnt import learnt_by

LEAST_COVERED = 0.9  # of today's detections, that the sample could have drawn


class Scored(NamedTuple):
    """One target's clips that score `LEAST_DETECTION` or more."""

    target: str
    rows: np.ndarray  # ascending
    probability: np.ndarray


def scored_of(index: ClipIndex) -> Scored:
    rows = np.flatnonzero((index.probability >= LEAST_DETECTION) & ~index.stale)
    return Scored(index.target, rows, index.probability[rows])


def detections_queue(
    index: ClipIndex, more: int | None = None, *, seed: int | None = None
) -> np.ndarray:
    """The clips that wait in the target's sample of detections, after drawing `more`.

    By default a sample is drawn, or enlarged, if none waits.
    """
    project, scored = index.project, _unlearnt(index, scored_of(index))
    if not len(scored.rows):
        raise BirdcoreError(
            f"No clip scores {LEAST_DETECTION} or more for {index.title}, so "
            "there is nothing to check."
        )
    if more or not len(_validation(index, scored, True).waiting):
        seed = secrets.randbits(32) if seed is None else seed
        with project.database.write():
            before = sample_of(project.samples.draws(index.target), of_detections=True)
            clips = index.clip_id[scored.rows], index.site_id[scored.rows], scored.probability
            rng = np.random.default_rng([seed, len(before.clip_ids)])
            after = enlarged(before, *clips, more or DETECTIONS_SIZE, rng, of_detections=True)
            if len(after.clip_ids) > len(before.clip_ids):
                store_draw(project, index.target, before, after, seed=seed, of_detections=True)
    return _validation(index, scored, True).waiting


def detections_accuracy(index: ClipIndex) -> Accuracy | None:
    """Precision by threshold. None until the sample of detections has been reviewed."""
    if not any(
        one.design.get("of_detections") for one in index.project.samples.draws(index.target)
    ):
        return None
    validation = _validation(index, _unlearnt(index, scored_of(index)), True)
    thresholds = np.union1d(THRESHOLDS, index.project.targets.get(index.target).threshold)
    thresholds = thresholds[thresholds >= LEAST_DETECTION]
    estimator = validation.estimator
    return estimator.accuracy(thresholds, with_recall=False) if estimator else None


def check(index: ClipIndex, scored: Scored, threshold: float) -> Check:
    """By the target's sample of detections, or else by its sample of all clips."""
    draws = index.project.samples.draws(scored.target)
    if not draws:
        return Check()
    scored = _unlearnt(index, scored)
    found = _validation(index, scored, any(one.design.get("of_detections") for one in draws))
    progress = Check(None, len(found.answered), len(found.waiting))
    above = scored.probability >= np.float32(threshold)
    if found.estimator is None or threshold < LEAST_DETECTION or not above.any():
        return progress
    enough = above[found.answered].sum() >= min(above.sum(), LEAST_FOR_PRECISION)
    if not enough or found.covered[above].mean() < LEAST_COVERED:
        return progress
    accuracy = found.estimator.accuracy(np.array([threshold]), with_recall=False)
    return progress._replace(precision=accuracy.at(threshold)[0])


def is_unvalidated(index: ClipIndex) -> bool:
    """Whether the target is a species whose detections have no known precision."""
    target = index.project.targets.get(index.target)
    return bool(target.common) and not check(index, scored_of(index), target.threshold).precision


def _unlearnt(index: ClipIndex, scored: Scored) -> Scored:
    if (model := index.project.models.active(scored.target)) is None:
        return scored
    fair = ~learnt_by(index, [model])[scored.rows]
    return Scored(scored.target, scored.rows[fair], scored.probability[fair])


def _validation(index: ClipIndex, scored: Scored, of_detections: bool) -> Validation:
    project, clip_ids = index.project, index.clip_id[scored.rows]
    sample = sample_of(project.samples.draws(scored.target), of_detections=of_detections)
    labels = np.full(len(clip_ids), Label.NONE, np.int8)
    drawn = sample.clip_ids[np.isin(sample.clip_ids, clip_ids)]
    if project.targets.get(scored.target).is_bird:
        labels[clip_ids.searchsorted(project.labels.no_other_birds(drawn))] = Label.ABSENT
    ids, codes, accepted = project.labels.current(scored.target, drawn)
    labels[clip_ids.searchsorted(ids[~accepted])] = codes[~accepted]
    return Validation(
        sample,
        clip_ids,
        index.site_id[scored.rows],
        scored.probability,
        labels,
        project.labels.given_for_sample(drawn, scored.target),
    )
