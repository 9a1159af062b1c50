"""Clock times as recorders write them. A result is naive unless the text gave a zone."""

import re
from datetime import UTC, datetime, timedelta, timezone

# Recorders stray from ISO 8601: `+0100`, `+1:00` and `-5` are all met.
ZONE = r"(?P<zone>Z|[+-]\d{4}|[+-]\d\d?(?:[:_]\d\d)?)"

_ZONE_PARTS = re.compile(r"([+-])(\d\d?)[:_]?(\d\d)?")
_TIMESTAMP = re.compile(
    r"(?P<year>\d{4})\D(?P<month>\d\d)\D(?P<day>\d\d)[T ]?"
    rf"(?P<hour>\d\d)\D(?P<minute>\d\d)\D(?P<second>\d\d)(?:\.(?P<fraction>\d+))? ?{ZONE}?"
)
_WIDEST_OFFSET = timedelta(hours=14)
_LATEST_YEAR = 2099


def parse_timestamp(text: str) -> datetime | None:
    return from_match(_TIMESTAMP.match(text.strip()))


def from_match(match: re.Match[str] | None) -> datetime | None:
    """The time in a match's groups: year to second, and optionally fraction and zone."""
    if match is None:
        return None
    parts = match.groupdict()
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    month, day, hour, minute = (int(parts[name]) for name in ("month", "day", "hour", "minute"))
    second = int(parts.get("second") or 0)
    microsecond = int((parts.get("fraction") or "").ljust(6, "0")[:6])
    if not 1900 <= year <= _LATEST_YEAR:
        return None
    try:
        return datetime(year, month, day, hour, minute, second, microsecond, _zone(parts))
    except ValueError:
        return None


def _zone(parts: dict[str, str]) -> timezone | None:
    if parts.get("utc") and not parts.get("zone"):
        return UTC
    text = parts.get("zone") or ""
    if found := _ZONE_PARTS.fullmatch(text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        if offset <= _WIDEST_OFFSET:
            return timezone(-offset if found[1] == "-" else offset)
    return UTC if text == "Z" else None
