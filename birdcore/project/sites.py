"""Where recordings were made."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from datetime import date
from itertools import count
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.storage.columns import ID_LIST, id_list, path_blob, path_text, storable
from birdcore.project.storage.conditions import COUNTED
from birdcore.project.storage.database import Database
from birdcore.project.zones import (
    DAY,
    as_datetime,
    offsets_at_clock,
    offsets_at_utc,
    parse_zone,
    zone_at,
)

_COLUMNS = "id, name, latitude, longitude, zone, clock_correction"
_MOST_NAMES_LISTED = 12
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
    last_clock: float | None = None
    last_offset: float | None = None
    hours: float = 0.0

    @property
    def recordings(self) -> int:
        return sum(self.time_sources.values())

    def first_start(self, site: Site) -> tuple[float, float]:
        """UTC and local time of the earliest recording under these settings; NaN if unknown."""
        utc, local = self._times(site)
        return float(utc[0]), float(local[0])

    @property
    def dates(self) -> list[date]:
        """Of the first and the last recording's start, on the site's calendar; none if unknown."""
        return [as_datetime(time).date() for time in self._times(self.site)[1] if time == time]

    def _times(self, site: Site) -> tuple[np.ndarray, np.ndarray]:
        clocks = np.array([self.first_clock, self.last_clock], float)
        offsets = np.array([self.first_offset, self.last_offset], float)
        return site.times(clocks, offsets, np.zeros(2))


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
            f"WHERE {COUNTED} AND latitude IS NOT NULL GROUP BY site_id"
        )
        told = {site: {"latitude": north, "longitude": east} for site, north, east, _ in rows}
        return [replace(s, **told.get(s.id, {})) if s.latitude is None else s for s in sites]

    def take_positions(self) -> None:
        """Store the coordinates that recorders gave, and the zone of each site's coordinates."""
        for stored, site in zip(self.all(), self.located(), strict=True):
            if site.position and (stored != site or not site.zone):
                self.update(site, by_person=False)

    def overviews(self) -> list[SiteOverview]:
        """Of the sites that have recordings which count."""
        with self._database.read() as connection:
            found = {site.id: SiteOverview(site) for site in self.all()}
            for site_id, folder in connection.execute("SELECT id, folder FROM sites"):
                found[site_id].folder = folder and Path(path_text(folder))
            among = f"FROM recordings WHERE {COUNTED} GROUP BY site_id"
            for site_id, source, number, without_zone, seconds in connection.execute(
                "SELECT site_id, coalesce(time_source, ''), count(*), count(clock) - "
                f"count(utc_offset), sum(1.0 * coalesce(sound_frames, frames) / rate) {among}, 2"
            ):
                found[site_id].time_sources[source] = number
                found[site_id].without_zone += without_zone
                found[site_id].hours += seconds / 3600
            edge = f"SELECT site_id, {{}}(clock + clock_shift), utc_offset {among}"
            for site_id, *first in connection.execute(edge.format("min")):
                found[site_id].first_clock, found[site_id].first_offset = first
            for site_id, *last in connection.execute(edge.format("max")):
                found[site_id].last_clock, found[site_id].last_offset = last
        return [one for one in found.values() if one.recordings]

    def settled(self) -> set[int]:
        """The ids of the sites that a person has shaped, or that an earlier version made."""
        return {one for (one,) in self._database.rows("SELECT id FROM sites WHERE is_settled")}

    def settle(self, site_ids: Iterable[int]) -> None:
        sql = f"UPDATE sites SET is_settled = 1 WHERE NOT is_settled AND id IN {ID_LIST}"
        self._database.change(sql, id_list(site_ids))

    def find(self, name: str) -> Site:
        """Whatever its letter case, unless that tells two apart."""
        sites = self.all()
        found = [site for site in sites if site.name == name]
        found = found or [site for site in sites if site_key(site.name) == site_key(name)]
        if len(found) != 1:
            names = ", ".join(site.name for site in (found or sites)[:_MOST_NAMES_LISTED])
            raise BirdcoreError(f'This project has no site "{name}". It has: {names}.')
        return found[0]

    def take(self, site_id: int, recording_ids: Iterable[int]) -> None:
        """Make these its recordings. Each keeps the time that it had."""
        correction = "(SELECT clock_correction FROM sites WHERE id = {})"
        self._database.change(
            "UPDATE recordings SET site_id = ?1, is_placed = 1, clock_shift = clock_shift + "
            f"is_placed * ({correction.format('site_id')} - {correction.format('?1')}) "
            f"WHERE id IN {ID_LIST} AND (site_id != ?1 OR NOT is_placed)",
            *(site_id, id_list(recording_ids)),
        )

    def drop_empty(self, among: Iterable[int] = ()) -> None:
        """Those that nobody has shaped, and those given."""
        self._database.change(
            f"DELETE FROM sites WHERE (NOT is_settled OR id IN {ID_LIST}) "
            "AND NOT EXISTS (SELECT 1 FROM recordings WHERE site_id = sites.id) "
            "AND id NOT IN (SELECT subject FROM removals WHERE kind = 'site')",
            id_list(among),
        )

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

    def update(self, site: Site, *, by_person: bool = True) -> None:
        """A site with coordinates and no zone gets theirs, which follows when they change."""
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
            was = self.get(site.id)
            if site.position and (not site.zone or _follows_position(was, site)):
                site = replace(site, zone=zone_at(*site.position))
            if by_person and (site.name, site.position) != (was.name, was.position):
                self.settle([site.id])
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
                    its = connection.execute(
                        "SELECT id FROM recordings WHERE site_id = ?", (site.id,)
                    )
                    self.take(into.id, [one for (one,) in its])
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
        numbers = count(self._database.value("SELECT max(id) FROM sites") + 1)
        return next(f"{name} ({n})" for n in numbers if self._id_of(f"{name} ({n})") is None)


def site_key(name: str) -> str:
    """The same for the ways in which people write one name."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def _follows_position(was: Site, now: Site) -> bool:
    moved = was.position != now.position and was.zone == now.zone
    return bool(moved and was.position and was.zone == zone_at(*was.position))
