"""`birdcore evaluate`."""

import json
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, TargetOption, progress_bar, say
from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.workflows import evaluate as workflow


def evaluate(
    folder: ProjectArgument,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, the active model.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="By default, the active model, or the one it replaced."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the curves.")] = False,
    target: TargetOption = BIRD,
) -> None:
    """Compare two models on the labelled clips that neither trained on."""
    with Project.open(folder) as project, progress_bar() as progress:
        found = workflow.evaluate(project, ClipIndex(project, target), model, against, progress)
    if not len(found.clip_ids):
        raise BirdcoreError(found.basis)
    say(found.basis)
    if as_json:
        print(json.dumps(found.as_json(), indent=2))
    else:
        for one in found.models:
            counts = one.confusion
            print(
                f"{one.model}: AUC {one.auc.as_decimal() if one.auc else 'unknown'}; at a "
                f"threshold of {one.threshold:g}, found {counts.found}, missed {counts.missed}, "
                f"false alarms {counts.false_alarms}, rightly rejected {counts.rejected}"
            )
        if found.old:
            print(f"Changed verdicts: {len(found.changed)}")
    if found.unreadable:
        raise typer.Exit(PARTLY_DONE)
