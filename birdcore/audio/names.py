"""What recorders put in their file names."""

import re
from datetime import UTC, datetime
from pathlib import Path

from birdcore.audio.timestamps import from_match

# In a name only four-digit offsets count: `_120000-1` is a copy or a channel, not a zone.
_ZONE = r"(?:[_ ]?(?P<zone>Z(?![A-Za-z])|[+-][01]\d[:_]?(?:00|15|30|45)(?!\d)))?"
_DATE = r"(?<!\d)(?P<year>(?:19|20)\d\d)[-_.]?(?P<month>[01]\d)[-_.]?(?P<day>[0-3 ]\d)"
_DATE_AND_TIME = re.compile(
    rf"{_DATE}(?:[-_$T ]|_T|__|[-_ ][A-Za-z]{{2,12}}[-_ ])?"
    r"(?P<hour>[0-2]\d)[-_.:h]?(?P<minute>[0-5]\d)[-_.:m]?(?P<second>[0-5]\d)"
    rf"(?:(?:\.|(?=\d{{3}}[-+Z]))(?P<fraction>\d{{1,6}}))?(?!\d){_ZONE}"
)
# Four digits after a date may also be a counter, which seldom gets past 0059.
_DATE_AND_MINUTE = re.compile(
    rf"{_DATE}(?:[-_T ]|__)(?!00(?!00|15|30|45)\d\d)"
    rf"(?P<hour>[0-2]\d)[-_.:h]?(?P<minute>[0-5]\d)(?![-_.:]?\d){_ZONE}"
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
SERIAL = re.compile(r"[0-9A-F]{16}|(?:S4[AU]|SM[AMU]|2M[AM])\d{5}")
_BEFORE_A_DATE = re.compile(
    r"(.*?)[-_ .]*(?:(?<![A-Za-z])S)?(?<!\d)(?:(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d|"
    r"\d{6}[-_]\d{6})"
)
_FIRST_WORD = re.compile(r"[^\W\d_][^\W_]*(?=[-_ ])")
# Song Meters add their channels and a GPS mark; people add what they did to the file.
_NO_PART_OF_PREFIX = re.compile(
    r"^(copy of|copy|edited|edit|trimmed|filtered)([-_ ]+|$)|_+(0\+1|(?<=__)[01])_*$", re.IGNORECASE
)


def time_in_name(path: Path) -> datetime | None:
    stem = path.stem
    if _HEX_SECONDS.fullmatch(stem):
        time = datetime.fromtimestamp(int(stem, 16), UTC)
        return time if time.year in _HEX_YEARS else None
    if _DAILY_FOLDER_FILE.fullmatch(f"{path.parent.name}/{stem}"):
        stem = f"{path.parent.name}_{stem}"
    return from_match(
        _DATE_AND_TIME.search(stem) or _SOUNDTRAP.match(stem) or _DATE_AND_MINUTE.search(stem)
    )


def position_in_name(path: Path) -> tuple[str, str] | None:
    """Latitude and longitude, as Frontier Labs recorders write them."""
    found = _POSITION.search(path.stem)
    return (found[1], found[2]) if found else None


def recorder_in_name(path: Path) -> str | None:
    """An AudioMoth's or a Song Meter's serial number."""
    found = SERIAL.match(stem := path.stem)
    return found[0] if found and stem[found.end() :].startswith("_") else None


def prefix_in_name(name: str, *, dated_only: bool = True) -> str:
    """What comes before the date; or else, unless `dated_only`, the first word."""
    if found := _BEFORE_A_DATE.match(name):
        return _NO_PART_OF_PREFIX.sub("", found[1])
    found = None if dated_only else _FIRST_WORD.match(name)
    return found[0] if found else ""
