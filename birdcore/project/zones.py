"""Time zones over whole columns. Times are seconds since 1970, and NaN when unknown.

A clock or local time is counted as if its calendar reading were UTC, so `time % DAY` is the time
of day and `time.astype("datetime64[s]")` the date.
"""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np

from birdcore.errors import BirdcoreError

DAY = 86400
_EPOCH = datetime(1970, 1, 1)
_QUARTER_HOUR = 900  # clocks change only on these
_FIXED = re.compile(r"(?:UTC|GMT)?\s*([+-])(1[0-4]|0?\d)(?::?([0-5]\d))?", re.IGNORECASE)


def parse_zone(name: str) -> tzinfo:
    """A place such as `Europe/London`, or a fixed offset such as `UTC+01:00`."""
    if match := _FIXED.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(-offset if match[1] == "-" else offset)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BirdcoreError(
            f'"{name}" is not a time zone. Use a name such as Europe/London, or UTC+01:00.'
        ) from None


def zone_name(text: str) -> str:
    """As `parse_zone` wants it, whatever its letter case."""
    text = text.strip()
    if not _FIXED.fullmatch(text):
        text = _spellings().get(text.casefold().replace(" ", "_"), text)
    parse_zone(text)
    return text


@cache
def _spellings() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}


def zone_at(latitude: float, longitude: float) -> str | None:
    from tzfpy import get_tz  # its map takes a tenth of a second to load

    return get_tz(longitude, latitude) or None


def clock_seconds(moment: datetime) -> float:
    """The calendar reading of `moment`, whatever its zone."""
    return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()


def as_datetime(clock: float, utc_offset: float | None = None) -> datetime:
    zone = None if utc_offset is None else timezone(timedelta(seconds=round(utc_offset)))
    return (_EPOCH + timedelta(seconds=float(clock))).replace(tzinfo=zone)


def offsets_at_utc(utc: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Seconds by which the zone is ahead of UTC at each moment."""
    return _offsets(utc, lambda naive: naive.replace(tzinfo=UTC).astimezone(zone))


def offsets_at_clock(clock: np.ndarray, zone: tzinfo) -> np.ndarray:
    """The same for local readings. In a skipped or repeated hour, the clock has not yet changed."""
    return _offsets(clock, lambda naive: naive.replace(tzinfo=zone))


def _offsets(times: np.ndarray, localise: Callable[[datetime], datetime]) -> np.ndarray:
    def look_up(moments: np.ndarray) -> np.ndarray:
        found = (localise(as_datetime(moment)).utcoffset() for moment in moments.tolist())
        return np.array([offset.total_seconds() if offset else 0.0 for offset in found])

    result = np.full(times.shape, np.nan)
    known = (times > -1e10) & (times < 1e11)  # years 1653 to 5138
    moments = times[known].astype(np.int64)
    days, day_of = np.unique(moments // DAY * DAY, return_inverse=True)
    at_midnight = look_up(days)
    offsets = at_midnight[day_of]
    changing = (at_midnight != look_up(days + DAY))[day_of]
    quarters, quarter_of = np.unique(moments[changing] // _QUARTER_HOUR, return_inverse=True)
    offsets[changing] = look_up(quarters * _QUARTER_HOUR)[quarter_of]
    result[known] = offsets
    return result
