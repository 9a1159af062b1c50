"""What each site's recordings say about it, and making two sites one."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from birdcore.project.columns import path_text
from birdcore.project.project import Project
from birdcore.project.sites import Site


@dataclass
class SiteOverview:
    site: Site
    folder: Path | None = None
    # Recordings by where their start time came from; "" where nothing gave one.
    time_sources: dict[str, int] = field(default_factory=dict)
    without_zone: int = 0  # recordings with a time but no offset from UTC
    first_clock: float | None = None
    first_offset: float | None = None

    @property
    def recordings(self) -> int:
        return sum(self.time_sources.values())

    def first_start(self, site: Site) -> tuple[float, float]:
        """UTC and local time of the earliest recording under these settings; NaN if unknown."""
        clock, offset = (np.array([n], float) for n in (self.first_clock, self.first_offset))
        utc, local = site.times(clock, offset, np.zeros(1))
        return float(utc[0]), float(local[0])


def site_overviews(project: Project) -> list[SiteOverview]:
    with project.database.read() as connection:
        found = {site.id: SiteOverview(site) for site in project.sites.all()}
        for site_id, folder in connection.execute("SELECT id, folder FROM sites"):
            found[site_id].folder = folder and Path(path_text(folder))
        for site_id, source, count, without_zone, clock, offset in connection.execute(
            "SELECT site_id, coalesce(time_source, ''), count(*), count(clock) - count(utc_offset),"
            " min(clock), utc_offset FROM recordings WHERE state != 'changed' GROUP BY 1, 2"
        ):
            overview = found[site_id]
            overview.time_sources[source] = count
            overview.without_zone += without_zone
            if clock is not None and (overview.first_clock is None or clock < overview.first_clock):
                overview.first_clock, overview.first_offset = clock, offset
    return list(found.values())


def save_sites(project: Project, sites: list[Site]) -> None:
    """All or nothing. Sites that are given one name become one, with the first one's settings."""
    kept: dict[str, Site] = {}
    with project.database.write() as connection:
        for site in sites:
            into = kept.setdefault(site.name.strip(), site)
            if into is site:  # out of the way for a moment, in case two names are being swapped
                sql = "UPDATE sites SET name = ' ' || id WHERE id = ?"
            else:
                moving = "UPDATE recordings SET site_id = ? WHERE site_id = ?"
                connection.execute(moving, (into.id, site.id))
                sql = "DELETE FROM sites WHERE id = ?"
            connection.execute(sql, (site.id,))
        for site in kept.values():
            project.sites.update(site)
