"""Writing Raven selection tables."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from birdcore.formats.csv_writer import defuse
from birdcore.formats.records import Region

_CORE = (
    "Selection",
    "View",
    "Channel",
    "Begin Time (s)",
    "End Time (s)",
    "Low Freq (Hz)",
    "High Freq (Hz)",
)
_EXPORTED = (*_CORE, "Begin Path", "File Offset (s)", "Annotation", "Score", "Source", "Target")


class SoundFile(NamedTuple):
    path: Path
    seconds: float
    rate: int
    regions: Iterable[Region]


def write(stream: TextIO, sounds: Iterable[SoundFile], target: str) -> None:
    """One table for a sequence of files, whose Begin and End Time run along the sequence."""
    stream.write("\t".join(_EXPORTED) + "\n")
    for number, cells in enumerate(_rows(sounds, one_line(defuse(target))), 1):
        stream.write(f"{number}\tSpectrogram 1\t1\t{cells}\n")


def _rows(sounds: Iterable[SoundFile], target: str) -> Iterator[str]:
    elapsed = 0.0
    for sound in sounds:
        path, nyquist = one_line(str(sound.path)), sound.rate / 2
        for region in sound.regions:
            low, high = region.band or (0, nyquist)
            score = "" if region.probability is None else f"{region.probability:.4f}"
            yield (
                f"{elapsed + region.start:.6f}\t{elapsed + region.end:.6f}\t"
                f"{min(low, nyquist):.1f}\t{min(high, nyquist):.1f}\t{path}\t{region.start:.6f}\t"
                f"{one_line(defuse(region.text))}\t{score}\t{region.source}\t{target}"
            )
        elapsed += sound.seconds


def one_line(text: str) -> str:
    """Neither Raven nor Audacity has a way to quote a tab or a line break."""
    return " ".join(text.replace("\t", " ").splitlines())
