"""What made-up sounds are built from."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

MAX_SECONDS = 3.5


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def smooth_noise(rng: Generator, length: int, knots: int) -> np.ndarray:
    """A random line through `knots` standard normal points."""
    return np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.normal(size=knots))


def harmonics(
    rng: Generator, rate: int, pitch: np.ndarray, gain: Callable[[np.ndarray, int], np.ndarray]
) -> np.ndarray:
    """Harmonics along a pitch contour in Hz; `gain(hz, number)` weighs each."""
    phase = (2 * np.pi * np.cumsum(pitch) / rate).astype(np.float32)
    pitch = pitch.astype(np.float32)
    sound = np.zeros(len(pitch), np.float32)
    for number in range(1, min(30, int(min(rate / 2, 11_000) / pitch.min())) + 1):
        weight = gain(pitch * number, number) * (pitch * number < rate / 2)
        if weight.max() > 1e-3:
            sound += weight * np.sin(number * phase + rng.uniform(0, 6.3))
    return sound


def finished(sound: np.ndarray, rate: int) -> np.ndarray:
    sound = sound[: int(MAX_SECONDS * rate)]
    return (sound / (np.abs(sound).max() + 1e-9)).astype(np.float32)
