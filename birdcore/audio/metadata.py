"""When, where and by what a recording was made. What a file does not say stays unknown."""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from birdcore.audio import names
from birdcore.audio.timestamps import ZONE, from_match, parse_timestamp

UNSET_CLOCK = "recorder's clock was not set"

_AUDIOMOTH_TIME = re.compile(
    r"Recorded at (?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?:\.(?P<fraction>\d+))? "
    rf"(?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{{4}})(?: \((?P<utc>UTC){ZONE}?\))?"
)
_AUDIOMOTH_SERIAL = re.compile(r"AudioMoth [0-9A-F]{16}")
_WAMD_MODEL, _WAMD_SERIAL, _WAMD_TIME, _WAMD_GPS = 1, 2, 5, 6
_LONGEST_RECORDER_NAME = 100


@dataclass(frozen=True)
class Metadata:
    start: datetime | None = None  # naive when the zone is unknown
    time_source: str = ""  # GUANO, AudioMoth, wamd, bext, file name, or UNSET_CLOCK
    recorder: str = ""
    position: tuple[float, float] | None = None  # latitude, longitude


def read_metadata(path: Path, tags: Mapping[bytes, bytes]) -> Metadata:
    """Each fact from the most trustworthy place that has it; `tags` are `Audio.source.tags`."""
    readers = {b"guan": _guano, b"ICMT": _audiomoth, b"wamd": _wamd, b"bext": _bext}
    told = [reader(tags) for name, reader in readers.items() if tags.get(name)]
    told.append(_file_name(path))
    start, time_source = _best_time(told)
    return Metadata(
        start,
        time_source,
        next((each.recorder for each in told if each.recorder), "")[:_LONGEST_RECORDER_NAME],
        next((each.position for each in told if each.position), None),
    )


def _best_time(told: list[Metadata]) -> tuple[datetime | None, str]:
    times = [(each.start, each.time_source) for each in told if each.start]
    # A clock that lost power starts again from 1970, 1980 or 2000.
    real = [(time, source) for time, source in times if time.year > 1980 and time.year != 2000]
    if not real:
        return None, UNSET_CLOCK if times else ""
    best = real[0][0]
    for time, source in real:
        if best.tzinfo is None and time.tzinfo and time.replace(tzinfo=None) == best:
            return time, source
    return real[0]


def _text(raw: bytes) -> str:
    return raw.decode("utf-8", "replace").replace("\0", " ").strip()


def _words(*words: str | None) -> str:
    return " ".join(" ".join(filter(None, words)).split())


def _position(latitude: str = "", longitude: str = "", *_: str) -> tuple[float, float] | None:
    try:
        north, east = float(latitude), float(longitude)
    except ValueError:
        return None
    # 0, 0 is what a receiver without a fix reports.
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


def _guano(tags: Mapping[bytes, bytes]) -> Metadata:
    lines = (line.partition(":") for line in _text(tags.get(b"guan", b"")).splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    return Metadata(
        parse_timestamp(fields.get("Timestamp", "")),
        "GUANO",
        _words(fields.get("Model") or fields.get("Make"), fields.get("Serial")),
        _position(*fields.get("Loc Position", "").replace(",", " ").split()),
    )


def _audiomoth(tags: Mapping[bytes, bytes]) -> Metadata:
    comment = _text(tags.get(b"ICMT", b""))
    serial = _AUDIOMOTH_SERIAL.search(f"{_text(tags.get(b'IART', b''))} {comment}")
    start = from_match(_AUDIOMOTH_TIME.search(comment))
    return Metadata(start, "AudioMoth", serial[0] if serial else "")


def _wamd(tags: Mapping[bytes, bytes]) -> Metadata:
    chunk, fields, position = tags.get(b"wamd", b""), {}, 0
    while position + 6 <= len(chunk):
        key, size = struct.unpack_from("<HI", chunk, position)
        fields[key] = _text(chunk[position + 6 : position + 6 + size])
        position += 6 + size
    gps = fields.get(_WAMD_GPS, "").replace(" ", "").partition(",")[2]
    signed = re.sub(r"(?:^|(?<=,))-?([\d.]+),[SW]\b", r"-\1", re.sub(r",[NE]\b", "", gps))
    return Metadata(
        parse_timestamp(fields.get(_WAMD_TIME, "")),
        "wamd",
        _words(fields.get(_WAMD_MODEL), fields.get(_WAMD_SERIAL)),
        _position(*signed.split(",")),
    )


def _bext(tags: Mapping[bytes, bytes]) -> Metadata:
    chunk = tags.get(b"bext", b"")
    return Metadata(parse_timestamp(_text(chunk[320:338])), "bext", _words(_text(chunk[256:288])))


def _file_name(path: Path) -> Metadata:
    return Metadata(
        names.time_in_name(path),
        "file name",
        names.recorder_in_name(path) or "",
        _position(*names.position_in_name(path) or ()),
    )
