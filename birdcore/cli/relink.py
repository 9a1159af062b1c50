"""`birdcore relink`."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import (
    PARTLY_DONE,
    ProjectArgument,
    keeping_what_is_done,
    progress_bar,
    say,
)
from birdcore.project.project import Project
from birdcore.workflows.scan.relink import relink as relink_recordings


def relink(
    project: ProjectArgument,
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Where to look for the audio.")
    ],
) -> None:
    """Find moved or renamed recordings by their content. They keep their labels and scores."""
    with Project.open(project) as opened, keeping_what_is_done(opened), progress_bar() as progress:
        summary = relink_recordings(opened, folders, progress=progress)
    say(summary.text)
    if summary.still_missing:
        raise typer.Exit(PARTLY_DONE)
