"""When, where and by what a recording was made. What a file does not say stays unknown."""

import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from birdcore.audio import names
from birdcore.audio.timestamps import ZONE, from_match, parse_timestamp

FILE_NAME = "file name"
UNSET_CLOCK = "recorder's clock was not set"

_AUDIOMOTH_TIME = re.compile(
    r"Recorded at (?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?:\.(?P<fraction>\d+))? "
    rf"(?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{{4}})(?: \((?P<utc>UTC){ZONE}?\))?"
)
_AUDIOMOTH_SERIAL = re.compile(r"AudioMoth [0-9A-F]{16}")
_WAMD_MODEL, _WAMD_SERIAL, _WAMD_TIME, _WAMD_GPS, _WAMD_EXPANSION = 1, 2, 5, 6, 15
_MOST_EXPANSION = 100
_AGREEING_SECONDS = 120
_LONGEST_RECORDER_NAME = 100


@dataclass(frozen=True)
class Metadata:
    start: datetime | None = None  # naive when the zone is unknown
    time_source: str = ""  # GUANO, AudioMoth, wamd, bext, file name, or UNSET_CLOCK
    recorder: str = ""
    position: tuple[float, float] | None = None  # latitude, longitude
    unset_start: datetime | None = None  # what a clock that was never set said
    doubt: str = ""  # how the name and the header disagree


def read_metadata(path: Path, tags: Mapping[bytes, bytes]) -> Metadata:
    """Each fact from the most trustworthy place that has it; `tags` are `Audio.source.tags`."""
    readers = {b"guan": _guano, b"ICMT": _audiomoth, b"wamd": _wamd, b"bext": _bext}
    told = [reader(tags) for name, reader in readers.items() if tags.get(name)]
    told.append(_file_name(path))
    times = [(each.start, each.time_source) for each in told if each.start]
    real = [(time, source) for time, source in times if was_set(time)]
    start, time_source, doubt = _best_time(real) if real else (None, UNSET_CLOCK * bool(times), "")
    return Metadata(
        start,
        time_source,
        next((each.recorder for each in told if each.recorder), "")[:_LONGEST_RECORDER_NAME],
        next((each.position for each in told if each.position), None),
        times[0][0] if times and not real else None,
        doubt,
    )


def was_set(time: datetime) -> bool:
    """A clock that lost power starts again from 1970, 1980 or 2000."""
    return time.year > 1980 and time.year != 2000


def time_expansion(tags: Mapping[bytes, bytes], rate: int) -> int:
    """How many times slower than life a file plays whose header gives this rate."""
    if b"guan" not in tags and b"wamd" not in tags:
        return 1
    fields = _guano_fields(tags)
    stated = re.fullmatch(r"([0-9]{1,3})(\.0*)?", fields.get("TE", ""))
    in_wamd = int.from_bytes(_wamd_fields(tags).get(_WAMD_EXPANSION, b"")[:2], "little")
    factor = int(stated[1]) if stated else in_wamd
    # GUANO's rate is the true one, so a header that has it too has been put right.
    return factor if 1 < factor <= _MOST_EXPANSION and fields.get("Samplerate") != str(rate) else 1


def _best_time(times: list[tuple[datetime, str]]) -> tuple[datetime, str, str]:
    """With its source, and any doubt. Editors put the time of saving into `bext`."""
    (best, source), (named, last) = times[0], times[-1]
    if last == FILE_NAME and not _agree(best, named):
        both = (
            f"The name says {named:%Y-%m-%d %H:%M:%S}, but {source} says {best:%Y-%m-%d %H:%M:%S}."
        )
        if source == "bext":
            return named, last, f"{both} The name's time is used, as editors rewrite bext."
        return best, source, f"{both} That is used, as the recorder wrote it."
    for time, other in times:
        if best.tzinfo is None and time.tzinfo and time.replace(tzinfo=None) == best:
            return time, other, ""
    return best, source, ""


def _agree(stated: datetime, named: datetime) -> bool:
    """A name may be on the header's clock, or in UTC."""
    if stated.tzinfo and named.tzinfo:
        return abs((stated - named).total_seconds()) <= _AGREEING_SECONDS
    gap = stated.replace(tzinfo=None) - named.replace(tzinfo=None)
    offsets = (timedelta(0), stated.utcoffset() or timedelta(0))
    return any(abs((gap - offset).total_seconds()) <= _AGREEING_SECONDS for offset in offsets)


def _guano_fields(tags: Mapping[bytes, bytes]) -> dict[str, str]:
    lines = (line.partition(":") for line in _text(tags.get(b"guan", b"")).splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def _wamd_fields(tags: Mapping[bytes, bytes]) -> dict[int, bytes]:
    chunk, fields, position = tags.get(b"wamd", b""), {}, 0
    while position + 6 <= len(chunk):
        key, size = struct.unpack_from("<HI", chunk, position)
        fields[key] = chunk[position + 6 : position + 6 + size]
        position += 6 + size
    return fields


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
    fields = _guano_fields(tags)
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
    fields = {key: _text(value) for key, value in _wamd_fields(tags).items()}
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
        FILE_NAME,
        names.recorder_in_name(path) or "",
        _position(*names.position_in_name(path) or ()),
    )
