"""`birdcore names`."""

from typing import Annotated

import typer

from birdcore.cli.common import ProjectArgument, say
from birdcore.formats.csv_writer import save_csv
from birdcore.project.project import Project
from birdcore.workflows.boxes import naming


def names(
    folder: ProjectArgument,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name to replace; repeatable.")
    ] = None,
    to: Annotated[str, typer.Option(metavar="NAME", help="Its new name, in use or not.")] = "",
) -> None:
    """Print the names of boxes and tags with their counts, as CSV, after any renaming."""
    if bool(rename) != bool(to):
        raise typer.BadParameter("--rename and --to go together.")
    with Project.open(folder) as project:
        if rename:
            say(f"Boxes and tags renamed: {naming.rename(project, rename, to):,}.")
        save_csv(None, ("name", "uses"), naming.names_in_use(project).most_common())
