"""Retraining a target's network, in a process of its own."""

import shutil
from dataclasses import asdict, replace

import numpy as np

from birdcore.detection.model import Model, load_model, shipped_model, shipped_names
from birdcore.errors import BirdcoreError
from birdcore.features.settings import FeatureSettings
from birdcore.logits import log_odds, sigmoid
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.results.metrics import auc, confusion
from birdcore.results.takeover import Change
from birdcore.training.examples import write_examples
from birdcore.training.plan import Plan
from birdcore.training.process.driver import TrainingProcess
from birdcore.training.process.folder import TrainingFolder
from birdcore.training.splits import Placed, checking_folds, folds_of, usable_folds
from birdcore.workflows.clip_features import clip_features
from birdcore.workflows.model_scores import (
    network_scores,
    probabilities_of,
    stored_network_scores,
    with_evidence,
)
from birdcore.workflows.retrain.folders import checkpoint_folder, job_folder
from birdcore.workflows.retrain.labels import TrainingLabels, shortfall, spread
from birdcore.workflows.retrain.outcome import (
    Contest,
    FoldResult,
    RetrainOutcome,
    Scores,
    keep,
    origin_of,
)

_FOLDS = 3
_ENOUGH_CHECKED = 400  # labels; the other folds are then not run
_OTHERS_WATCHED = 600


def retrain_network(
    index: ClipIndex, labels: TrainingLabels, plan: Plan, folds: int | None, progress: Progress
) -> RetrainOutcome:
    project = index.project
    parent = None if plan.from_scratch else _starting_point(project, plan)
    plan = replace(plan, from_scratch=parent is None)
    with job_folder(project) as job, TrainingProcess() as process:
        labels = _write_examples(project, labels, plan.features(parent), job, progress)
        held, training = _folds(labels.placed, folds, plan.seed)
        if parent:
            parent.save(job.parent)
        columns = (labels.keys, labels.placed.present, held)
        checkpoints = checkpoint_folder(
            project, plan, parent and parent.id, *(column.tolist() for column in columns)
        )
        job.write(plan, held, training, checkpoints)
        process.run(job, progress)
        model, checked = load_model(job.result), np.load(job.fold_probabilities)
    pairs = [(labels.placed.present[rows], checked[rows]) for rows in held] if folds else []
    results = [FoldResult(confusion(*pair).accuracy, auc(*pair)) for pair in pairs]
    model = _described(model, plan, parent, len(checked), results)
    outcome = _judged(index, model, parent, labels, checked, progress)
    shutil.rmtree(checkpoints, ignore_errors=True)
    return replace(outcome, fold_results=results)


def _judged(
    index: ClipIndex,
    model: Model,
    parent: Model | None,
    labels: TrainingLabels,
    checked: np.ndarray,
    progress: Progress,
) -> RetrainOutcome:
    project, rows = index.project, index.rows(labels.clip_ids)
    unlabelled = (index.label == Label.NONE) & index.has_sound & ~index.missing
    others = spread(np.flatnonzero(unlabelled), _OTHERS_WATCHED)

    def scores_of(stored: StoredModel) -> Scores:
        own, rest = (probabilities_of(index, stored, some, progress) for some in (rows, others))
        return Scores(log_odds(own), log_odds(rest), stored.load().card.trained_on)

    active = project.models.active(index.target)
    old = scores_of(active) if active else None
    if old is None and index.active_model_id:
        old = Scores(log_odds(index.probability[rows]), log_odds(index.probability[others]))
    origin = active and origin_of(project, active, project.models.all(index.target))
    change = _change(active, parent, index.target)
    start = scores_of(origin) if origin and origin != active and change is Change.TUNING else None
    contest = Contest(labels, float(log_odds(np.array(index.threshold))), change, old, start)
    new = Scores(log_odds(checked), log_odds(network_scores(index, model, others, progress)))
    if active and active.network_id and (change is not Change.RELEARNING or index.threshold != 0.5):
        # Network against network: the species add their evidence afterwards.
        own, rest = (
            stored_network_scores(index, active.network_id, some) for some in (rows, others)
        )
        assert old
        alone = replace(contest, old=Scores(log_odds(own), log_odds(rest), old.trained_on))
        model = replace(model, scale=alone.old_scale(new))
    elif old and change is Change.OTHER:
        model = replace(model, scale=contest.old_scale(new))
    scaled = zip((rows, others), new.rescaled(*model.scale)[:2], strict=True)
    labelled, unlabelled = (
        log_odds(with_evidence(index, some, sigmoid(own))) for some, own in scaled
    )
    progress.check()
    return keep(project, model, contest, Scores(labelled, unlabelled))


def _change(active: StoredModel | None, parent: Model | None, target: str) -> Change:
    """What a network trained from `parent` is to the model in use."""
    if active is None or parent is None or active.embedder:
        return Change.OTHER
    if parent.id not in (active.content_id, active.load().card.settings.get("parent_id")):
        return Change.OTHER
    return Change.TUNING if parent.card.target == target else Change.RELEARNING


def _folds(placed: Placed, asked: int | None, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows to hold out and of those to train on, for each fold that is run."""
    if asked:
        folds = usable_folds(placed, folds_of(placed, asked, seed), all_needed=True)
    else:
        count = max(_FOLDS, len(placed.present) // _ENOUGH_CHECKED)
        folds = usable_folds(placed, checking_folds(placed, count))
        checked = np.cumsum([held.sum() for held, _ in folds])
        folds = folds[: checked.searchsorted(0.8 * _ENOUGH_CHECKED) + 1]
    masks = np.array(folds, bool).reshape(len(folds), 2, len(placed.present))
    return masks[:, 0], masks[:, 1]


def _starting_point(project: Project, plan: Plan) -> Model | None:
    """A target without a network starts from the one for `bird`."""
    active = project.models.active(project.models.scored_target(plan.target))
    assert active and active.network_id
    network = project.models.get(active.network_id)
    kin = [*project.models.all(active.target), *project.models.all(BIRD)]
    model = origin_of(project, network, kin).load()
    if model.card.architecture == plan.architecture:
        return model
    return shipped_model(plan.architecture) if plan.architecture in shipped_names() else None


def _write_examples(
    project: Project,
    labels: TrainingLabels,
    settings: FeatureSettings,
    job: TrainingFolder,
    progress: Progress,
) -> TrainingLabels:
    """Returns the labels whose audio could be read, in the order of the job's rows."""
    present = dict(zip(labels.clip_ids.tolist(), labels.placed.present, strict=True))
    features = clip_features(project, labels.clip_ids, settings, progress)
    read = labels.only(write_examples(job.folder, ((n, f, present[n]) for n, f in features)))
    if shortfall(read.placed.present, BIRD):
        raise BirdcoreError(
            "Too few labelled clips can be read. If their recordings have moved, relink them."
        )
    return read


def _described(
    model: Model, plan: Plan, parent: Model | None, clips: int, folds: list[FoldResult]
) -> Model:
    metrics = {}
    for number, fold in enumerate(folds, 1):
        metrics[f"Accuracy, fold {number}"] = round(fold.accuracy, 4)
        metrics[f"AUC, fold {number}"] = round(fold.auc, 4)
    card = replace(
        model.card, settings=asdict(plan) | {"steps": plan.steps(clips)}, metrics=metrics
    )
    if parent:
        card = replace(
            card,
            parent=parent.name,
            settings=card.settings | {"parent_id": parent.id},
            credits=parent.card.credits,
            licence=parent.card.licence,
            trained_on=parent.card.trained_on,
        )
    return replace(model, card=card)
