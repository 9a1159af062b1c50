"""Made-up bird calls.

Real training clips hold few owls, doves, ducks or parrots. These fill the gaps, remind a retrained
model of what it knew, and make the demo project.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from birdcore.training.scenes.synthesis import (
    MAX_SECONDS,
    finished,
    harmonics,
    log_uniform,
    smooth_noise,
)


@dataclass(frozen=True)
class _Family:
    """The ranges within which one kind of bird voice varies."""

    share: float
    pitch_hz: tuple[float, float]
    note_seconds: tuple[float, float]
    gap_seconds: tuple[float, float]
    sweep_octaves: tuple[float, float]
    roughness: tuple[float, float]
    formant_hz: tuple[float, float] | None = None  # without one the note is nearly a pure tone
    note_kinds: int = 2
    most_notes: int = 8


_FAMILIES = {
    "song": _Family(
        0.16, (1800, 7500), (0.04, 0.3), (0.02, 0.2), (0.08, 0.5), (1e-3, 0.02), None, 6, 16
    ),
    "trill": _Family(
        0.08, (1800, 7500), (0.02, 0.08), (0.015, 0.08), (0.15, 0.6), (1e-3, 0.02), None, 1, 30
    ),
    "chip": _Family(
        0.13, (3000, 9500), (0.015, 0.15), (0.2, 1.5), (0.06, 0.5), (1e-3, 0.03), None, 1, 4
    ),
    "whistle": _Family(
        0.10, (900, 3800), (0.1, 0.9), (0.05, 0.7), (0.04, 0.35), (1e-3, 0.008), None, 3
    ),
    "hoot": _Family(
        0.14, (260, 1000), (0.1, 0.7), (0.06, 0.6), (0.02, 0.14), (1e-3, 0.015), None, 3
    ),
    "cry": _Family(
        0.12, (600, 2800), (0.07, 0.6), (0.05, 0.6), (0.06, 0.35), (2e-3, 0.04), (1600, 5000)
    ),
    "quack": _Family(
        0.08, (190, 600), (0.09, 0.4), (0.08, 0.5), (0.04, 0.2), (0.01, 0.08), (1100, 2800), 1
    ),
    "screech": _Family(
        0.08, (700, 3000), (0.1, 0.7), (0.05, 0.7), (0.03, 0.25), (0.04, 0.15), (2000, 5500)
    ),
    "honk": _Family(  # geese, swans and cranes
        0.07, (350, 1200), (0.1, 0.45), (0.08, 0.6), (0.05, 0.25), (4e-3, 0.05), (800, 2400)
    ),
    "drumming": _Family(
        0.04,
        (300, 700),
        (0.012, 0.022),
        (0.025, 0.055),
        (0.05, 0.2),
        (0.1, 0.3),
        (700, 1700),
        1,
        40,
    ),
}
BIRD_FAMILIES = tuple(_FAMILIES)


def _note_maker(rng: Generator, rate: int, family: _Family, hz: float) -> Callable[[], np.ndarray]:
    """One kind of note. Each rendition differs a little, as a living singer's do."""
    seconds = log_uniform(rng, *family.note_seconds)
    sweep = log_uniform(rng, *family.sweep_octaves)
    shape = rng.normal(size=6) * [0, 1, 0.7, 0.35, 0.2, 0.15]
    shape[2] = -abs(shape[2]) if family.formant_hz or hz < 1000 else shape[2]
    roughness = log_uniform(rng, *family.roughness)
    warble_hz = log_uniform(rng, 12, 160)
    warble = log_uniform(rng, 0.01, 0.15) * (rng.random() < 0.3) * min(1, hz / 3000)
    pulsing = rng.uniform(0.3, 1) * (rng.random() < 0.2)
    rise, fall = log_uniform(rng, 0.25, 1.5), log_uniform(rng, 0.3, 2)
    overtone = log_uniform(rng, 0.005, 0.3)
    formant = log_uniform(rng, *family.formant_hz) if family.formant_hz else None
    width, ripple = rng.uniform(0.3, 0.9), rng.lognormal(0, 0.6, 31)

    def gain(frequency: np.ndarray, number: int) -> np.ndarray:
        if formant is None:
            return np.full(1, overtone ** (number - 1), np.float32)
        return np.exp(-np.abs(np.log2(frequency / formant)) / width * 1.5) * float(ripple[number])

    def render() -> np.ndarray:
        length = max(16, int(seconds * rng.lognormal(0, 0.08) * rate))
        along, time = np.linspace(0, 1, length), np.arange(length) / rate
        octaves = sweep * 0.7 * np.polynomial.chebyshev.chebval(2 * along - 1, shape)
        octaves += warble * np.sin(2 * np.pi * warble_hz * time) + rng.normal(0, 0.02)
        octaves += roughness * smooth_noise(rng, length, 2 + int(seconds * 700))
        envelope = along**rise * (1 - along) ** fall
        envelope *= np.exp(0.3 * smooth_noise(rng, length, 5)) / envelope.max()
        envelope *= 1 - pulsing * np.sin(np.pi * warble_hz * time) ** 2
        sound = harmonics(rng, rate, np.clip(hz * 2**octaves, 120, 10_500), gain) * envelope
        return sound * rng.lognormal(0, 0.25) / (np.abs(sound).max() + 1e-9)

    return render


def bird_call(rng: Generator, rate: int, family: str | None = None) -> np.ndarray:
    """A phrase of up to `MAX_SECONDS`, as float32 with its peak at 1."""
    shares = [kind.share for kind in _FAMILIES.values()]
    voice = _FAMILIES[family or str(rng.choice(BIRD_FAMILIES, p=shares))]
    hz = log_uniform(rng, *voice.pitch_hz)
    spread = 0.1 if hz < 1000 else 0.22
    makers = [
        _note_maker(rng, rate, voice, hz * rng.lognormal(0, spread))
        for _ in range(rng.integers(1, voice.note_kinds + 1))
    ]
    gap, unevenness = log_uniform(rng, *voice.gap_seconds), log_uniform(rng, 0.05, 0.5)
    unevenness /= 8 if voice is _FAMILIES["drumming"] else 1
    pieces, maker = [], makers[0]
    for _ in range(rng.integers(1 + voice.most_notes // 8, voice.most_notes + 1)):
        pieces += [maker(), np.zeros(int(gap * rng.lognormal(0, unevenness) * rate))]
        if sum(map(len, pieces)) > MAX_SECONDS * rate:
            break
        if rng.random() < 0.5:
            maker = makers[rng.integers(len(makers))]
    return finished(np.concatenate(pieces[:-1]), rate)
