"""`birdcore report`."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import ProjectArgument, TargetOption, progress_bar
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.workflows.report import save_report


def report(
    folder: ProjectArgument,
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write it.")],
    target: TargetOption = BIRD,
) -> None:
    """Write a one-file HTML report, every figure with its CSV, and the detection history."""
    with Project.open(folder) as project, progress_bar() as progress:
        path = save_report(project, ClipIndex(project, target), output, progress)
    print(path)
