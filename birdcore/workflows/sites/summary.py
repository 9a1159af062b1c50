"""What a survey turned out to hold, in words."""

from collections.abc import Sequence

from birdcore.audio.metadata import UNSET_CLOCK
from birdcore.project.sites import SiteOverview
from birdcore.wording import counted, date_range, duration
from birdcore.workflows.sites.grouping import Grouping

GROUPING_TITLES = {
    Grouping.ALL: "By all the evidence",
    Grouping.FOLDER: "By folder",
    Grouping.PREFIX: "By name prefix",
    Grouping.RECORDER: "By recorder",
}


def extent(overview: SiteOverview) -> str:
    """Such as "12.5 h, 1 May to 9 Jun 2024"."""
    when = date_range(*overview.dates) if overview.dates else "no dates"
    return f"{duration(overview.hours)}, {when}"


def untimed(overviews: Sequence[SiteOverview]) -> tuple[int, int]:
    """How many recordings say no time at all, and how many have a clock that was never set."""
    nameless, unset = (
        sum(one.time_sources.get(source, 0) for one in overviews) for source in ("", UNSET_CLOCK)
    )
    return nameless, unset


def untimed_text(overviews: Sequence[SiteOverview]) -> str:
    nameless, unset = untimed(overviews)
    why = f" ({unset:,} because the recorder's clock was never set)" * bool(unset)
    total = nameless + unset
    verb = "has" if total == 1 else "have"
    return f"{counted(total, 'recording')} {verb} no time{why}." if total else ""
