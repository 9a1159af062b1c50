"""Drawing a validation sample, and offering it for review."""

import secrets

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.sample import Sample, default_size, enlarged, sample_of, store_draw
from birdcore.workflows.learnt import learnt_by


def validation_of(project: Project, index: ClipIndex) -> Validation:
    """The target's sample as it stands now; later labels and scores do not alter it."""
    sample = sample_of(project.samples.draws(index.target))
    active = project.models.active(index.target)
    unfit = index.stale | learnt_by(index, [active] if active else [])
    heard = index.has_sound
    return Validation(
        sample,
        index.clip_id[heard],
        index.site_id[heard],
        np.where(unfit, np.float32("nan"), index.probability)[heard],
        index.judged[heard],
        project.labels.given_for_sample(sample.clip_ids, index.target),
        np.flatnonzero(_known(index, sample)[heard]),
    )


def _known(index: ClipIndex, sample: Sample) -> np.ndarray:
    """Clips that the model has learnt from, and that no draw has met. Their labels are known."""
    active = index.project.models.active(index.target)
    known = learnt_by(index, [active] if active else [])
    known &= (index.judged == Label.PRESENT) | (index.judged == Label.ABSENT)
    known[known] = sample.strata_of(index.clip_id[known]) < 0
    return known


def enlarge_sample(
    project: Project, index: ClipIndex, more: int, *, seed: int | None = None
) -> int:
    """Draw `more` clips, as a first sample or on top of the one there is. Returns how many."""
    if not len(index.clip_id):
        raise BirdcoreError("There are no clips to draw a sample from. Add recordings first.")
    seed = secrets.randbits(32) if seed is None else seed
    more = min(more, len(index.clip_id))
    # One transaction, so that the window and the command line cannot both draw a first sample.
    with project.database.write():
        before = sample_of(project.samples.draws(index.target))
        rng = np.random.default_rng([seed, len(before.clip_ids)])
        open_to_draw = index.has_sound & ~_known(index, before)
        if not open_to_draw.any():
            return 0
        columns = (index.clip_id, index.site_id, index.probability)
        ids, sites, scores = (column[open_to_draw] for column in columns)
        after = enlarged(before, ids, sites, scores, more, rng)
        if drawn := len(after.clip_ids) - len(before.clip_ids):
            store_draw(project, index.target, before, after, seed=seed)
    return drawn


def validation_queue(
    project: Project, index: ClipIndex, limit: int | None = None, *, seed: int | None = None
) -> np.ndarray:
    """The sample's unlabelled clips, in the random order in which to review them.

    With a `limit`, the sample is enlarged until that many wait. Without, one is drawn only if
    there is none.
    """
    validation = validation_of(project, index)
    while (more := _shortfall(validation, limit)) > 0:
        if not enlarge_sample(project, index, more, seed=seed):
            break
        validation = validation_of(project, index)
    return validation.waiting[:limit]


def _shortfall(validation: Validation, limit: int | None) -> int:
    if limit is None:
        return 0 if len(validation.rows) else default_size(len(validation.clip_ids))
    outside = np.delete(validation.labels, np.r_[validation.rows, validation.known])
    # Labelled clips are drawn like any others and then never trained on. Where they are the
    # majority, drawing until enough unlabelled ones turned up would swallow the training data.
    if 2 * np.count_nonzero(outside != Label.NONE) > len(outside):
        return limit - len(validation.rows)
    return limit - len(validation.waiting)
