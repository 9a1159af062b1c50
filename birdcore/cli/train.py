"""`birdcore train`."""

from typing import Annotated, Literal

import typer

from birdcore.cli.common import (
    PARTLY_DONE,
    ProjectArgument,
    TargetOption,
    keeping_what_is_done,
    progress_bar,
    say,
)
from birdcore.formats.csv_writer import save_csv
from birdcore.project.project import Project
from birdcore.workflows.retrain import retrain
from birdcore.workflows.score import score_project


def train(
    project: ProjectArgument,
    architecture: Literal["default", "tanh-cnn", "crnn"] = "default",
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the labels.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Cross-validate first.")] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from random weights.")
    ] = False,
    target: TargetOption = "bird",
) -> None:
    """Train on the project's labels, use the new model unless it is worse, and rescore.

    With --folds, prints CSV: fold,accuracy,auc.
    """
    with Project.open(project) as opened, progress_bar() as progress:
        outcome = retrain(
            opened,
            target,
            architecture=architecture,
            epochs=epochs,
            folds=folds,
            from_scratch=from_scratch,
            progress=progress,
        )
        with keeping_what_is_done(opened):
            scored = score_project(opened, target, progress=progress)
    if outcome.fold_results:
        folds_table = enumerate(outcome.fold_results, 1)
        rows = [(n, round(fold.accuracy, 4), round(fold.auc, 4)) for n, fold in folds_table]
        save_csv(None, ("fold", "accuracy", "auc"), rows)
    say(f"{outcome.model_name}: {outcome.explanation}")
    if not outcome.activated:
        say(f"To use it anyway: birdcore models PROJECT --use {outcome.model_name}")
    if scored.failed:
        say("Some recordings could not be scored. `birdcore problems` lists them.")
        raise typer.Exit(PARTLY_DONE)
