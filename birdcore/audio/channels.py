"""Which of a few channels is worth hearing, where mixing them would drown it."""

import numpy as np

_MOST_APART = 8  # an array with more microphones is mixed
_FRAMES_A_SECOND = 50
_UNEQUAL = 2.0  # in the power of their steady noise


def are_apart(channels: int) -> bool:
    """Whether a recording with so many is scored, and can be heard, a channel at a time."""
    return 1 < channels <= _MOST_APART


def clearest(channels: np.ndarray, rate: int) -> int | None:
    """The row with most sound above its own noise; None if their noise is alike enough to mix."""
    length = max(rate // _FRAMES_A_SECOND, 2)
    count = channels.shape[1] // length
    if count < 2:
        return None
    # Differences of neighbours, so that birds decide rather than wind or a DC offset.
    slopes = np.diff(channels[:, : count * length].reshape(len(channels), count, length))
    power = np.einsum("cfs,cfs->cf", slopes, slopes, dtype=np.float64)
    noise = np.median(power, axis=1)
    if noise.max() <= _UNEQUAL * noise.min():
        return None
    return int((power.max(axis=1) / (noise + 1e-6 * noise.max())).argmax())
