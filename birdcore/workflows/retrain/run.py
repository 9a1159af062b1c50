"""From a project's labels to a new model, which takes over unless it is worse."""

import secrets
import shutil
import time
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from birdcore.detection.card import ModelCard
from birdcore.detection.model import Model, load_model, shipped_model, shipped_names
from birdcore.errors import BirdcoreError
from birdcore.features.settings import FeatureSettings
from birdcore.progress import Progress
from birdcore.project.models import RETRAINED
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.results.metrics import auc, confusion
from birdcore.training.examples import write_examples
from birdcore.training.plan import ARCHITECTURES, Plan
from birdcore.training.process.driver import TrainingProcess
from birdcore.training.process.folder import TrainingFolder
from birdcore.training.splits import folds_of, hold_out
from birdcore.workflows.clip_features import clip_features, clip_probabilities
from birdcore.workflows.retrain.folders import checkpoint_folder, job_folder
from birdcore.workflows.retrain.labels import (
    TrainingLabels,
    missing_labels,
    shortfall,
    training_labels,
)

# A smaller drop in AUC than this is a tie, and a tie goes to the model that knows the newer labels.
_TIE = 0.005


class FoldResult(NamedTuple):
    accuracy: float
    auc: float


@dataclass(frozen=True)
class RetrainOutcome:
    model_name: str
    activated: bool
    explanation: str
    fold_results: list[FoldResult]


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
    """Train and store a model. The caller then scores the project with whichever is active."""
    progress = progress or Progress()
    target = project.targets.get(target).name
    if architecture not in ARCHITECTURES:
        raise BirdcoreError(f"The architecture must be one of: {', '.join(ARCHITECTURES)}.")
    if (epochs is not None and epochs < 1) or (folds is not None and folds < 2):
        raise BirdcoreError("Training needs at least 1 epoch, and cross-validation 2 folds.")
    project.actions.deliver()
    labels_read = time.time()
    if missing := missing_labels(project, target):
        raise BirdcoreError(missing)
    stored = project.models.active(target)
    old = stored.load() if stored else None
    parent = None if from_scratch else _starting_point(project, target, architecture)
    plan = Plan(target, architecture, parent is None, epochs)
    with job_folder(project) as job, TrainingProcess() as process:
        labels = _write_examples(project, target, plan.features(parent), job, progress)
        known = frozenset().union(*(model.card.trained_on for model in (old, parent) if model))
        training, held = hold_out(labels.placed, np.array([key in known for key in labels.keys]))
        fold_of_row = folds_of(labels.placed, folds, plan.seed) if folds else np.zeros(0, int)
        if parent:
            parent.save(job.parent)
        columns = (labels.keys, labels.placed.present, training, fold_of_row)
        checkpoints = checkpoint_folder(
            project, plan, parent and parent.id, *(column.tolist() for column in columns)
        )
        job.write(plan, np.flatnonzero(training), fold_of_row, checkpoints)
        process.run(job, progress)
        new = load_model(job.result)
        fold_results = _fold_results(labels, fold_of_row, np.load(job.fold_probabilities))
    standing = project.labels.current(target)
    held_out = labels.only(
        np.setdiff1d(labels.clip_ids[held], standing.clip_ids[standing.accepted])
    )
    old_auc, new_auc = (_auc_on(project, model, held_out, progress) for model in (old, new))
    activate, explanation = _verdict(old_auc, new_auc, len(held_out.clip_ids), first=old is None)
    metrics = {"AUC on held-out clips": round(new_auc, 4)} if new_auc is not None else {}
    for number, fold in enumerate(fold_results, 1):
        metrics[f"Accuracy, fold {number}"] = round(fold.accuracy, 4)
        metrics[f"AUC, fold {number}"] = round(fold.auc, 4)
    card = _card(project, new.card, plan, parent, labels.only(labels.clip_ids[training]))
    new = replace(new, card=replace(card, metrics=metrics))
    progress.check()
    kept = project.models.add(new, target, activate=activate, note=explanation)
    project.models.note_labels_read(target, labels_read)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return RetrainOutcome(kept.name, kept.active, explanation, fold_results)


