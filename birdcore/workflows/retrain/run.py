"""From a project's labels to new models, which take over only on evidence."""

import time
from collections.abc import Mapping

from birdcore.errors import BirdcoreError
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD, NO_OTHERS
from birdcore.training.plan import ARCHITECTURES, Plan
from birdcore.workflows.retrain.heads import MOST_OF_A_KIND, retrain_heads
from birdcore.workflows.retrain.labels import Teaching, TooFewLabels, TrainingLabels, shortfall
from birdcore.workflows.retrain.network import retrain_network
from birdcore.workflows.retrain.outcome import RetrainOutcome


def retrain(
    project: Project,
    target: str = BIRD,
    *,
    architecture: str = "default",
    epochs: int | None = None,
    folds: int | None = None,
    from_scratch: bool = False,
    progress: Progress | None = None,
) -> RetrainOutcome:
    """Train and store a model. The caller then scores the project with whichever is active.

    In a project with a species model it is a head, unless an option asks for a network.
    """
    progress = progress or Progress()
    target = project.targets.get(target).name
    if architecture not in ARCHITECTURES:
        raise BirdcoreError(f"The architecture must be one of: {', '.join(ARCHITECTURES)}.")
    if (epochs is not None and epochs < 1) or (folds is not None and folds < 2):
        raise BirdcoreError("Training needs at least 1 epoch, and cross-validation 2 folds.")
    plan = Plan(target, architecture, from_scratch, epochs)
    as_head = plan == Plan(target) and not folds and project.sounds.about()
    read_at, index, teaching = _read_labels(project)
    labels = teaching.labels(target, MOST_OF_A_KIND if as_head else None)
    if missing := shortfall(labels.placed.present, target):
        raise TooFewLabels(missing)
    if as_head:
        [outcome] = retrain_heads(index, teaching, {target: labels}, progress)
    else:
        outcome = retrain_network(index.for_target(target), labels, plan, folds, progress)
    project.models.note_labels_read(target, read_at)
    return outcome


def retrain_all(
    project: Project, target: str = BIRD, *, progress: Progress | None = None
) -> list[RetrainOutcome]:
    """Retrain `target`, and every other that has new labels; each if it has enough of them."""
    progress, target = progress or Progress(), project.targets.get(target).name
    read_at, index, teaching = _read_labels(project)
    as_heads = project.sounds.about() is not None
    names = dict.fromkeys([target, *_with_new_labels(project, teaching)])
    found = {name: teaching.labels(name, MOST_OF_A_KIND if as_heads else None) for name in names}
    wanted = {name: one for name, one in found.items() if not shortfall(one.placed.present, name)}
    if not wanted:
        raise TooFewLabels(shortfall(found[target].placed.present, target))
    outcomes = (
        retrain_heads(index, teaching, wanted, progress)
        if as_heads
        else _networks(index, wanted, read_at, progress)
    )
    with project.database.write():
        for name in dict.fromkeys([BIRD, *(one.target for one in outcomes)]):
            project.models.note_labels_read(name, read_at)
    return outcomes


def _read_labels(project: Project) -> tuple[float, ClipIndex, Teaching]:
    project.actions.deliver()
    project.models.active()
    read_at, index = time.time(), ClipIndex(project)
    return read_at, index, Teaching(index)


def _networks(
    index: ClipIndex, wanted: Mapping[str, TrainingLabels], read_at: float, progress: Progress
) -> list[RetrainOutcome]:
    outcomes = []
    for name, labels in wanted.items():
        outcomes.append(retrain_network(index.for_target(name), labels, Plan(name), None, progress))
        index.project.models.note_labels_read(name, read_at)
    return outcomes


def _with_new_labels(project: Project, teaching: Teaching) -> list[str]:
    """A checklist or a "no bird" is a new label for every bird species."""
    changed = project.labels.changed_at()
    for_all_birds = max(changed.get(BIRD, 0), changed.get(NO_OTHERS, 0))
    shared = project.sounds.about() is not None
    return [
        one.name
        for one in project.targets.all()
        if one.name != NO_OTHERS
        and (one.name in changed or one.name in teaching.boxes)
        and max(changed.get(one.name, 1), for_all_birds * (shared and one.is_bird))
        > project.models.labels_read_at(one.name)
    ]
