"""`birdcore report`."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import (
    PARTLY_DONE,
    LanguageOption,
    ProjectArgument,
    TargetOption,
    progress_bar,
    say,
)
from birdcore.cli.scope import Day, Sites, other_side, scope_of
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.review.filters import ClipFilter
from birdcore.workflows.exporting.tables import older_scores
from birdcore.workflows.report import save_report


def report(
    folder: ProjectArgument,
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write it.")],
    target: TargetOption = BIRD,
    language: LanguageOption = "",
    site: Sites = None,
    first_date: Day = None,
    last_date: Day = None,
    against_site: Sites = None,
    against_first_date: Day = None,
    against_last_date: Day = None,
) -> None:
    """Write a one-file HTML report, every figure with its CSV, and the detection histories.

    With any of the options for the other side, it is about the whole project, and compares the two.
    """
    with Project.open(folder) as project, progress_bar() as progress:
        index = ClipIndex(project, target)
        scope, compared = scope_of(project, site, first_date, last_date), None
        if any(against := (against_site, against_first_date, against_last_date)):
            scope, compared = ClipFilter(), (scope, other_side(project, scope, *against))
        path = save_report(
            project,
            index,
            output,
            progress,
            scope=scope,
            compared=compared,
            language=language.lower(),
        )
    print(path)
    if left_out := older_scores(index):
        say(f"Left out: {left_out[0]}. To finish rescoring, run: birdcore add")
        raise typer.Exit(PARTLY_DONE)
