"""Any stretch of any recording, at its own rate."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from birdcore.audio.channels import are_apart, clearest
from birdcore.audio.clips import clip_bounds
from birdcore.audio.containers import open_source
from birdcore.audio.errors import UnreadableAudio, disk_errors
from birdcore.audio.lossy import LossyBlocks
from birdcore.audio.mono import read_mono
from birdcore.audio.source import SampleSource, check_limits
from birdcore.audio.triggered import TriggeredSource

__all__ = ["Audio", "UnreadableAudio", "open_audio"]

INVALID_SAMPLES = "Some samples are not numbers (NaN or infinite); they are taken as zero."

# Floats may be far over 1, as when integers were saved unscaled. Past this their power overflows.
_LARGEST_SAMPLE = 2.0**32
_SAMPLES_AT_ONCE = 1_000_000
DEAD_SECONDS = 5  # a shorter tail of zeros is padding
PARTLY_SILENT = (
    "Part of it is digital silence (all zeros): the recorder or its card failed. "
    "That part has no score, and is not listening effort."
)


class Audio:
    """An open recording. For one thread at a time; the file is never written to."""

    def __init__(self, path: Path, source: SampleSource) -> None:
        self.path = path
        self.source = source
        self.rate, self.frames, self.channels = source.rate, source.frames, source.channels
        self._decoder = LossyBlocks(source) if source.lossy else source

    @property
    def repairs(self) -> list[str]:
        """What was wrong with the file and has been worked around. Reading may add to it."""
        return self.source.repairs

    def read(
        self, start: int = 0, stop: int | None = None, *, exact_dtype: bool = False
    ) -> np.ndarray:
        """Frames `start` to `stop`, cut to the recording's length, as float32 in the ±1 scale.

        With `exact_dtype`, 16-bit mono stays int16, which saves a pass over it.
        """
        start = max(int(start), 0)
        stop = self.frames if stop is None else min(int(stop), self.frames)
        if start >= stop:
            return np.zeros(0, dtype=np.float32)
        if self.channels > 1:
            return read_mono(
                self._read, start, stop, rate=self.rate, frames=self.frames, channels=self.channels
            )
        samples = self._read(start, stop)[:, 0]
        if samples.dtype == np.int16 and not exact_dtype:
            return samples * np.float32(2**-15)
        return samples

    def read_apart(self, start: int, stop: int) -> np.ndarray:
        """As (channels, frames), where there are a few; else like `read` with `exact_dtype`."""
        if not are_apart(self.channels):
            return self.read(start, stop, exact_dtype=True)
        start, stop = max(int(start), 0), min(int(stop), self.frames)
        if start >= stop:
            return np.zeros((self.channels, 0), np.float32)
        return np.ascontiguousarray(self._read(start, stop).T)

    def clearest_channel(self, start: int, stop: int) -> int | None:
        """From 0. None where the mix will do."""
        if not are_apart(self.channels):
            return None
        return clearest(self.read_apart(start, stop).astype(np.float32), self.rate)

    def read_channel(self, start: int, stop: int, channel: int | None) -> np.ndarray:
        """Like `read`, of one channel; of the mix if it is None, or there is no such."""
        if channel is None or channel >= self.channels or not are_apart(self.channels):
            return self.read(start, stop)
        samples = self.read_apart(start, stop)[channel]
        return samples * np.float32(2**-15) if samples.dtype == np.int16 else samples

    def glimpse(self, start: int, frames: int, channel: int | None = None) -> np.ndarray:
        """A few frames as float32, of one channel or all, without decoding a whole block."""
        start = max(min(start, self.frames - frames), 0)
        with disk_errors():
            read = self.source.read(start, min(start + frames, self.frames))
        samples = np.nan_to_num(
            read * np.float32(2**-15 if read.dtype == np.int16 else 1), posinf=0, neginf=0
        )
        mono = (
            samples.mean(axis=1)
            if channel is None and self.channels > 1
            else samples[:, channel or 0]
        )
        return mono if len(mono) == frames else np.resize(mono, frames)

    def _read(self, start: int, stop: int) -> np.ndarray:
        with disk_errors():
            samples = self._decoder.read(start, stop)
        if samples.dtype == np.int16 or (
            samples.min() >= -_LARGEST_SAMPLE and samples.max() <= _LARGEST_SAMPLE
        ):
            return samples
        self.source.note_repair(INVALID_SAMPLES)
        return np.where(np.abs(samples) <= _LARGEST_SAMPLE, samples, np.float32(0))

    def require_sound(self) -> None:
        """Refuse a recording whose samples never change. Real sound shows in the first few."""
        if self.recorded_seconds() is not None:
            return  # a trigger that never fired is a quiet spell, not a fault
        start, step, level = 0, 2048, None
        while start < self.frames:
            stop = min(start + step, self.frames)
            with disk_errors():
                samples = self.source.read(start, stop)
            if samples.dtype != np.int16:
                samples = np.where(np.isfinite(samples), samples, 0)
            level = samples[0] if level is None else level
            if (samples != level).any():
                return
            start, step = stop, min(step * 8, _SAMPLES_AT_ONCE // self.channels)
        raise UnreadableAudio(
            "The recording is digital silence (all zeros): the microphone or the card failed."
        )

    def sound_frames(self) -> int:
        """Where the zeros begin that a dying recorder leaves; `frames` if there are none.

        The end of a lossy file is slow to reach, so its silent clips are found by scoring.
        """
        if self.source.lossy or isinstance(self.source, TriggeredSource):
            return self.frames
        stop, step = self.frames, 64
        with suppress(UnreadableAudio), disk_errors():
            while stop:
                start = max(stop - step, 0)
                if len(sounding := np.flatnonzero(self.source.read(start, stop).any(axis=1))):
                    stop = start + int(sounding[-1]) + 1
                    break
                stop, step = start, min(step * 16, _SAMPLES_AT_ONCE // self.channels)
        return stop if self.frames - stop >= DEAD_SECONDS * self.rate else self.frames

    def is_dead(self, samples: np.ndarray) -> bool:
        """Whether a stretch is all zeros because nothing was listening."""
        silent = not (samples[..., :64].any() or samples.any())
        return silent and not isinstance(self.source, TriggeredSource)

    def recorded_seconds(self) -> np.ndarray | None:
        """Stored sound per clip of a triggered recording; None if all of it was stored."""
        if not isinstance(self.source, TriggeredSource) or not self.source.has_gaps:
            return None
        recorded = self.source.recorded_before(clip_bounds(self.frames, self.rate))
        return ((recorded[:, 1] - recorded[:, 0]) / self.rate).astype(np.float32)

    def close(self) -> None:
        self.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_audio(path: str | PathLike[str], *, rate_hint: int | None = None) -> Audio:
    """Open a recording, or raise `UnreadableAudio` with the reason.

    `rate_hint` is used only where the file has no rate: `.npy`, or an unfinished header.
    """
    path = path if isinstance(path, Path) else Path(path)
    with disk_errors():
        source = open_source(path, rate_hint)
    try:
        check_limits(source)
    except UnreadableAudio:
        source.close()
        raise
    return Audio(path, source)
