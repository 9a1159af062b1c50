"""`birdcore compare`."""

from birdcore.cli.common import ProjectArgument, TargetOption, say
from birdcore.cli.scope import Day, Sites, other_side, scope_of
from birdcore.formats.csv_writer import save_csv
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.results.charts.change import change_chart
from birdcore.workflows.species.community import compare_scopes


def compare(
    folder: ProjectArgument,
    site: Sites = None,
    first_date: Day = None,
    last_date: Day = None,
    against_site: Sites = None,
    against_first_date: Day = None,
    against_last_date: Day = None,
    target: TargetOption = BIRD,
) -> None:
    """Compare two periods or two groups of sites, on matched hours and weeks, as CSV.

    The change is the other side's detections an hour, less the first's. That side has the first's
    sites, or dates, unless it is given its own.
    """
    with Project.open(folder) as project:
        first = scope_of(project, site, first_date, last_date)
        second = other_side(project, first, against_site, against_first_date, against_last_date)
        chart = change_chart(compare_scopes(ClipIndex(project, target), first, second))
        save_csv(None, chart.header, chart.rows())
    say(chart.caption)