def _starting_point(project: Project, target: str, architecture: str) -> Model | None:
    """The active model, or the one that it was tuned from in this project.

    Starting afresh each time, with all the labels, means that corrected labels leave no trace and
    that nothing drifts. A target without a model starts from the one for `bird`.
    """
    active = project.models.active(target) or project.models.active(BIRD)
    assert active
    model = active.load()
    origin = model.card.settings.get("parent_id")
    # A colleague's model is built on as it is: it learnt from labels that this project lacks.
    if origin and model.card.settings.get("project") == _project_mark(project):
        kin = [*project.models.all(active.target), *project.models.all(BIRD)]
        model = next((stored.load() for stored in kin if stored.content_id == origin), model)
    if model.card.architecture == architecture:
        return model
    return shipped_model(architecture) if architecture in shipped_names() else None


def _project_mark(project: Project) -> str:
    """A random name by which a project knows the models that it trained."""
    with project.database.write():
        if not project.settings.get("mark"):
            project.settings.set("mark", secrets.token_hex(8))
        return project.settings.get("mark")


def _write_examples(
    project: Project,
    target: str,
    settings: FeatureSettings,
    job: TrainingFolder,
    progress: Progress,
) -> TrainingLabels:
    """Returns the labels whose audio could be read, in the order of the job's rows."""
    labels = training_labels(project, target)
    present = dict(zip(labels.clip_ids.tolist(), labels.placed.present, strict=True))
    features = clip_features(project, labels.clip_ids, settings, progress)
    read = labels.only(write_examples(job.folder, ((n, f, present[n]) for n, f in features)))
    if shortfall(read.placed.present, target):
        raise BirdcoreError(
            "Too few labelled clips can be read. If their recordings have moved, relink them."
        )
    return read


def _fold_results(
    labels: TrainingLabels, fold_of_row: np.ndarray, probabilities: np.ndarray
) -> list[FoldResult]:
    folds = [fold_of_row == fold for fold in np.unique(fold_of_row)]
    pairs = [(labels.placed.present[rows], probabilities[rows]) for rows in folds]
    return [FoldResult(confusion(*pair).accuracy, auc(*pair)) for pair in pairs]


def _auc_on(
    project: Project, model: Model | None, labels: TrainingLabels, progress: Progress
) -> float | None:
    if model is None or len(set(labels.placed.present)) < 2:
        return None
    scores = {}
    for clip_id, probability in clip_probabilities(project, labels.clip_ids, model):
        scores[clip_id] = probability
        progress.report("Comparing old and new", len(scores), len(labels.clip_ids))
    return auc(labels.only(np.array(list(scores))).placed.present, list(scores.values()))


def _verdict(old: float | None, new: float | None, clips: int, *, first: bool) -> tuple[bool, str]:
    if first:
        measured = "" if new is None else f" Its AUC is {new:.3f} on {clips:,} held-out clips."
        return True, f"This target's first model is now in use.{measured}"
    if old is None or new is None:
        return True, (
            "The new model is now in use. There were too few separate labelled clips to compare "
            "it with the old one: label clips from more recordings."
        )
    figures = f"AUC {new:.3f} against {old:.3f}, on {clips:,} clips that neither trained on"
    if new < old - _TIE:
        return False, (
            f"The new model did worse ({figures}), so it is kept but the old one stays in use."
        )
    return True, f"The new model is now in use ({figures})."


def _card(
    project: Project, card: ModelCard, plan: Plan, parent: Model | None, trained: TrainingLabels
) -> ModelCard:
    present = trained.placed.present
    earlier = sum(one.retrained for one in project.models.all(plan.target))
    card = replace(
        card,
        name=f"{RETRAINED}{earlier + 1}",
        data=f"{len(present):,} labelled clips ({present.sum():,} with the target) from "
        f"{len(set(trained.placed.fingerprint)):,} recordings",
        settings=asdict(plan) | {"steps": plan.steps(len(present))},
        trained_on=frozenset(trained.keys.tolist()),
    )
    if parent is None:
        return card
    return replace(
        card,
        parent=parent.name,
        settings=card.settings | {"parent_id": parent.id, "project": _project_mark(project)},
        credits=parent.card.credits,
        licence=parent.card.licence,
        trained_on=card.trained_on | parent.card.trained_on,
    )
