"""Detections per recorded hour, by day, time of day and site."""

from dataclasses import dataclass, replace
from datetime import timedelta, timezone
from functools import cached_property

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.project.sites import Site
from birdcore.project.zones import DAY, offsets_at_clock, offsets_at_utc, parse_zone
from birdcore.results.activity import sun
from birdcore.results.activity.sun import HOUR, HOURS_BEFORE_SUNRISE

LONGEST_GAP_SHOWN = 30  # days; a recorder that reset to 1970 must not stretch the axis
THIN_SHARE = 0.25
BREAK_DAYS = 2  # how many empty days stand for a longer gap
SAME_SUN_DEGREES = 1.0  # sites this close together share one sunrise line


def thin_cells(hours: np.ndarray) -> np.ndarray:
    recorded = hours[hours > 0]
    # The upper quartile, as a survey may have more stray minutes than scheduled hours.
    return (hours > 0) & (hours < THIN_SHARE * np.percentile(recorded if len(recorded) else 0, 75))


@dataclass(frozen=True)
class Tally:
    """Clips sorted into cells. `cell` is each clip's flat index into the others, or -1."""

    cell: np.ndarray
    detections: np.ndarray  # clips
    hours: np.ndarray
    detected_hours: np.ndarray  # the length of those clips

    @cached_property
    def thin(self) -> np.ndarray:
        """The cells that rest on far less audio than is usual here."""
        return thin_cells(self.hours)

    @cached_property
    def rate(self) -> np.ndarray:
        """Detections of 10 s per recorded hour; NaN, not zero, where nothing was recorded.

        A clip counts by its length, so that how the audio was cut into files does not matter.
        """
        return (
            self.detected_hours * HOUR / CLIP_SECONDS / np.where(self.hours > 0, self.hours, np.nan)
        )


@dataclass(frozen=True)
class Activity:
    """The clips that have a verdict. Times are seconds since 1970, NaN where unknown."""

    clip_ids: np.ndarray
    site_ids: np.ndarray
    utc: np.ndarray
    local: np.ndarray  # the site's clock
    seconds: np.ndarray  # listening effort
    detected: np.ndarray
    sites: dict[int, Site]  # in the order in which to show them
    unscored: int = 0  # clips of the whole project that the model in use has not reached
    remark: str = ""  # for the end of every caption

    def at_site(self, site_id: int) -> "Activity":
        columns = ("clip_ids", "site_ids", "utc", "local", "seconds", "detected")
        here = np.flatnonzero(self.site_ids == site_id)
        chosen = {name: getattr(self, name)[here] for name in columns}
        return replace(self, sites={site_id: self.sites[site_id]}, **chosen)

    @cached_property
    def days(self) -> np.ndarray:
        """Local days from the first recording to the last, with long gaps cut short."""
        recorded = np.unique(self._day_numbers[self._timed])
        steps = np.diff(recorded, append=recorded[-1:] + 1)
        runs = np.where(steps > LONGEST_GAP_SHOWN + 1, 1 + BREAK_DAYS, steps)
        return np.repeat(recorded - (runs.cumsum() - runs), runs) + np.arange(runs.sum())

    def by_day_and_hour(self) -> Tally:
        return self._tally(self._timed, (len(self.days), 24), self._day_columns, self._hours)

    def by_day(self) -> Tally:
        return self._tally(self._timed, (len(self.days),), self._day_columns)

    def by_hour(self) -> Tally:
        return self._tally(self._timed, (24,), self._hours)

    def by_site(self) -> Tally:
        return self._tally(np.ones_like(self._timed), (len(self.sites),), self._site_rows)

    def by_site_and_day(self) -> Tally:
        shape = len(self.sites), len(self.days)
        return self._tally(self._timed, shape, self._site_rows, self._day_columns)

    def by_hour_since_sunrise(self) -> Tally:
        """The first cell begins `HOURS_BEFORE_SUNRISE` hours before sunrise."""
        hours = np.full(len(self.utc), np.nan)
        known = np.flatnonzero(~np.isnan(self.utc))
        known = known[np.argsort(self._site_rows[known], kind="stable")]
        starts = self._site_rows[known].searchsorted(np.arange(1, len(self.sites)))
        for site, rows in zip(self.sites.values(), np.split(known, starts), strict=False):
            if position := site.position:
                hours[rows] = sun.hours_since_sunrise(self.utc[rows], *position)
        cells = np.nan_to_num(hours + HOURS_BEFORE_SUNRISE).astype(np.int64)
        return self._tally(~np.isnan(hours), (24,), cells)

    def clips_in(self, tally: Tally, cell: int) -> np.ndarray:
        """Detections first, each kind in time order."""
        rows = np.flatnonzero(tally.cell == cell)
        return self.clip_ids[rows[np.lexsort((self.local[rows], ~self.detected[rows]))]]

    def sun_hours(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Sunrise and sunset by the clock on each of `days`; None if no one answer fits."""
        sites = [self.sites[one] for one in np.unique(self.site_ids[self._timed]).tolist()]
        positions = [position for site in sites if (position := site.position)]
        zones = {site.zone for site in sites}
        if len(zones) != 1 or len(positions) < len(sites):
            return None
        if np.ptp(positions, axis=0).max() > SAME_SUN_DEGREES:
            return None
        if zone := zones.pop():
            clock = parse_zone(zone)
        else:  # the recorders' own clocks will do, if they all stated one offset
            offsets = np.unique((self.local - self.utc)[self._timed].round())
            if len(offsets) > 1 or np.isnan(offsets[0]):
                return None
            clock = timezone(timedelta(seconds=offsets[0]))
        latitude, longitude = np.mean(positions, axis=0).tolist()
        noons = (self.days + 0.5) * DAY
        days = sun.solar_day(noons - offsets_at_clock(noons, clock), longitude)
        utc = np.r_[sun.sunrises(days, latitude, longitude), sun.sunsets(days, latitude, longitude)]
        rise, fall = np.split((utc + offsets_at_utc(utc, clock)) % DAY / HOUR, 2)
        return rise, fall

    @cached_property
    def _timed(self) -> np.ndarray:
        return ~np.isnan(self.local)

    @cached_property
    def _hour_numbers(self) -> np.ndarray:
        return np.floor(np.where(self._timed, self.local, 0) / HOUR).astype(np.int64)

    @cached_property
    def _day_numbers(self) -> np.ndarray:
        return self._hour_numbers // 24

    @cached_property
    def _hours(self) -> np.ndarray:
        return self._hour_numbers % 24

    @cached_property
    def _day_columns(self) -> np.ndarray:
        return self.days.searchsorted(self._day_numbers)

    @cached_property
    def _site_rows(self) -> np.ndarray:
        rows = np.zeros(max(self.sites, default=0) + 1, np.int32)
        rows[list(self.sites)] = np.arange(len(self.sites))
        return rows[self.site_ids]

    def _tally(self, included: np.ndarray, shape: tuple[int, ...], *indices: np.ndarray) -> Tally:
        flat = indices[0] if len(shape) == 1 else indices[0] * shape[1] + indices[1]
        cell, size = np.where(included, flat, -1), int(np.prod(shape))
        found = included & self.detected
        hours, detected_hours = (
            np.bincount(cell[rows], self.seconds[rows], size).reshape(shape) / HOUR
            for rows in (included, found)
        )
        detections = np.bincount(cell[found], minlength=size).reshape(shape)
        return Tally(cell, detections, hours, detected_hours)
