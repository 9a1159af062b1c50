"""What the recordings themselves say about where and how they were made."""

from dataclasses import dataclass, replace

from birdcore.project.project import Project
from birdcore.project.sites import Site

SYNTHETIC = "synthetic"  # the project setting that marks the demo
_CURRENT = "FROM recordings WHERE state != 'changed'"


@dataclass(frozen=True)
class Equipment:
    rates: list[int]
    recorders: list[str]


def equipment(project: Project) -> Equipment:
    rows = project.database.rows(f"SELECT DISTINCT rate, recorder {_CURRENT}")
    return Equipment(sorted({rate for rate, _ in rows}), sorted({name for _, name in rows if name}))


def located_sites(project: Project) -> list[Site]:
    """All sites. One that was given no coordinates takes those of its latest recording with any."""
    sites = project.sites.all()
    if all(site.latitude is not None for site in sites):
        return sites
    rows = project.database.rows(
        f"SELECT site_id, latitude, longitude, max(id) {_CURRENT} AND latitude IS NOT NULL "
        "GROUP BY site_id"
    )
    told = {site: {"latitude": north, "longitude": east} for site, north, east, _ in rows}
    return [replace(s, **told.get(s.id, {})) if s.latitude is None else s for s in sites]
