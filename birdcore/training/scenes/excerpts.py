"""Random stretches of random sounds, at random speeds."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from birdcore.training.scenes.sounds import SPEED_SHARES, Sound

_SPEEDS = tuple(SPEED_SHARES)
_SPEED_EDGES = np.cumsum(list(SPEED_SHARES.values()))[:-1]


class Excerpt(NamedTuple):
    power: np.ndarray
    floor: np.ndarray
    speed: float
    calling: np.ndarray | None


class SoundPool:
    """Draws from each source by its variety, the root of its number of groups, not by its size."""

    def __init__(self, sounds: list[Sound]) -> None:
        sizes = Counter(sound.source for sound in sounds)
        groups = Counter(source for source, _ in {(s.source, s.group) for s in sounds})
        self.sounds = sounds
        self._cumulative = np.cumsum([groups[s.source] ** 0.5 / sizes[s.source] for s in sounds])

    def draw(self, rng: Generator) -> Sound:
        return self.sounds[self._cumulative.searchsorted(rng.random() * self._cumulative[-1])]


class MixedPool:
    """Real sounds and a share of made-up ones; only made-up ones where there are no real ones."""

    def __init__(self, sounds: list[Sound], made_up_share: float) -> None:
        self._real = SoundPool([sound for sound in sounds if not sound.made_up])
        self._made_up = SoundPool([sound for sound in sounds if sound.made_up])
        self._made_up_share = made_up_share if self._real.sounds else 1

    def draw(self, rng: Generator) -> Sound:
        return (self._made_up if rng.random() < self._made_up_share else self._real).draw(rng)


def excerpt(sound: Sound, frames: int, rng: Generator, *, salient: bool = True) -> Excerpt:
    """At most `frames`. Where a sound stands out most clearly is where its label likely applies."""
    place = int(_SPEED_EDGES.searchsorted(rng.random())) if len(sound.versions) > 1 else 0
    (power, floor, salience, calling), speed = sound.versions[place], _SPEEDS[place]
    tempo = rng.lognormal(0, 0.12) * speed ** (-0.7 * rng.random())
    frames = max(1, min(frames, int(len(power) / tempo)))
    latest = max(len(power) - frames * tempo, 0)
    if salient:
        focus = salience.searchsorted(rng.random() * salience[-1])
        first = min(max(focus - (0.25 + 0.5 * rng.random()) * frames * tempo, 0), latest)
    else:
        first = rng.random() * latest
    rows = (first + np.arange(frames) * tempo).astype(int)
    calling = None if calling is None else calling.take(rows, mode="clip")
    return Excerpt(power.take(rows, axis=0, mode="clip"), floor, speed, calling)


def looped(rows: np.ndarray, frames: int) -> np.ndarray:
    return rows.take(np.arange(frames), axis=0, mode="wrap")
