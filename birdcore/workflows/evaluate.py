"""Comparing models on clips that a person judged and that none of them trained on."""

from functools import partial

import numpy as np

from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.results.comparison import Comparison, Performance, changed_verdicts
from birdcore.workflows.learnt import cross_validated, learnt_by, with_neighbours
from birdcore.workflows.model_scores import probabilities_of
from birdcore.workflows.models import chosen_model, predecessor


def evaluate(
    project: Project,
    index: ClipIndex,
    model: str | None = None,
    against: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """`model` is the active one unless named; `against` is its `baseline` unless named."""
    target = index.target
    new = chosen_model(project, model, target)
    old = project.models.named(against, target) if against else baseline(project, new)
    models = [new, old] if old and old.id != new.id else [new]

    labels = index.judged
    labelled = np.flatnonzero((labels == Label.PRESENT) | (labels == Label.ABSENT))
    checked = np.array([cross_validated(index, one, labelled) for one in models])
    learnt = np.array([with_neighbours(index, learnt_by(index, [one]))[labelled] for one in models])
    fair = (~learnt | ~np.isnan(checked)).all(axis=0)
    unseen, checked = labelled[fair], checked[:, fair]
    scores = np.array([probabilities_of(index, one, unseen, progress) for one in models])
    scores = np.where(np.isnan(checked), scores, checked)
    readable = ~np.isnan(scores).any(axis=0)
    rows = unseen[readable]
    performance = partial(
        Performance,
        truth=labels[rows] == Label.PRESENT,
        threshold=project.targets.get(target).threshold,
        recordings=index.recording_id[rows],
    )
    results = [
        performance(model=one.name, probability=probability)
        for one, probability in zip(models, scores[:, readable], strict=True)
    ]
    return Comparison(
        index.clip_id[rows],
        left_out=len(labelled) - len(unseen),
        unreadable=len(unseen) - len(rows),
        cross_validated=int((~np.isnan(checked)).any(axis=0).sum()),
        accepted=int(index.accepted.sum()),
        new=results[0],
        old=results[1] if len(results) > 1 else None,
    )


def baseline(project: Project, model: StoredModel) -> StoredModel | None:
    """What to compare a model with: the active one or, if it is that, the one it replaced."""
    return (
        predecessor(project, model.target) if model.active else project.models.active(model.target)
    )


def all_changed_verdicts(
    project: Project, index: ClipIndex, model: str, against: str, progress: Progress | None = None
) -> np.ndarray:
    """Ids of all the clips on which two models disagree, but for those awaiting blind review."""
    rows = np.flatnonzero(~index.awaits_blind_review())
    new, old = (
        probabilities_of(index, project.models.named(name, index.target), rows, progress)
        for name in (model, against)
    )
    threshold = project.targets.get(index.target).threshold
    return index.clip_id[rows[changed_verdicts(old, new, threshold)]]
