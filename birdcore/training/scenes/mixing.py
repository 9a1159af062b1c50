"""Training scenes: a sound, placed in a strange background and heard through a strange recorder.

Birds and other sounds get the same treatment, so source, bandwidth, length and loudness say
nothing about the label. Everything happens in mel power, where sounds add.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import relative_log
from birdcore.features.model_input import with_foreground
from birdcore.training.scenes.excerpts import MixedPool, SoundPool, excerpt, looped
from birdcore.training.scenes.sounds import (
    HZ,
    NOISE_PEAK,
    UNNAMED,
    Sound,
    clarity_of,
    evidence_of,
    stands_out,
)
from birdcore.training.scenes.surroundings import FRAMES, Surroundings
from birdcore.training.scenes.synthesis import log_uniform

FRAMES_A_STEP = 8
_PEAK_FRAMES, _PEAK_CELLS = 6, 12
_TRIMMED_FRAMES = 40
_AUDIBLE, _INAUDIBLE = 3.0, 0.5  # a sound's power against its background
_CUT_OFFS_HZ = (3900, 5400, 5700, 6000, 6000, 7600, 8000, 10_000)


@dataclass(frozen=True)
class SceneSettings:
    """How often each treatment is applied."""

    synthetic_birds: float = 0.2
    synthetic_others: float = 0.16
    buried: float = 0.55  # lifted out of its own background and sunk in another
    brief: float = 0.3  # of the buried sounds: cut down to one call
    reverberation: float = 0.35
    crowd: float = 0.25
    band_limited: float = 0.4  # as by a low sample rate, which may cut off part of the sound
    cleaned: bool = True  # leave out bird clips that look like plain noise


class Scene(NamedTuple):
    inputs: np.ndarray
    label: np.ndarray
    kind: np.ndarray
    # These are true or false for each of the network's time steps.
    likely: np.ndarray  # the label may come from here
    present: np.ndarray  # a bird is audible
    absent: np.ndarray  # no bird is


class _Placed(NamedTuple):
    """A sound alone, somewhere among a scene's frames."""

    power: np.ndarray
    floor: np.ndarray
    peaks: np.ndarray  # flat indices of the cells where it is clearest
    evidence: np.ndarray  # of the sound, in each time step
    end: int
    lifted: bool  # its own background is gone
    altered: bool  # too much to be named
    cut_off: float  # in Hz; `peaks` and `evidence` are from below it
    quiet: np.ndarray  # the time steps that people have marked as having no call


