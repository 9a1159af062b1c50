"""`birdcore report`."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, TargetOption, progress_bar, say
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.workflows.exporting.tables import older_scores
from birdcore.workflows.report import save_report


def report(
    folder: ProjectArgument,
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write it.")],
    target: TargetOption = BIRD,
) -> None:
    """Write a one-file HTML report, every figure with its CSV, and the detection history."""
    with Project.open(folder) as project, progress_bar() as progress:
        index = ClipIndex(project, target)
        path = save_report(project, index, output, progress)
    print(path)
    if left_out := older_scores(index):
        say(f"Left out: {left_out[0]}. To finish rescoring, run: birdcore add")
        raise typer.Exit(PARTLY_DONE)
