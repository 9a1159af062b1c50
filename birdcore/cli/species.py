"""`birdcore species`."""

from contextlib import nullcontext
from enum import StrEnum
from typing import Annotated

import typer

from birdcore.cli.common import LanguageOption, ProjectArgument, say
from birdcore.cli.scope import Day, Sites, scope_of
from birdcore.formats.csv_writer import save_csv
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.results.charts.community import COMMUNITY_CHARTS
from birdcore.results.community.sightings import Community
from birdcore.review.filters import within
from birdcore.workflows.species import validation
from birdcore.workflows.species.community import community_of
from birdcore.workflows.species.listing import SpeciesList
from birdcore.workflows.species.table import caveats, save_species


class View(StrEnum):
    LIST = "list"
    BY_SITE = "by-site"
    RICHNESS = "richness"
    ACCUMULATION = "accumulation"
    DAILY_CYCLES = "daily-cycles"
    VALIDATION = "validation"


Names = Annotated[
    list[str] | None, typer.Option(metavar="SPECIES", help="From now on; repeatable.")
]


def species(
    folder: ProjectArgument,
    everything: Annotated[
        bool, typer.Option("--all", help="Also unexpected birds, and sounds that are not birds.")
    ] = False,
    view: Annotated[View, typer.Option(help="Another table in place of the list.")] = View.LIST,
    language: LanguageOption = "",
    site: Sites = None,
    first_date: Day = None,
    last_date: Day = None,
    sensitive: Names = None,
    not_sensitive: Names = None,
) -> None:
    """Print a row for each site and each bird that is expected or confirmed there, as CSV.

    A sensitive species' places are kept out of the report, Darwin Core and eBird.
    """
    with Project.open(folder) as project:
        if language and (model := project.sounds.model()):
            model.names_in(language)
        with project.database.write() if sensitive or not_sensitive else nullcontext():
            for name in (*(sensitive or ()), *(not_sensitive or ())):
                project.targets.set_sensitive(name, name in (sensitive or ()))
        index = within(ClipIndex(project), scope_of(project, site, first_date, last_date))
        listed = SpeciesList(index)
        if view is View.LIST:
            shown = [one for one in listed.table if everything or one.usual]
            save_species(project, shown, None, language.lower())
            if others := len(listed.table) - len(shown):
                say(f"Rows left out, as unexpected or not birds: {others:,}. --all adds them.")
        else:
            _print(
                view, listed, community_of(listed, everything=everything, language=language.lower())
            )
        for caveat in caveats(index):
            say(caveat)


def _print(view: View, listed: SpeciesList, community: Community) -> None:
    if view is View.VALIDATION:
        table = validation.validated_species(listed.evidence, community)
        save_csv(None, validation.HEADER, validation.validation_rows(table))
    else:
        chart = COMMUNITY_CHARTS[view](community)
        save_csv(None, chart.header, chart.rows())
        say(chart.caption)
