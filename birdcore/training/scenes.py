"""Training scenes: a sound, placed in a strange background and heard through a strange recorder.

Birds and other sounds get the same treatment, so source, bandwidth, length and loudness say
nothing about the label. Everything happens in mel power, where sounds add.
"""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import band_centres, mel_spectrogram, relative_log
from birdcore.features.model_input import with_foreground
from birdcore.features.settings import DEFAULT
from birdcore.training.sounds import SYNTHETIC_RATE, UNNAMED, Sound
from birdcore.training.synthetic import log_uniform, smooth_noise

FRAMES = 136  # 2.7 s: many short scenes teach more than a few long ones
_FRAMES_A_STEP = 8
_NOISE_PEAK = 8.0
_BANDS = DEFAULT.bands
_HZ = band_centres(DEFAULT)
_DB = np.float32(np.log(10) / 10)
_SPEED_SHARES = np.array([0.32, 0.17, 0.17, 0.12, 0.08, 0.08, 0.06])
_LAG = np.subtract.outer(np.arange(FRAMES), np.arange(FRAMES))


@dataclass(frozen=True)
class SceneSettings:
    """How often each treatment is applied."""

    synthetic_birds: float = 0.2
    synthetic_others: float = 0.12
    speed_change: float = 1.0
    buried: float = 0.55  # lifted out of its own background and sunk in another
    faintest_db: float = 7.0  # the sound's clearest part against the new background
    brief: float = 0.3  # of the buried sounds: cut down to one call
    reverberation: float = 0.35
    bare: float = 0.0  # of the scenes without a bird: nothing but the background
    distractor: float = 0.3  # a second sound that is not a bird


class Scene(NamedTuple):
    inputs: np.ndarray
    label: np.ndarray
    kind: np.ndarray
    steps: np.ndarray  # true for the network's time steps that the label may come from


class _Pool:
    """Draws from each source by its variety, the root of its number of groups, not by its size."""

    def __init__(self, sounds: list[Sound]) -> None:
        sizes = Counter(sound.source for sound in sounds)
        groups = Counter(source for source, _ in {(s.source, s.group) for s in sounds})
        self.sounds = sounds
        self._cumulative = np.cumsum([groups[s.source] ** 0.5 / sizes[s.source] for s in sounds])

    def draw(self, rng: Generator) -> Sound:
        return self.sounds[np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1])]


