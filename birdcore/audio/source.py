"""What every container's decoder provides, and the limits on what is accepted."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from birdcore.audio.errors import UnreadableAudio

LOWEST_RATE = 2_000
HIGHEST_RATE = 768_000
MOST_CHANNELS = 256
MOST_SAMPLES_A_SECOND = 64 * 192_000
LONGEST_DAYS = 14

RECOVERED = "The header was unfinished or wrong; the audio was recovered."
CUT_SHORT = "The file is cut short; the audio that is there is used."


class SampleSource(ABC):
    """The samples of one open file, with its channels apart."""

    rate: int
    frames: int
    channels: int
    # A lossy decoder's output depends on where it started; see `LossyBlocks`.
    lossy = False
    width = 0  # bytes a sample, if they are exact integers that a plain WAV could hold
    expansion = 1  # how many times slower than life the file plays

    def __init__(self) -> None:
        self.repairs: list[str] = []
        self.tags: Mapping[bytes, bytes] = {}  # metadata by WAV chunk name
        self.payload: tuple[int, int] | None = None  # byte range of the samples, where known

    @abstractmethod
    def read(self, start: int, stop: int) -> np.ndarray:
        """(frames, channels) as int16, or as float32 in the ±1 scale."""

    @abstractmethod
    def close(self) -> None: ...

    @property
    def stored(self) -> "SampleSource":
        """The samples as the file has them."""
        return self

    def expand_time(self, expansion: int) -> None:
        self.rate, self.expansion = self.rate // self.expansion * expansion, expansion

    def note_repair(self, repair: str) -> None:
        if repair not in self.repairs:
            self.repairs.append(repair)


def check_limits(source: SampleSource) -> None:
    if not LOWEST_RATE <= source.rate <= HIGHEST_RATE:
        raise UnreadableAudio(
            f"The sample rate of {source.rate:,} Hz is outside {LOWEST_RATE:,} to "
            f"{HIGHEST_RATE:,} Hz."
        )
    if source.channels > MOST_CHANNELS or source.channels * source.rate > MOST_SAMPLES_A_SECOND:
        raise UnreadableAudio(
            f"{source.channels} channels at {source.rate:,} Hz are too many. "
            "Save fewer channels in each file."
        )
    if source.frames <= 0:
        raise UnreadableAudio("The file has a header but no audio.")
    check_length(source.frames, source.rate)


def check_length(frames: int, rate: int) -> None:
    if frames > LONGEST_DAYS * 86_400 * rate:
        raise UnreadableAudio(f"The file says that it is over {LONGEST_DAYS} days long.")


def as_samples(stored: np.ndarray) -> np.ndarray:
    """Any PCM array as a `SampleSource` returns it."""
    if stored.dtype == np.int16:
        return stored
    if stored.dtype.kind == "f":
        with np.errstate(over="ignore", invalid="ignore"):
            return stored.astype(np.float32, copy=False)
    samples = np.multiply(stored, 2.0 ** (1 - 8 * stored.itemsize), dtype=np.float32)
    return samples - 1 if stored.dtype.kind == "u" else samples
