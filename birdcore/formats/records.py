"""What label files hold, whatever their format. Times are seconds within the audio file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple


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


class Annotation(NamedTuple):
    """A region that a person marked. Without a band it covers all frequencies."""

    row: int
    audio: AudioName
    span: tuple[float, float]
    text: str
    band: tuple[float, float] | None = None
    ends_in: AudioName | None = None  # the next file, if the region runs on into it


class Guess(NamedTuple):
    """A region that a program marked. It never becomes a label."""

    row: int
    audio: AudioName
    span: tuple[float, float]
    text: str
    band: tuple[float, float] | None = None
    confidence: float | None = None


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
    guesses: list[Guess] = field(default_factory=list)
    unused: list[Unused] = field(default_factory=list)
    # Recordings that a person annotated in this file, even if they marked nothing.
    annotated: set[AudioName] = field(default_factory=set)
    label_column: str = ""
    label_choices: list[str] = field(default_factory=list)

    def entries(self) -> Iterator[StatedLabel | Annotation | Guess]:
        return chain(self.verdicts, self.annotations, self.guesses)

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