class Scenes:
    def __init__(self, sounds: list[Sound], settings: SceneSettings, rng: Generator) -> None:
        self._settings, self._rng = settings, rng
        self._pools = {
            (bird, made_up): _Pool(
                [s for s in sounds if (s.has_bird, s.source == "synthetic") == (bird, made_up)],
            )
            for bird in (False, True)
            for made_up in (False, True)
        }
        hiss = mel_spectrogram(rng.normal(size=60 * SYNTHETIC_RATE), SYNTHETIC_RATE, DEFAULT)
        self._hiss = hiss / hiss.mean(axis=0)

    def batch(self, size: int) -> Scene:
        """Scenes stacked field by field. Half of them hold a bird."""
        scenes = [self._scene(bird=place % 2 == 1) for place in range(size)]
        return Scene(*map(np.stack, zip(*scenes, strict=True)))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _draw(self, bird: bool) -> Sound:
        share = self._settings.synthetic_birds if bird else self._settings.synthetic_others
        made_up = self._chance(share) or not self._pools[bird, False].sounds
        return self._pools[bird, made_up].draw(self._rng)

    def _scene(self, bird: bool) -> Scene:
        rng, settings = self._rng, self._settings
        sound = self._draw(bird)
        power, speed = self._played(sound)
        made_up = sound.source == "synthetic"
        # Where the sound stands out most clearly is where the label most likely applies.
        clarity = _clarity(power, power.mean() * 1e-3 if made_up else _median(power))
        loudness = np.square(np.log1p(clarity).max(axis=1) ** 2)
        focus = np.searchsorted(np.cumsum(loudness), rng.random() * loudness.sum() * 0.999)
        buried = made_up or self._chance(settings.buried)
        brief = buried and self._chance(settings.brief)
        length = min(len(power), int(rng.integers(15, 70)) if brief else FRAMES)
        first = int(np.clip(focus - rng.uniform(0.25, 0.75) * length, 0, len(power) - length))
        power, clarity = power[first : first + length], clarity[first : first + length]
        peaks = np.argpartition(clarity, -12, axis=None)[-12:]
        # A steady sound, such as rain or a cicada, is its own background and cannot be lifted out.
        distinct = made_up or np.median(clarity.flat[peaks]) > 12
        if buried and distinct and not made_up:
            power = power * (clarity**2 / (clarity**2 + 25))
        start = int(rng.integers(FRAMES - length + 1))
        sounding = clarity.max(axis=1) >= min(np.sqrt(clarity.max()), clarity.max(), 15)
        if length < FRAMES and not (buried and distinct):
            scene, start, sounding = self._looped(power), 0, self._looped(sounding)
        else:
            scene = np.zeros((FRAMES, _BANDS), np.float32)
            scene[start : start + length] = power * _fade(length, 4 if brief else 1)
        if self._chance(settings.reverberation * (2 if made_up else 1)):
            scene = self._reverberant(scene)
        background = self._background()
        peaks += start * _BANDS
        masking = np.maximum(background, background.mean(axis=0)).flat[peaks]
        contrast = np.median(scene.flat[peaks] / masking) + 1e-12
        faintest = settings.faintest_db if buried and distinct else 16
        decibels = faintest + 36 * rng.random() ** (1.8 if buried else 1)
        if not bird and settings.bare and self._chance(settings.bare):
            decibels = -100
        scene = scene * np.float32(np.exp(decibels * _DB) / contrast) + background
        scene = self._recorded(scene, highest_hz=_HZ[peaks % _BANDS].max(), end=start + length)
        recognisable = 0.7 < speed < 1.35 and decibels > 12 and not brief
        steps = np.full(FRAMES // _FRAMES_A_STEP, not bird)
        steps[(start + np.flatnonzero(sounding)) // _FRAMES_A_STEP] = True
        return Scene(
            with_foreground(relative_log(scene)),
            np.array(bird, np.float32),
            np.array(sound.kind if recognisable else UNNAMED, np.int32),
            steps,
        )

    def _played(self, sound: Sound) -> tuple[np.ndarray, float]:
        """The sound at a random speed, and then at a random tempo."""
        version = 0
        if len(sound.versions) > 1 and self._chance(self._settings.speed_change):
            version = int(np.searchsorted(np.cumsum(_SPEED_SHARES), self._rng.random() * 0.999))
        power = sound.versions[version]
        speed = len(sound.versions[0]) / len(power)
        tempo = self._rng.lognormal(0, 0.12) * speed ** -self._rng.uniform(0, 0.7)
        return power[np.arange(self._rng.random() * 0.9, len(power), tempo).astype(int)], speed

    def _looped(self, power: np.ndarray) -> np.ndarray:
        return power[np.arange(FRAMES) % len(power)]

    def _excerpt(self, power: np.ndarray) -> np.ndarray:
        return self._looped(np.roll(power, self._rng.integers(len(power)), axis=0))

    def _colour(self, decibels: float) -> np.ndarray:
        shape = smooth_noise(self._rng, _BANDS, 4) + smooth_noise(self._rng, _BANDS, 14) / 3
        return np.exp(shape * decibels * _DB).astype(np.float32)

    def _background(self) -> np.ndarray:
        rng = self._rng
        first = rng.integers(len(self._hiss) - FRAMES)
        slope = (_HZ / 2000).astype(np.float32) ** -rng.uniform(0, 2.4)
        knots = int(rng.integers(2, 12))
        gusts = np.exp(smooth_noise(rng, FRAMES, knots) * log_uniform(rng, 0.02, 0.5))
        noise = self._hiss[first : first + FRAMES] * (slope * self._colour(4))
        noise *= gusts.astype(np.float32)[:, None]
        if self._chance(0.5):
            real = self._excerpt(self._played(self._draw(False))[0])
            noise += real * np.float32(
                log_uniform(rng, 0.3, 100) / _typical(real / noise.mean(axis=0))
            )
        if self._chance(self._settings.distractor):
            event = self._played(self._draw(False))[0][:FRAMES]
            first = rng.integers(FRAMES - len(event) + 1)
            peak = (event / noise.mean(axis=0)).max() + 1e-12
            noise[first : first + len(event)] += event * np.float32(
                log_uniform(rng, 10, 3000) / peak
            )
        return noise

    def _reverberant(self, power: np.ndarray) -> np.ndarray:
        decay = np.exp(-np.arange(FRAMES, dtype=np.float32) / log_uniform(self._rng, 1, 9))
        tail = np.where(decay > 1e-6, decay * (log_uniform(self._rng, 0.1, 3) / decay.sum()), 0)
        first = self._rng.integers(len(self._hiss) - FRAMES)
        # Echoes arrive in random phase, so the tail is as grainy as noise.
        return power + ((tail[_LAG] * (_LAG >= 0)) @ power) * self._hiss[first : first + FRAMES]

    def _recorded(self, scene: np.ndarray, highest_hz: float, end: int) -> np.ndarray:
        """A microphone's colour, a sample rate's cut-off, and padding with digital silence."""
        rng = self._rng
        response = self._colour(4)
        if self._chance(0.3):
            response /= 1 + (log_uniform(rng, 100, 600) / _HZ) ** 4
        cutoff = rng.choice([4000, 5500, 7600, 8000, 8000, 10_000])
        if self._chance(0.3) and cutoff > highest_hz * 1.05:
            response[cutoff < _HZ] *= log_uniform(rng, 1e-8, 1e-3)
        scene *= response
        if self._chance(0.08):
            scene[max(end, 40) :] = 0
        return scene


def _clarity(power: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Power against the sound's own background, where it lasts two frames or more."""
    clarity = power / (floor + floor.mean() * 0.02 + power.mean() * 1e-3)
    clarity[1:] = np.sqrt(clarity[1:] * clarity[:-1])
    return clarity


def stands_out(sound: Sound) -> bool:
    """False for what looks like noise here. A bird label on that could only be learnt by heart."""
    power = sound.versions[0]
    # Below 1 kHz, wind and traffic rise far above the background by themselves.
    low, high = np.split(_clarity(power, _median(power)), [_HZ.searchsorted(1000)], axis=1)
    return bool(max(low.max() / 20, high.max()) > _NOISE_PEAK)


def _median(power: np.ndarray) -> np.ndarray:
    return np.sort(power[::2].T)[:, (len(power) - 1) // 4]


def _typical(ratios: np.ndarray) -> float:
    return float(np.median(ratios.mean(axis=0))) + float(ratios.mean()) * 1e-3 + 1e-12


def _fade(length: int, frames: int) -> np.ndarray:
    from_edge = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1))
    return (np.minimum(from_edge / frames, 1) ** 3).astype(np.float32)[:, None]
