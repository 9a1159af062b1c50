"""Where recordings were made."""

from dataclasses import astuple, dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.storage.columns import path_blob, path_text, storable
from birdcore.project.storage.database import Database
from birdcore.project.zones import DAY, offsets_at_clock, offsets_at_utc, parse_zone

_COLUMNS = "id, name, latitude, longitude, zone, clock_correction"
_LARGEST_CORRECTION = 100 * 366 * DAY


@dataclass(frozen=True)
class Site:
    id: int
    name: str
    latitude: float | None = None
    longitude: float | None = None
    zone: str | None = None  # as `zones.parse_zone` reads it
    clock_correction: float = 0.0  # seconds added to what the recorder's clock said

    @property
    def position(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude

    def times(
        self, clock: np.ndarray, utc_offset: np.ndarray, elapsed: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """UTC and local time, `elapsed` seconds into recordings that began at `clock`.

        A recording's own offset fixes UTC; without one, its clock is read in the site's zone.
        Where the site has no zone, local time is the recorder's clock.
        """
        clock = clock + self.clock_correction
        if self.zone is None:
            return clock - utc_offset + elapsed, clock + elapsed
        zone = parse_zone(self.zone)
        unstated = np.isnan(utc_offset)
        utc_offset = utc_offset.copy()
        utc_offset[unstated] = offsets_at_clock(clock[unstated], zone)
        utc = clock - utc_offset + elapsed
        return utc, utc + offsets_at_utc(utc, zone)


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


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Site]:
        sql = f"SELECT {_COLUMNS} FROM sites ORDER BY name COLLATE NOCASE"
        return [Site(*row) for row in self._database.rows(sql)]

    def located(self) -> list[Site]:
        """All sites. One without coordinates takes those of its latest recording with any."""
        sites = self.all()
        if all(site.latitude is not None for site in sites):
            return sites
        rows = self._database.rows(
            "SELECT site_id, latitude, longitude, max(id) FROM recordings "
            "WHERE state != 'changed' AND latitude IS NOT NULL GROUP BY site_id"
        )
        told = {site: {"latitude": north, "longitude": east} for site, north, east, _ in rows}
        return [replace(s, **told.get(s.id, {})) if s.latitude is None else s for s in sites]

    def overviews(self) -> list[SiteOverview]:
        with self._database.read() as connection:
            found = {site.id: SiteOverview(site) for site in self.all()}
            for site_id, folder in connection.execute("SELECT id, folder FROM sites"):
                found[site_id].folder = folder and Path(path_text(folder))
            for site_id, source, number, without_zone, clock, offset in connection.execute(
                "SELECT site_id, coalesce(time_source, ''), count(*), "
                "count(clock) - count(utc_offset), min(clock), utc_offset "
                "FROM recordings WHERE state != 'changed' GROUP BY 1, 2"
            ):
                overview = found[site_id]
                overview.time_sources[source] = number
                overview.without_zone += without_zone
                first = overview.first_clock
                if clock is not None and (first is None or clock < first):
                    overview.first_clock, overview.first_offset = clock, offset
        return list(found.values())

    def folders(self) -> set[str]:
        """The folders that have a site of their own."""
        rows = self._database.rows("SELECT folder FROM sites WHERE folder IS NOT NULL")
        return {path_text(folder) for (folder,) in rows}

    def get(self, site_id: int) -> Site:
        sql = f"SELECT {_COLUMNS} FROM sites WHERE id = ?"
        return Site(*self._database.rows(sql, int(site_id))[0])

    def named(self, name: str) -> Site:
        """The site of this name, made if there is none."""
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO sites (name) VALUES (?)", (storable(name),))
            return self.get(self._id_of(storable(name)))

    def of_folder(self, folder: Path) -> Site:
        """The folder's own site, even if renamed since. Folders of one name stay apart."""
        with self._database.write() as connection:
            key = path_blob(folder)
            site_id = self._database.value("SELECT id FROM sites WHERE folder = ?", key)
            if site_id is None:
                sql = "INSERT INTO sites (name, folder) VALUES (?, ?)"
                site_id = connection.execute(sql, (self._free_name(folder), key)).lastrowid
            return self.get(site_id)

    def update(self, site: Site) -> None:
        site = replace(site, name=storable(site.name.strip()), zone=site.zone or None)
        if not site.name:
            raise BirdcoreError("A site needs a name.")
        if not (abs(site.latitude or 0) <= 90 and abs(site.longitude or 0) <= 180):
            raise BirdcoreError("Latitude runs from -90 to 90, and longitude from -180 to 180.")
        if not abs(site.clock_correction) <= _LARGEST_CORRECTION:
            raise BirdcoreError("A clock correction can be at most 100 years.")
        if site.zone:
            parse_zone(site.zone)
        with self._database.write() as connection:
            if self._id_of(site.name) not in (None, site.id):
                raise BirdcoreError(f'There is already a site called "{site.name}".')
            connection.execute(
                f"UPDATE sites SET ({_COLUMNS}) = (?1, ?2, ?3, ?4, ?5, ?6) WHERE id = ?1",
                astuple(site),
            )

    def save(self, sites: list[Site]) -> None:
        """All or nothing. Sites given one name become one, with the first one's settings."""
        kept: dict[str, Site] = {}
        with self._database.write() as connection:
            for site in sites:
                into = kept.setdefault(site.name.strip(), site)
                if into is site:  # out of the way for now, in case two names are being swapped
                    sql = "UPDATE sites SET name = ' ' || id WHERE id = ?"
                else:
                    moving = "UPDATE recordings SET site_id = ? WHERE site_id = ?"
                    connection.execute(moving, (into.id, site.id))
                    sql = "DELETE FROM sites WHERE id = ?"
                connection.execute(sql, (site.id,))
            for site in kept.values():
                self.update(site)

    def _id_of(self, name: str) -> int:
        return self._database.value("SELECT id FROM sites WHERE name = ?", name)

    def _free_name(self, folder: Path) -> str:
        short = storable(folder.name or folder.anchor)
        for name in (short, storable(f"{folder.parent.name}/{short}")):
            if self._id_of(name) is None:
                return name
        return next(f"{name} ({n})" for n in count(2) if self._id_of(f"{name} ({n})") is None)
