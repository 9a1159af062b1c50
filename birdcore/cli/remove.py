"""`birdcore remove`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import ProjectArgument, say
from birdcore.formats.csv_writer import save_csv
from birdcore.formats.deployments import parse_moment
from birdcore.project.project import Project
from birdcore.workflows import removal


def remove(
    folder: ProjectArgument,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Recordings or folders.")
    ] = None,
    site: Annotated[
        str | None, typer.Option(help="A site; with --between, only that stretch of it.")
    ] = None,
    target: Annotated[str | None, typer.Option(help="A species, or a target of your own.")] = None,
    between: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="START END", help='On the site\'s clock, such as "2024-05-01 14:00".'),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring it back instead.")] = False,
) -> None:
    """Take something out of every result. Its labels are kept, and no file is touched.

    With nothing to remove, print what has been, as CSV.
    """
    if sum(map(bool, (paths, site or between, target))) > 1:
        raise typer.BadParameter("Give paths, or --site and --between, or --target: one at a time.")
    with Project.open(folder) as project:
        if paths:
            say(removal.remove_paths(project, paths, undo=undo))
        elif between:
            start, end = map(parse_moment, between)
            say(removal.remove_time(project, start, end, site, undo=undo))
        elif site:
            say(removal.remove_site(project, site, undo=undo))
        elif target:
            say(removal.remove_target(project, target, undo=undo))
        elif undo:
            raise typer.BadParameter("Say what to bring back.")
        else:
            rows = (
                (f"{datetime.fromtimestamp(one.time):%Y-%m-%d %H:%M}", one.description)
                for one in removal.still_removed(project)
            )
            save_csv(None, ("when", "step"), rows)
