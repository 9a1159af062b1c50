"""`birdcore train`."""

from typing import Annotated, Literal

import typer

from birdcore.cli.common import (
    PARTLY_DONE,
    ProjectArgument,
    keeping_what_is_done,
    progress_bar,
    say,
)
from birdcore.formats.csv_writer import save_csv
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.workflows.retrain import retrain, retrain_all
from birdcore.workflows.score import score_project


def train(
    project: ProjectArgument,
    architecture: Literal["default", "tanh-cnn", "crnn"] = "default",
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the labels.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Cross-validate first.")] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Start from random weights.")
    ] = False,
    target: Annotated[
        str | None, typer.Option(help="Only this one. By default, bird and all with new labels.")
    ] = None,
) -> None:
    """Train on the project's labels, use each new model if the evidence allows, and rescore.

    With --folds, prints CSV: fold,accuracy,auc.
    """
    with Project.open(project) as opened, progress_bar() as progress:
        if target or architecture != "default" or epochs or folds or from_scratch:
            outcomes = [
                retrain(
                    opened,
                    target or BIRD,
                    architecture=architecture,
                    epochs=epochs,
                    folds=folds,
                    from_scratch=from_scratch,
                    progress=progress,
                )
            ]
        else:
            outcomes = retrain_all(opened, progress=progress)
        with keeping_what_is_done(opened):
            failed = sum(
                score_project(opened, one.target, progress=progress).failed for one in outcomes
            )
    if outcomes[0].fold_results:
        folds_table = enumerate(outcomes[0].fold_results, 1)
        rows = [(n, round(fold.accuracy, 4), round(fold.auc, 4)) for n, fold in folds_table]
        save_csv(None, ("fold", "accuracy", "auc"), rows)
    for outcome in outcomes:
        own = outcome.target != BIRD
        say(f"{outcome.model_name}{f', for {outcome.target}' * own}: {outcome.explanation}")
        if not outcome.activated:
            option = f' --target "{outcome.target}"' * own
            say(f"To use it anyway: birdcore models PROJECT --use {outcome.model_name}{option}")
    if failed:
        say("Some recordings could not be scored. `birdcore problems` lists them.")
        raise typer.Exit(PARTLY_DONE)
