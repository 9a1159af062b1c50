"""An audio file as a project knows it, and one clip of it."""

import os
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from birdcore.audio.clips import clip_bounds
from birdcore.files import folder_prefix


class State(StrEnum):
    OK = "ok"
    MISSING = "missing"  # still counts in results, but cannot be heard until it is relinked
    CHANGED = "changed"  # keeps its labels, but another recording now stands for the file
    COPY = "copy"  # its original counts, and has the labels


@dataclass(frozen=True, kw_only=True)
class NewRecording:
    """What a scan finds out about a file."""

    root: Path
    relative_path: str  # with forward slashes
    fingerprint: str
    size: int
    mtime_ns: int
    rate: int
    frames: int
    channels: int = 1
    start_time: datetime | None = None  # the recorder's clock; aware only if it gave its offset
    time_source: str | None = None
    recorder: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    sound_frames: int | None = None  # before a dead recorder's tail of zeros, if there is one
    # Seconds of sound in each clip of a triggered file. The database calls it `effort`.
    stored_seconds: np.ndarray | None = field(default=None, compare=False)
    site_id: int | None = None  # None for the site of the file's folder
    sound: str | None = None  # the fingerprint of a WAV of it; None until it has been decoded
    unset_clock: float | None = None  # what a clock that was never set said
    added_by: int = 0  # the step that can take it back, if any
    is_placed: bool = True  # False until a scan has worked out its site

    @cached_property
    def path(self) -> Path:
        return self.root / self.relative_path

    @property
    def path_text(self) -> str:
        """`str(path)`, in a tenth of the time."""
        return folder_prefix(self.root) + self.relative_path.replace("/", os.sep)

    @property
    def duration(self) -> float:
        return self.frames / self.rate


@dataclass(frozen=True, kw_only=True)
class Recording(NewRecording):
    id: int
    site_id: int
    first_clip: int
    clip_count: int
    state: State
    original_id: int | None = None  # of a copy; its own id if it is to count all the same

    @property
    def clip_ids(self) -> range:
        return range(self.first_clip, self.first_clip + self.clip_count)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Start and end of each clip, in samples."""
        return clip_bounds(self.frames, self.rate)

    def clip(self, clip_id: int) -> "Clip":
        start, end = self.bounds[self.clip_ids.index(int(clip_id))].tolist()
        return Clip(int(clip_id), self, start, end)

    def clips_between(self, start: float, end: float) -> range:
        """Ids of the clips that overlap a stretch in seconds; a point belongs to one clip."""
        first = int(self.bounds[:, 1].searchsorted(round(start * self.rate), "right"))
        stop = int(self.bounds[:, 0].searchsorted(round(end * self.rate), "left"))
        return self.clip_ids[first : max(stop, first + 1)]


@dataclass(frozen=True)
class Clip:
    id: int
    recording: Recording
    start: int  # samples
    end: int

    @property
    def path(self) -> Path:
        return self.recording.path

    @property
    def rate(self) -> int:
        return self.recording.rate

    @property
    def start_seconds(self) -> float:
        return self.start / self.rate

    @property
    def end_seconds(self) -> float:
        return self.end / self.rate


@dataclass(slots=True)
class Entry:
    """The few facts about a file that a scan compares with the disk."""

    id: int
    path: str
    relative_path: str
    state: State
    fingerprint: str
    size: int
    mtime_ns: int
    rate: int
    site_id: int
    frames: int
    sound: str | None
    is_read: bool  # False if an earlier version read it, which knew fewer kinds of time and fault

    def matches(self, status: os.stat_result) -> bool:
        return (self.size, self.mtime_ns) == (status.st_size, status.st_mtime_ns)


@dataclass(frozen=True)
class Equipment:
    rates: list[int]
    recorders: list[str]
