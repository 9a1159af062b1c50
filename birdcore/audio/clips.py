"""How a recording divides into clips."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

CLIP_SECONDS = 10


def clip_counts(frames: ArrayLike, rate: ArrayLike) -> NDArray[np.int64]:
    """Clips per recording: a remainder under 5 s joins the clip before it."""
    frames = np.asarray(frames, dtype=np.int64)
    length = np.asarray(rate, dtype=np.int64) * CLIP_SECONDS
    return np.maximum((frames + length // 2) // length, frames > 0)


def clip_bounds(frames: int, rate: int) -> NDArray[np.int64]:
    """One row of (start, end) sample offsets for each clip, the end exclusive."""
    count = int(clip_counts(frames, rate))
    bounds = (np.arange(count, dtype=np.int64)[:, None] + (0, 1)) * (rate * CLIP_SECONDS)
    bounds[-1:, 1] = frames
    return bounds
