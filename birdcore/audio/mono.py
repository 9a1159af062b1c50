"""The one way that several channels become one, where they are not taken apart.

The channels are averaged. But a channel that would cancel those before it is turned upside
down first, which is decided afresh every quarter of a second, counted from the file's start.
"""

from collections.abc import Callable

import numpy as np

_BLOCKS_A_SECOND = 4
_OPPOSED = -0.25  # correlation; unrelated noise stays well above it
_PAIRS_A_BLOCK = 512
_SAMPLES_AT_ONCE = 300_000  # larger arrays fall out of the CPU's cache

Read = Callable[[int, int], np.ndarray]


def read_mono(
    read: Read, start: int, stop: int, *, rate: int, frames: int, channels: int
) -> np.ndarray:
    """Frames `start` to `stop` as float32; `read` gives any stretch as (frames, channels)."""
    block = rate // _BLOCKS_A_SECOND
    step = block * max(_SAMPLES_AT_ONCE // (block * channels), 4)
    mono = np.empty(stop - start, dtype=np.float32)
    for begin in range(start - start % block, stop, step):
        low, high = max(begin, start), min(begin + step, stop)
        # The block before is needed too, to fade from its signs.
        first, last = max(begin - block, 0), high + -high % block
        samples = read(first, min(last, frames))
        if last > frames:
            samples = np.pad(samples, ((0, last - frames), (0, 0)))
        mixed = _mix(samples.reshape(-1, block, channels))
        mono[low - start : high - start] = mixed.ravel()[low - first : high - first]
    return mono


def _mix(blocks: np.ndarray) -> np.ndarray:
    _, length, channels = blocks.shape
    fade = np.linspace(1, 0, length // 25, dtype=np.float32)  # a sudden turn would click
    scale = (2**-15 if blocks.dtype == np.int16 else 1) / channels
    blocks = blocks.astype(np.float32, copy=False)
    mixed = blocks[:, :, 0]
    for channel, signs in enumerate(_signs(blocks), start=1):
        samples = blocks[:, :, channel]
        if (signs > 0).all():
            mixed = mixed + samples
            continue
        mixed = mixed + samples * signs[:, None]
        turns = signs[:-1] - signs[1:]
        mixed[1:, : len(fade)] += samples[1:, : len(fade)] * (turns[:, None] * fade)
    mixed *= scale
    return mixed


def _signs(blocks: np.ndarray) -> list[np.ndarray]:
    """For each channel after the first, +1 or -1 a block."""
    step = max(blocks.shape[1] // _PAIRS_A_BLOCK, 1) | 1
    # Differences of neighbours, so that birds decide rather than wind or a DC offset.
    slopes = [
        np.subtract(channel[:, 1::step], channel[:, :-1:step], dtype=np.float64)
        for channel in blocks.transpose(2, 0, 1)
    ]
    total, signs = slopes[0], []
    for slope in slopes[1:]:
        scale = np.sqrt((total * total).sum(axis=1) * (slope * slope).sum(axis=1))
        sign = np.where((total * slope).sum(axis=1) < _OPPOSED * scale, -1, 1).astype(np.float32)
        total = total + slope * sign[:, None]
        signs.append(sign)
    return signs