class Scenes:
    def __init__(self, sounds: list[Sound], settings: SceneSettings, rng: Generator) -> None:
        self._settings, self._rng = settings, rng
        birds = [s for s in sounds if s.has_bird and (not settings.cleaned or stands_out(s))]
        self._birds = MixedPool(birds, settings.synthetic_birds)
        self._others = MixedPool([s for s in sounds if not s.has_bird], settings.synthetic_others)
        speech = SoundPool([s for s in sounds if s.speech and not s.has_bird])
        self._surroundings = Surroundings(self._others, speech, rng)

    def batch(self, size: int) -> Scene:
        """Scenes stacked field by field. Half of them hold a bird."""
        pools = (self._others, self._birds)
        scenes = [self._scene(pools[place % 2].draw(self._rng)) for place in range(size)]
        return Scene(*map(np.stack, zip(*scenes, strict=True)))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _scene(self, sound: Sound) -> Scene:
        surroundings, bird = self._surroundings, sound.has_bird
        buried = sound.made_up or self._chance(self._settings.buried)
        placed = self._placed(sound, buried)
        power = placed.power
        if self._chance(self._settings.reverberation * (2 if sound.made_up else 1)):
            power = surroundings.reverberant(power)
        background = surroundings.background(self._settings.crowd)
        contrast = power / np.maximum(background, background.mean(axis=0))
        decibels = self._decibels(placed, buried)
        gain = 10 ** (decibels / 10) / (_middle(contrast.flat[placed.peaks]) + 1e-12)
        if not placed.lifted and self._chance(0.4):
            # Fresh noise over the clip's own, whose grain could otherwise be learnt by heart.
            level = gain * log_uniform(self._rng, 0.1, 1.5)
            background += surroundings.hiss() * (placed.floor * level)
        scene = surroundings.recorded(power * gain + background, placed.cut_off, placed.end)

        loudest = _by_step(contrast[:, placed.cut_off >= HZ]) * gain
        surest = placed.evidence.max()
        likely = (placed.evidence >= min(np.sqrt(surest), surest, 25)) | (not bird)
        # A clip's own background may hold more of the bird, so only a lifted one has sure gaps.
        gaps = placed.lifted & (np.convolve(loudest > _INAUDIBLE, np.ones(3), "same") == 0)
        return Scene(
            with_foreground(relative_log(scene)),
            np.array(bird, np.float32),
            np.array(UNNAMED if placed.altered or decibels < 12 else sound.kind, np.int32),
            likely,
            bird & likely & (placed.evidence > NOISE_PEAK) & (loudest > _AUDIBLE),
            gaps | (placed.quiet & ~likely) | (not bird),
        )

    def _placed(self, sound: Sound, buried: bool) -> _Placed:
        rng = self._rng
        brief = buried and self._chance(self._settings.brief)
        frames = int(rng.integers(15, 70)) if brief else FRAMES
        power, floor, speed, calling = excerpt(sound, frames, rng)
        clarity, length = clarity_of(power, floor), len(power)
        by_cell, quiet = evidence_of(clarity), np.zeros(FRAMES // FRAMES_A_STEP, bool)
        if calling is not None and calling.any():
            by_cell *= calling[:, None]
            quiet = np.convolve(_by_step(looped(calling, FRAMES)), np.ones(5), "same") == 0
        cut_off = self._cut_off(by_cell)
        by_cell[:, cut_off < HZ] = 0
        evidence, start = by_cell.max(axis=1), 0
        rows = np.argsort(evidence)[-_PEAK_FRAMES:]
        cells = np.argpartition(by_cell[rows], -_PEAK_CELLS, axis=None)[-_PEAK_CELLS:]
        peaks = rows[cells // len(HZ)] * len(HZ) + cells % len(HZ)
        # A clip trimmed to one call has no background to be lifted out of.
        bare = sound.made_up or len(sound.versions[0].power) < _TRIMMED_FRAMES
        # A steady sound, such as rain or a cicada, is its own background, and cannot leave it.
        lifted = bare or (buried and _middle(clarity.flat[peaks]) > 12)
        if lifted:
            gate = 1 if bare else clarity**2 / (clarity**2 + 25)
            start = int(rng.integers(FRAMES - length + 1))
            power = _starting_at(start, power * gate * _fade(length, 4 if brief else 1))
            evidence = _starting_at(start, evidence + 1e-3)
        else:
            power, evidence = looped(power, FRAMES), looped(evidence, FRAMES)
        peaks += start * len(HZ)
        altered = brief or not 0.7 < speed < 1.35
        steps, end = _by_step(evidence), start + length
        return _Placed(
            power, floor, peaks, steps, end, lifted, altered, cut_off, quiet & (not lifted)
        )

    def _cut_off(self, evidence: np.ndarray) -> float:
        """None, as infinity, unless enough of the sound is left below it."""
        if self._chance(self._settings.band_limited):
            cut_off, by_band = self._rng.choice(_CUT_OFFS_HZ), evidence.max(axis=0)
            clearest = by_band.max()
            if by_band[cut_off >= HZ].max() >= min(
                clearest / 2, max(2 * NOISE_PEAK, clearest / 300)
            ):
                return float(cut_off)
        return np.inf

    def _decibels(self, placed: _Placed, buried: bool) -> float:
        """How far the sound's clearest part rises above its new background."""
        if not buried:
            return 16 + 36 * self._rng.random() + 30 * self._chance(0.2)
        # A faint low note is far more often a voice or an engine than a bird.
        low = _middle(HZ[placed.peaks % len(HZ)]) < 1500
        return (7 + 2 * low if placed.lifted else 16) + 36 * self._rng.random() ** 1.8


def _by_step(frames: np.ndarray) -> np.ndarray:
    return frames.reshape(FRAMES // FRAMES_A_STEP, -1).max(axis=1)


def _starting_at(start: int, frames: np.ndarray) -> np.ndarray:
    scene = np.zeros((FRAMES, *frames.shape[1:]), np.float32)
    scene[start : start + len(frames)] = frames
    return scene


def _middle(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])


def _fade(length: int, frames: int) -> np.ndarray:
    from_edge = np.minimum(np.arange(1, length + 1), np.arange(length, 0, -1))
    return (np.minimum(from_edge / frames, 1) ** 3).astype(np.float32)[:, None]
