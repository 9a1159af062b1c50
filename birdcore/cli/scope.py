"""The options that limit a result to some sites and dates."""

from datetime import date
from typing import Annotated

import typer

from birdcore.formats.deployments import parse_moment
from birdcore.project.project import Project
from birdcore.review.filters import ClipFilter

Sites = Annotated[list[str] | None, typer.Option(metavar="NAME", help="A site; repeatable.")]
Day = Annotated[str | None, typer.Option(metavar="DATE", help="At the site; included.")]


def scope_of(
    project: Project, sites: list[str] | None, first: str | None, last: str | None
) -> ClipFilter:
    return ClipFilter(
        site_ids=[project.sites.find(name).id for name in sites] if sites else None,
        first_date=_day(first),
        last_date=_day(last),
    )


def other_side(
    project: Project, first: ClipFilter, sites: list[str] | None, start: str | None, end: str | None
) -> ClipFilter:
    """It has the first side's sites, or its dates, unless it is given its own."""
    second = scope_of(project, sites, start, end)
    dates = second if start or end else first
    return ClipFilter(second.site_ids or first.site_ids, dates.first_date, dates.last_date)


def _day(text: str | None) -> date | None:
    return parse_moment(text).date() if text else None
