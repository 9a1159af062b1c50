"""What label files hold, whatever their format. Times are seconds within the audio file."""

import math
import struct
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np


class AudioName(NamedTuple):
    """How a label file refers to a recording: a path on some machine, a file name or an id."""

    path: str
    fingerprint: str = ""


class StatedLabel(NamedTuple):
    """A person's label for a stretch of a recording, or for all of it when `span` is None."""

    row: int
    audio: AudioName
    span: tuple[float, float] | None
    text: str
    target: str = ""
    annotator: str = ""
    time: float | None = None  # Unix seconds
    queue: str = ""
    opinion: bool = False  # on record, but not the clip's label
    accepted: bool = False  # a model's verdict, agreed to in bulk
    name: str = ""  # of the sound that it is a verdict on
    band: tuple[float, float] | None = None
    note: str = ""


class Annotation(NamedTuple):
    """A region that a person marked. Without a band it covers all frequencies."""

    row: int
    audio: AudioName
    span: tuple[float, float]
    text: str
    band: tuple[float, float] | None = None
    ends_in: AudioName | None = None  # the next file, if the region runs on into it
    annotator: str = ""
    note: str = ""
    is_claim: bool = True  # a colleague's box comes with their labels, and adds none


class Remark(NamedTuple):
    """A colleague's tag or note on a clip."""

    row: int
    audio: AudioName
    span: tuple[float, float]
    text: str
    is_tag: bool
    annotator: str


class Guess(NamedTuple):
    """A region that a program marked. It never becomes a label."""

    row: int
    audio: AudioName
    span: tuple[float, float]
    text: str
    band: tuple[float, float] | None = None
    confidence: float | None = None


GUESS = np.dtype(
    [
        ("row", "i4"),
        ("audio", "i4"),
        ("text", "i4"),
        ("start", "f8"),
        ("end", "f8"),
        ("low", "f8"),
        ("high", "f8"),
        ("score", "f8"),
    ]
)
_PACK = struct.Struct("=iiiddddd").pack
_NO_BAND = (math.nan, math.nan)


class Guesses(Sequence[Guess]):
    """Kept packed, as a season has millions."""

    def __init__(self) -> None:
        self.audio: list[AudioName] = []
        self.texts: list[str] = []
        self._numbers: dict[AudioName | str, int] = {}
        self._packed = bytearray()

    def add(
        self,
        row: int,
        audio: AudioName,
        span: tuple[float, float],
        text: str,
        band: tuple[float, float] | None = None,
        score: float | None = None,
    ) -> None:
        numbers = self._numbers
        if audio not in numbers:
            numbers[audio] = len(self.audio)
            self.audio.append(audio)
        if text not in numbers:
            numbers[text] = len(self.texts)
            self.texts.append(text)
        score = math.nan if score is None else score
        self._packed += _PACK(row, numbers[audio], numbers[text], *span, *(band or _NO_BAND), score)

    def table(self) -> np.ndarray:
        """Of `GUESS`, with NaN for what is not given. Nothing can be added while it is in use."""
        return np.frombuffer(self._packed, GUESS)

    def __len__(self) -> int:
        return len(self._packed) // GUESS.itemsize

    def __getitem__(self, place: int) -> Guess:  # type: ignore[override]
        row, audio, text, start, end, low, high, score = self.table()[place].item()
        band, score = None if math.isnan(low) else (low, high), None if math.isnan(score) else score
        return Guess(row, self.audio[audio], (start, end), self.texts[text], band, score)


class MadeBy(StrEnum):
    PERSON = "person"
    PROGRAM = "program"


class Column(NamedTuple):
    name: str
    role: str  # a `Role`, or empty if it has none
    example: str


class Unused(NamedTuple):
    """A row that could not be used, or a whole file when `row` is 0."""

    file: Path
    row: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}{f', row {self.row}' if self.row else ''}: {self.reason}"


@dataclass
class LabelFile:
    path: Path
    format: str
    verdicts: list[StatedLabel] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    guesses: Guesses = field(default_factory=Guesses)
    remarks: list[Remark] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    # Recordings that a person annotated in this file, even if they marked nothing.
    annotated: set[AudioName] = field(default_factory=set)
    doubtful: set[AudioName] = field(default_factory=set)  # one of its rows could not be placed
    columns: list[Column] = field(default_factory=list)
    headers: list[str] = field(default_factory=list)  # see `Table.header_key`

    def rows_by_audio(self) -> Counter[AudioName]:
        rows = Counter(
            one.audio for kind in (self.verdicts, self.annotations, self.remarks) for one in kind
        )
        counts = np.bincount(self.guesses.table()["audio"]).tolist()
        rows.update(dict(zip(self.guesses.audio, counts, strict=True)))
        return rows

    def skip(self, row: int, reason: str) -> None:
        self.unused.append(Unused(self.path, row, reason))


class Region(NamedTuple):
    """One line of a Raven or Audacity export."""

    start: float
    end: float
    text: str
    source: str  # "box", "person", "accepted" or "model"
    band: tuple[float, float] | None = None
    probability: float | None = None
