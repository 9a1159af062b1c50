"""What a place and a recorder add to a sound: noise, other sounds, echoes and colour."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import mel_spectrogram
from birdcore.features.settings import DEFAULT
from birdcore.training.scenes.excerpts import MixedPool, SoundPool, excerpt, looped
from birdcore.training.scenes.sounds import HZ, SYNTHETIC_RATE
from birdcore.training.scenes.synthesis import log_uniform, smooth_noise

FRAMES = 136  # 2.7 s: many short scenes teach more than a few long ones
_LAG = np.subtract.outer(np.arange(FRAMES), np.arange(FRAMES))
_STOCK = 1000


class Surroundings:
    """All in mel power, as (FRAMES, bands). None of it holds a bird."""

    def __init__(self, others: MixedPool, speech: SoundPool, rng: Generator) -> None:
        self._others, self._speech, self._rng = others, speech, rng
        hiss = mel_spectrogram(rng.normal(size=60 * SYNTHETIC_RATE), SYNTHETIC_RATE, DEFAULT)
        self._hiss = hiss / hiss.mean(axis=0)
        self._colour = self._stocked(self._new_colour)
        self._gusts = self._stocked(self._new_gusts)
        self._crowd = self._stocked(self._new_crowd)

    def hiss(self) -> np.ndarray:
        first = self._rng.integers(len(self._hiss) - FRAMES)
        return self._hiss[first : first + FRAMES]

    def background(self, crowd_chance: float) -> np.ndarray:
        rng = self._rng
        level = (HZ / 2000) ** (-2.4 * rng.random()) * self._colour()
        noise = self.hiss() * level * self._gusts()
        if rng.random() < 0.5:
            real = looped(excerpt(self._others.draw(rng), FRAMES, rng, salient=False).power, FRAMES)
            rise = real.mean(axis=0) / level
            typical = np.sort(rise)[len(rise) // 2] + rise.mean() * 1e-3 + 1e-12
            gain = log_uniform(rng, 0.3, 100) / typical
            noise += real * gain
            level *= 1 + rise * gain
        if rng.random() < crowd_chance:
            crowd = self._crowd()
            noise += crowd * (log_uniform(rng, 1, 100) / _highest(crowd.mean(axis=0) / level))
        for _ in range(rng.binomial(2, 0.25)):
            event = excerpt(self._others.draw(rng), FRAMES, rng).power
            first = rng.integers(FRAMES - len(event) + 1)
            gain = log_uniform(rng, 10, 3000) / _highest(event.max(axis=0) / level)
            noise[first : first + len(event)] += event * gain
        return noise

    def reverberant(self, power: np.ndarray, room: float = 1.0) -> np.ndarray:
        decay = np.exp(-np.arange(FRAMES, dtype=np.float32) / log_uniform(self._rng, 1, 9 * room))
        tail = np.zeros(2 * FRAMES, np.float32)  # the second half answers for negative lags
        tail[:FRAMES] = np.where(decay > 1e-6, decay / decay.sum(), 0)
        tail *= log_uniform(self._rng, 0.1, 3) * room
        # Echoes arrive in random phase, so the tail is as grainy as noise.
        return power + (tail[_LAG] @ power) * self.hiss()

    def recorded(self, scene: np.ndarray, cut_off: float, end: int) -> np.ndarray:
        """A microphone's colour, a sample rate's cut-off, and padding with digital silence."""
        rng = self._rng
        response = self._colour().copy()
        if rng.random() < 0.3:
            response /= 1 + (log_uniform(rng, 100, 600) / HZ) ** 4
        response[cut_off < HZ] *= log_uniform(rng, 1e-10, 1e-3)
        scene = scene * response
        if rng.random() < 0.08:
            scene[max(end, 40) :] = 0
        return scene

    def _stocked(self, make: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
        """Making these afresh for each scene would take longer than training on it."""
        stock = cache(lambda _: make().astype(np.float32))
        return lambda: stock(self._rng.integers(_STOCK))

    def _new_colour(self) -> np.ndarray:
        shape = smooth_noise(self._rng, len(HZ), 4) + smooth_noise(self._rng, len(HZ), 14) / 3
        return 10 ** (0.4 * shape)

    def _new_gusts(self) -> np.ndarray:
        swell = smooth_noise(self._rng, FRAMES, int(self._rng.integers(2, 12)))
        return np.exp(swell * log_uniform(self._rng, 0.02, 0.5))[:, None]

    def _new_crowd(self) -> np.ndarray:
        """Voices and clatter in a street or a hall, whose scraps of tone are much like a bird's."""
        rng, crowd = self._rng, np.zeros((FRAMES, len(HZ)), np.float32)
        talk = rng.random() * bool(self._speech.sounds)
        for _ in range(rng.integers(2, 11)):
            sound = (self._speech if rng.random() < talk else self._others).draw(rng)
            power = excerpt(sound, FRAMES, rng).power
            gain = rng.lognormal() / (power[:, HZ > 500].mean() + power.mean() * 0.1 + 1e-9)
            crowd += np.roll(looped(power, FRAMES), rng.integers(FRAMES), axis=0) * gain
        return self.reverberant(crowd, room=2)


def _highest(ratios: np.ndarray) -> float:
    return float(ratios.max()) + 1e-12
