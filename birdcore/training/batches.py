"""Endless streams of training batches from labelled clips."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import relative_log
from birdcore.features.model_input import SILENCE, windows_of, with_foreground
from birdcore.training.examples import Examples
from birdcore.training.scenes.synthesis import log_uniform, smooth_noise

Batch = tuple[np.ndarray, np.ndarray]

# The share of clips that are only shifted in time: a site's own sound is worth learning too.
_TRUE_TO_LIFE = 0.5


def _shuffled(rows: np.ndarray, rng: Generator) -> Iterator[int]:
    while True:
        yield from rng.permutation(rows)


def plain_batches(
    examples: Examples, rows: np.ndarray, size: int, frames: int, rng: Generator
) -> Iterator[Batch]:
    """The clips as they are, in shuffled epochs: how the reference networks were trained."""
    order = _shuffled(rows, rng)
    while True:
        chosen = [next(order) for _ in range(size)]
        windows = [rng.choice(windows_of(examples.features(row), frames)) for row in chosen]
        yield np.stack(windows)[..., None], examples.labels[chosen]


def varied_batches(
    examples: Examples, rows: np.ndarray, size: int, rng: Generator
) -> Iterator[Batch]:
    """Both classes in equal numbers, however rare one is, and seldom the same twice."""
    absent, present = (_shuffled(rows[examples.labels[rows] == label], rng) for label in (0, 1))
    while True:
        chosen = [next(present if place % 2 else absent) for place in range(size)]
        clips = [examples.features(row) for row in chosen]
        # Short clips loop, as cutting long ones could cut the bird out. Few lengths run faster.
        frames = -(-(max(map(len, clips)) - 1) // 50) * 50 or 50
        varied = [_varied(clip, examples.features(next(absent)), frames, rng) for clip in clips]
        yield np.stack(varied), examples.labels[chosen]


def _varied(clip: np.ndarray, background: np.ndarray, frames: int, rng: Generator) -> np.ndarray:
    """Shifted in time and pitch, recoloured, and at times mixed with a clip without the target."""
    power = _power(clip, frames, rng)
    if rng.random() < _TRUE_TO_LIFE:
        return with_foreground(relative_log(power))
    bands = np.arange(clip.shape[1])
    power = power[:, np.clip(bands + rng.choice([-1, 0, 0, 1]), 0, bands[-1])]
    if rng.random() < 0.5:
        power += _power(background, frames, rng) * np.float32(log_uniform(rng, 0.03, 1))
    power *= np.exp(0.4 * smooth_noise(rng, len(bands), 5)).astype(np.float32)
    return with_foreground(relative_log(power))


def _power(features: np.ndarray, frames: int, rng: Generator) -> np.ndarray:
    looped = features[(np.arange(frames) + rng.integers(len(features))) % len(features)]
    return np.maximum(np.exp(looped) - np.float32(np.exp(SILENCE + 0.01)), 0)
