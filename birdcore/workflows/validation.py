"""Drawing a validation sample, and offering it for review."""

import secrets

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.sample import default_size, enlarged, sample_of, store_draw


def validation_of(project: Project, index: ClipIndex) -> Validation:
    """The target's sample as it stands now; later labels and scores do not alter it."""
    sample = sample_of(project.samples.draws(index.target))
    return Validation(
        sample,
        index.clip_id,
        index.site_id.copy(),
        index.probability.copy(),
        index.label.copy(),
        project.labels.given_for_sample(sample.clip_ids, index.target),
    )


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
        after = enlarged(before, index.clip_id, index.site_id, index.probability, more, rng)
        if drawn := len(after.clip_ids) - len(before.clip_ids):
            store_draw(project, index.target, before, after, seed)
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
    outside = np.delete(validation.labels, validation.rows)
    # Labelled clips are drawn like any others and then never trained on. Where they are the
    # majority, drawing until enough unlabelled ones turned up would swallow the training data.
    if 2 * np.count_nonzero(outside != Label.NONE) > len(outside):
        return limit - len(validation.rows)
    return limit - len(validation.waiting)
