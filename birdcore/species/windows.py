"""How a recording divides into a species model's windows, and which clip each belongs to."""

import numpy as np
from numpy.typing import ArrayLike

from birdcore.audio.clips import CLIP_SECONDS

# A part is the unit of work and of storage: five minutes, where windows and clips end together.
CLIPS_A_PART = 30


def window_count(frames: int, rate: int, seconds: int) -> int:
    """A last window needs a second of sound, unless it is the only one."""
    return max((frames + (seconds - 1) * rate) // (seconds * rate), 1)


def part_count(clips: int) -> int:
    return -(-clips // CLIPS_A_PART)


def first_window(clip: ArrayLike, seconds: int) -> np.ndarray:
    """Of the clip at this place in its recording. A window belongs to the clip with its middle."""
    return -((seconds - 2 * CLIP_SECONDS * np.asarray(clip, np.int64)) // (2 * seconds))


def clip_of_window(window: np.ndarray, clip_count: ArrayLike, seconds: int) -> np.ndarray:
    return np.minimum((2 * window + 1) * seconds // (2 * CLIP_SECONDS), np.asarray(clip_count) - 1)


def windows_between(
    first_clip: int, stop_clip: int, clips: int, windows: int, seconds: int
) -> range:
    """The windows of some of a recording's clips. It has `clips` and `windows` in all."""
    stop = windows if stop_clip >= clips else int(first_window(stop_clip, seconds))
    return range(int(first_window(first_clip, seconds)), stop)
