"""Where recordings were made."""

from dataclasses import astuple, dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.columns import path_blob, storable
from birdcore.project.database import Database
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


class Sites:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Site]:
        sql = f"SELECT {_COLUMNS} FROM sites ORDER BY name COLLATE NOCASE"
        return [Site(*row) for row in self._database.rows(sql)]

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

    def _id_of(self, name: str) -> int:
        return self._database.value("SELECT id FROM sites WHERE name = ?", name)

    def _free_name(self, folder: Path) -> str:
        short = storable(folder.name or folder.anchor)
        for name in (short, storable(f"{folder.parent.name}/{short}")):
            if self._id_of(name) is None:
                return name
        return next(f"{name} ({n})" for n in count(2) if self._id_of(f"{name} ({n})") is None)
