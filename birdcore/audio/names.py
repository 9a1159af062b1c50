"""What recorders put in their file names."""

import re
from datetime import UTC, datetime
from pathlib import Path

from birdcore.audio.timestamps import from_match

# In a name only four-digit offsets count: `_120000-1` is a copy or a channel, not a zone.
_ZONE = r"(?:[_ ]?(?P<zone>Z(?![A-Za-z])|[+-][01]\d[:_]?(?:00|15|30|45)(?!\d)))?"
_DATE_AND_TIME = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>[01]\d)[-_.]?(?P<day>[0-3 ]\d)"
    r"(?:[-_$T ]|_T)?(?P<hour>[0-2]\d)[-_.:]?(?P<minute>[0-5]\d)[-_.:]?(?P<second>[0-5]\d)"
    rf"(?:\.(?P<fraction>\d{{1,6}}))?(?!\d){_ZONE}"
)
_SOUNDTRAP = re.compile(
    r"^\d+\.(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d)"
    r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)$"
)
# Eight decimal digits are a date or a counter far more often than AudioMoth's hex time.
_HEX_SECONDS = re.compile(r"(?=.*[A-F])[0-9A-F]{8}")
_HEX_YEARS = range(2017, 2031)
_DAILY_FOLDER_FILE = re.compile(r"\d{8}/\d{6}T?")
_POSITION = re.compile(r"[\[_]([+-]?\d{1,2}\.\d{3,})[ _]*([+\- ]\d{1,3}\.\d{3,})(?:\]|$)")
_RECORDER = re.compile(r"([0-9A-F]{16}|(?:S4[AU]|SM[AMU]|2M[AM])\d{5})_")


def time_in_name(path: Path) -> datetime | None:
    stem = path.stem
    if _HEX_SECONDS.fullmatch(stem):
        time = datetime.fromtimestamp(int(stem, 16), UTC)
        return time if time.year in _HEX_YEARS else None
    if _DAILY_FOLDER_FILE.fullmatch(f"{path.parent.name}/{stem}"):
        stem = f"{path.parent.name}_{stem}"
    return from_match(_DATE_AND_TIME.search(stem) or _SOUNDTRAP.match(stem))


def position_in_name(path: Path) -> tuple[str, str] | None:
    """Latitude and longitude, as Frontier Labs recorders write them."""
    found = _POSITION.search(path.stem)
    return (found[1], found[2]) if found else None


def recorder_in_name(path: Path) -> str | None:
    """An AudioMoth's or a Song Meter's serial number."""
    found = _RECORDER.match(path.stem)
    return found[1] if found else None
