"""`birdcore sites`."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, say
from birdcore.formats.csv_writer import save_csv
from birdcore.formats.deployments import parse_moment
from birdcore.project.project import Project
from birdcore.wording import counted
from birdcore.workflows.removal import recordings_under
from birdcore.workflows.sites import placing
from birdcore.workflows.sites.clocks import set_start
from birdcore.workflows.sites.deployments import import_deployments
from birdcore.workflows.sites.grouping import Grouping

HEADER = ("site", "latitude", "longitude", "zone", "recordings", "hours", "first_date", "last_date")


def sites(
    folder: ProjectArgument,
    grouping: Annotated[
        Grouping | None, typer.Option("--from", help="Make the sites afresh, from this evidence.")
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option("--import", metavar="TABLE", help="Columns: site,latitude,longitude[,zone]."),
    ] = None,
    paths: Annotated[
        list[Path] | None, typer.Option("--path", help="Choose the recordings here. Repeatable.")
    ] = None,
    names: Annotated[
        list[str] | None, typer.Option("--site", help="Choose this site's recordings. Repeatable.")
    ] = None,
    to: Annotated[
        str | None, typer.Option(metavar="SITE", help="Move the chosen to this site, new or not.")
    ] = None,
    started: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="When the first of the chosen with an unset clock began."
        ),
    ] = None,
) -> None:
    """Print each site with its position, hours and dates, as CSV, after any changes."""
    if bool(paths or names) != bool(to or started):
        raise typer.BadParameter("--to and --started go with --path or --site.")
    problems = []
    with Project.open(folder) as project:
        with project.database.write():
            if grouping:
                placing.regroup(project, grouping)
            if paths or names:
                ids = {project.sites.find(name).id for name in names or ()}
                chosen = [one for one in project.recordings.ever_added() if one.site_id in ids]
                chosen += (
                    r for r in recordings_under(project, paths or ()) if r.site_id not in ids
                )
                if started:
                    timed = set_start(project, chosen, parse_moment(started))
                    say(f"Gave {counted(timed, 'recording')} a time.")
                if to:
                    placing.move_recordings(project, chosen, to)
            if table:
                done = import_deployments(project, table)
                say("\n".join([done.text, *(problems := done.problems)]))
        rows = (
            (
                *(one.site.name, one.site.latitude, one.site.longitude, one.site.zone),
                *(one.recordings, round(one.hours, 5), *(one.dates or (None, None))),
            )
            for one in project.sites.overviews()
        )
        save_csv(None, HEADER, rows)
        if not (grouping or table or paths or names):
            offer_groupings(project)
    if problems:
        raise typer.Exit(PARTLY_DONE)


def offer_groupings(project: Project) -> None:
    for by, names in placing.other_groupings(project).items():
        listed = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        say(f"`birdcore sites PROJECT --from {by}` gives {counted(len(names), 'site')}: {listed}")
