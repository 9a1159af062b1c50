"""A deployment table: where each site is and, if it says, which recorder stood there when."""

import re
import unicodedata
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from dateutil import parser

from birdcore.errors import BirdcoreError
from birdcore.formats.records import LabelFile, Unused
from birdcore.formats.source import Choices, LabelSource, UnreadableLabels
from birdcore.formats.table import BadRow, Row, Table
from birdcore.project.zones import zone_name

_SITE = (
    *("site", "site name", "site id", "site code", "location", "location name", "station"),
    *("station id", "plot", "point", "locality", "location id", "name"),
)
_LATITUDE = re.compile(r"(decimal|gps)?lat(itude)?(wgs84|dd|dms|deg|degrees|decimal|n)*")
_LONGITUDE = re.compile(
    r"(decimal|gps)?(lon|lng|long|longitude)(wgs84|dd|dms|deg|degrees|decimal|e)*"
)
_ZONE = ("zone", "time zone", "tz", "utc offset")
_RECORDER = ("recorder", "recorder id", "serial", "serial number", "device", "device id", "unit")
_START = ("start", "start date", "deployed", "date deployed", "deployment start", "from")
_END = ("end", "end date", "retrieved", "date retrieved", "collected", "deployment end", "until")
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_DEGREES = re.compile(
    rf"([NSEW+-]?)\s*{_NUMBER}(?:\s*[°:do\s]\s*(?:{_NUMBER}"
    rf"(?:\s*['’:m\s]\s*(?:{_NUMBER}\s*(?:\"|”|''|’’|(?<=\d)(?-i:s)(?=\s*[NSEW]|$))?)?)?)?)?"
    r"\s*([NSEW]?)",
    re.IGNORECASE,
)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")


class Deployment(NamedTuple):
    row: int
    site: str
    position: tuple[float, float] | None
    zone: str | None
    recorder: str
    start: datetime | None
    end: datetime | None  # excluded


def parse_degrees(text: str, name: str) -> float | None:
    """A `latitude` or `longitude`, as 52.146, 52°8'45.6"N or N 52 8.76. None for no text."""
    plain = unicodedata.normalize("NFKC", text.translate(str.maketrans("−–′″º˚", "--'\"°°")))
    if not (plain := plain.strip()):
        return None
    largest, sides = (90, "NS") if name == "latitude" else (180, "EW")
    if found := _DEGREES.fullmatch(plain):
        before, *numbers, after = found.groups()
        whole, *parts = (float(one.replace(",", ".")) for one in numbers if one)
        degrees = whole + sum(part / 60**place for place, part in enumerate(parts, 1))
        signs = set((before + after).upper())
        fits = degrees <= largest and all(part < 60 for part in parts)
        if fits and signs <= {*sides, "+", "-"} and signs != {"-", sides[0]} and signs != {*sides}:
            return round(-degrees if signs & {"-", sides[1]} else degrees, 8)
    raise BirdcoreError(
        f"“{text[:40]}” is not a {name}. Write degrees from -{largest} to {largest}, such as "
        f"52.146 or 52°8'45.6\"{sides[0]}."
    )


def parse_moment(text: str, *, day_first: bool | None = None) -> datetime:
    """A date, with or without a time. `day_first` settles one such as 03/04/2024."""
    text = text.strip()
    if found := _DAY_AND_MONTH.match(text):
        first, second = int(found[1]), int(found[2])
        if day_first is None and first != second and max(first, second) <= 12:
            raise BirdcoreError(f"“{text[:40]}” can be read in two ways. Write it as 2024-05-31.")
    try:
        times = {
            parser.parse(text[:60], dayfirst=bool(found and day_first), default=datetime(*day))
            for day in ((2000, 1, 1), (2004, 3, 3))
        }
    except (ValueError, OverflowError):
        times = set()
    if len(times) != 1:  # a part that is left out would take the default's value
        raise BirdcoreError(f"“{text[:40]}” is not a date. Write it as 2024-05-31 06:15.")
    return times.pop()


def read_deployments(path: Path) -> tuple[list[Deployment], list[Unused]]:
    """And the rows that could not be used."""
    tables = LabelSource(path, Choices()).tables(_is_deployments)
    if not tables:
        raise UnreadableLabels(path, "it needs columns called site, latitude and longitude.")
    found, notes = list[Deployment](), LabelFile(path, "Deployments")
    for table in tables:
        table.read(notes, _RowReader(table, found))
    return found, notes.unused


def _matching(table: Table, name: re.Pattern[str]) -> int | None:
    return next((at for at, key in enumerate(table.keys) if name.fullmatch(key)), None)


def _is_deployments(table: Table) -> bool:
    placed = None not in (_matching(table, _LATITUDE), _matching(table, _LONGITUDE))
    return table.column(*_SITE) is not None and (placed or table.column(*_RECORDER) is not None)


def _day_first(texts: Collection[str]) -> bool | None:
    pairs = [found.groups() for found in map(_DAY_AND_MONTH.match, texts) if found]
    first, second = (any(int(pair[n]) > 12 for pair in pairs) for n in (0, 1))
    return None if first == second else first


class _RowReader:
    def __init__(self, table: Table, found: list[Deployment]) -> None:
        self._found = found
        self._site, self._zone, self._recorder, self._start, self._end = (
            table.column(*names) for names in (_SITE, _ZONE, _RECORDER, _START, _END)
        )
        self._north, self._east = _matching(table, _LATITUDE), _matching(table, _LONGITUDE)
        self._day_first = _day_first(table.sample(self._start) | table.sample(self._end))

    def __call__(self, row: Row) -> None:
        try:
            self._found.append(self._read(row))
        except BirdcoreError as error:
            raise BadRow(str(error).rstrip(".")) from error

    def _read(self, row: Row) -> Deployment:
        if not (site := " ".join(row.text(self._site).split())):
            raise BadRow("it names no site")
        north = parse_degrees(row.text(self._north), "latitude")
        east = parse_degrees(row.text(self._east), "longitude")
        if (north is None) != (east is None):
            raise BadRow("it has only one of latitude and longitude")
        recorder, zone = row.text(self._recorder), row.text(self._zone)
        start, end = (
            parse_moment(text, day_first=self._day_first) if recorder and text else None
            for text in (row.text(self._start), row.text(self._end))
        )
        if end and end.time() == datetime.min.time():
            end += timedelta(days=1)
        position = None if north is None or east is None else (north, east)
        return Deployment(
            row.number, site, position, zone_name(zone) if zone else None, recorder, start, end
        )
