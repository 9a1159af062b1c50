"""Switching between a project's models, and passing one to or from a colleague."""

from pathlib import Path

import numpy as np

from birdcore.detection.model import SUFFIX, BadModel, load_model
from birdcore.detection.scorer import Scorer
from birdcore.errors import BirdcoreError
from birdcore.features.model_input import model_input
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.workflows.places import check_destination, explaining_write_errors

_TRIAL_RATE = 48_000


def chosen_model(project: Project, name: str | None, target: str = BIRD) -> StoredModel:
    """The named model, or else the active one."""
    stored = project.models.named(name, target) if name else project.models.active(target)
    if stored is None:
        raise BirdcoreError(f"There is no model for {target} yet. Label some clips, then retrain.")
    return stored


def predecessor(project: Project, target: str = BIRD) -> StoredModel | None:
    """The model to roll back to: the one that the active model replaced, or the one before it."""
    if (active := project.models.active(target)) is None:
        return None
    earlier = [one for one in project.models.all(target) if one.id < active.id]
    replaced = project.settings.get(f"model {active.id} replaced")
    return next((one for one in earlier if one.id == replaced), earlier[-1] if earlier else None)


def use_model(project: Project, name: str, target: str = BIRD) -> StoredModel:
    """Make a model the active one, unless its file is damaged. Score the project afterwards."""
    project.models.named(name, target).load()
    return project.models.activate(name, target)


def save_model(project: Project, name: str | None, path: Path, target: str = BIRD) -> None:
    """Write the named model, or the active one, as one file."""
    stored = chosen_model(project, name, target)
    check_destination(project, path)
    if path.suffix.lower() != SUFFIX:
        raise BirdcoreError(f"The name of a model file ends in {SUFFIX}, and {path.name} does not.")
    model = stored.load()
    with explaining_write_errors(path):
        model.save(path)


def add_model_file(project: Project, path: Path, target: str = BIRD) -> StoredModel:
    """Keep a copy of a model file among the target's versions, without activating it."""
    model, target = load_model(path), project.targets.get(target).name
    if model.card.target.casefold() != target.casefold():
        raise BadModel(
            f'{path.name} detects "{model.card.target}", not "{target}". '
            f'Add or choose the target "{model.card.target}", then load it again.'
        )
    about = project.sounds.about()
    if model.head and (
        about is None
        or (about.embedder, about.width) != (model.head.embedder, len(model.head.weights))
    ):
        raise BadModel(
            f"{path.name} builds on the species model {model.head.embedder}. "
            'Press "Name the species" first, then load it again.'
        )
    if model.head and bool(model.network) != (target == BIRD):
        raise BadModel(f"{path.name} is not a model that BirdGUI made, or it is damaged.")
    if model.network or not model.head:
        noise = np.random.default_rng(0).normal(0, 0.01, 10 * _TRIAL_RATE).astype(np.float32)
        trial = Scorer(model).score(model_input(noise, _TRIAL_RATE, model.features))
        if not 0 <= trial.probability <= 1:
            raise BadModel(f"{path.name} does not give probabilities.")
    for stored in project.models.all(target):
        if stored.content_id == model.id:
            raise BirdcoreError(f'This project already has that model, as "{stored.name}".')
    return project.models.add(model, target, note=f"Loaded from {path.name}.")
