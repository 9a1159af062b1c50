"""The sample rate of an AudioMoth file whose header was never filled in."""

import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from birdcore.audio.errors import UnknownRate, UnreadableAudio
from birdcore.audio.names import time_in_name
from birdcore.audio.riff import read_layout

_NEIGHBOURS = 4  # on either side
_CONFIGURED_RATE = re.compile(rb"Sample rate \(Hz\)\s*:\s*(\d{4,6})\b")


def recover_rate(path: Path) -> int:
    """The rate that the recorder's neighbouring files agree on, else the one in CONFIG.TXT."""
    folder = path.parent
    names = _wav_names(folder, folder.stat().st_mtime_ns)
    place = bisect_left(names, path.name)
    nearby = names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
    rates = {_recorder_rate(folder / name) for name in nearby} - {0}
    if len(rates) == 1:
        return rates.pop()
    for config in (folder / "CONFIG.TXT", folder.parent / "CONFIG.TXT"):  # daily folders
        with suppress(OSError), config.open("rb") as file:
            if found := _CONFIGURED_RATE.search(file.read(8192)):
                return int(found[1])
    raise UnknownRate


@lru_cache(maxsize=4)
def _wav_names(folder: Path, modified: int) -> list[str]:
    names = (path.name for path in folder.iterdir())
    return sorted(name for name in names if name.lower().endswith(".wav") and name[0] != ".")


def _recorder_rate(path: Path) -> int:
    """0 unless `path` came from a recorder: other sounds in the folder prove nothing."""
    with suppress(OSError, UnreadableAudio):
        if path.is_file():
            with path.open("rb") as file:
                layout = read_layout(file, path.stat().st_size)
            if b"AudioMoth" in layout.tags.get(b"ICMT", b"") or time_in_name(path):
                return layout.format.rate
    return 0
