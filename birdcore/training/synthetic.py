"""Made-up bird calls and made-up other sounds.

Real training clips hold few owls, doves, ducks or parrots, and few beeps or squeaks. These fill
the gaps, remind a retrained model of what it knew, and make the demo project.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

MAX_SECONDS = 3.5


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def smooth_noise(rng: Generator, length: int, knots: int) -> np.ndarray:
    """A random line through `knots` standard normal points."""
    return np.interp(np.linspace(0, knots - 1, length), np.arange(knots), rng.normal(size=knots))


def _voice(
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
        0.20, (1800, 7500), (0.04, 0.3), (0.02, 0.2), (0.08, 0.5), (1e-3, 0.02), None, 6, 16
    ),
    "trill": _Family(
        0.08, (1800, 7500), (0.02, 0.08), (0.015, 0.08), (0.15, 0.6), (1e-3, 0.02), None, 1, 30
    ),
    "chip": _Family(
        0.12, (2800, 9000), (0.02, 0.12), (0.2, 1.5), (0.08, 0.5), (1e-3, 0.03), None, 1, 4
    ),
    "whistle": _Family(
        0.14, (900, 3800), (0.1, 0.9), (0.05, 0.7), (0.04, 0.35), (1e-3, 0.008), None, 3
    ),
    "hoot": _Family(
        0.16, (260, 1000), (0.1, 0.7), (0.06, 0.6), (0.02, 0.14), (1e-3, 0.015), None, 3
    ),
    "cry": _Family(
        0.14, (600, 2800), (0.07, 0.6), (0.05, 0.6), (0.06, 0.35), (2e-3, 0.04), (1600, 5000)
    ),
    "quack": _Family(
        0.08, (190, 600), (0.09, 0.4), (0.08, 0.5), (0.04, 0.2), (0.01, 0.08), (1100, 2800), 1
    ),
    "screech": _Family(
        0.08, (700, 3000), (0.1, 0.7), (0.05, 0.7), (0.03, 0.25), (0.04, 0.15), (2000, 5500)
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
        sound = _voice(rng, rate, np.clip(hz * 2**octaves, 120, 10_500), gain) * envelope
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
    pieces, maker = [], makers[0]
    for _ in range(rng.integers(1 + voice.most_notes // 8, voice.most_notes + 1)):
        pieces += [maker(), np.zeros(int(gap * rng.lognormal(0, unevenness) * rate))]
        if sum(map(len, pieces)) > MAX_SECONDS * rate:
            break
        if rng.random() < 0.5:
            maker = makers[rng.integers(len(makers))]
    return _finished(np.concatenate(pieces[:-1]), rate)


def _finished(sound: np.ndarray, rate: int) -> np.ndarray:
    sound = sound[: int(MAX_SECONDS * rate)]
    return (sound / (np.abs(sound).max() + 1e-9)).astype(np.float32)


def _steady_voice(rng: Generator, rate: int, pitch: np.ndarray) -> np.ndarray:
    overtone = rng.uniform(0.02, 0.85)
    return _voice(rng, rate, pitch, lambda _, number: np.full(1, overtone ** (number - 1)))


def _band_noise(rng: Generator, rate: int, length: int, hz: float, octaves: float) -> np.ndarray:
    distance = np.log2((np.fft.rfftfreq(length, 1 / rate) + 1) / hz) / octaves
    return np.fft.irfft(np.fft.rfft(rng.normal(size=length)) / (1 + distance**4), length)


def _beeps(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    on = time % (period := log_uniform(rng, 0.12, 3)) < period * rng.uniform(0.1, 0.7)
    return _steady_voice(rng, rate, np.full(len(time), log_uniform(rng, 400, 5000))) * on


def _siren(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    swing = np.sin(2 * np.pi * log_uniform(rng, 0.15, 4) * time + rng.uniform(0, 6))
    swing = np.sign(swing) if rng.random() < 0.3 else swing
    return _steady_voice(
        rng, rate, log_uniform(rng, 500, 1400) * 2 ** (rng.uniform(0.1, 0.5) * swing)
    )


def _tune(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    beat, sound = log_uniform(rng, 0.12, 0.7), np.zeros(len(time))
    for _ in range(rng.integers(1, 4)):
        semitones = np.cumsum(rng.integers(-4, 5, 40))[(time / beat).astype(int)]
        pitch = np.clip(log_uniform(rng, 130, 1100) * 2 ** (semitones / 12), 80, 2500)
        sound += _steady_voice(rng, rate, pitch) * np.exp(-(time % beat) * rng.uniform(0, 8))
    return sound


def _brakes(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    sound = np.zeros(len(time))
    for _ in range(rng.integers(1, 5)):
        pitch = log_uniform(rng, 900, 9000) * (1 + 0.003 * smooth_noise(rng, len(time), 20))
        swell = np.exp(1.5 * smooth_noise(rng, len(time), int(rng.integers(3, 14))))
        sound += _steady_voice(rng, rate, pitch) * swell
    return sound


def _strikes(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """Clinks, knocks, drips and clicks: a sudden start and a decay."""
    ring, sound = log_uniform(rng, 0.002, 0.3), np.zeros(len(time))
    partials = [log_uniform(rng, 400, 10_000) for _ in range(rng.integers(2, 8))]
    strike = sum(
        np.sin(2 * np.pi * hz * time) * rng.lognormal() for hz in partials if hz < rate / 2
    )
    hiss = _band_noise(rng, rate, len(time), log_uniform(rng, 500, 8000), rng.uniform(0.7, 3))
    strike = strike * np.exp(-time / ring) * (rng.random() < 0.6)
    strike += hiss * np.exp(-time / min(ring, 0.02)) * log_uniform(rng, 1, 20)
    for start in rng.integers(0, len(time), int(log_uniform(rng, 1, 50))):
        sound[start:] += strike[: len(time) - start] * rng.lognormal(0, 0.8)
    return sound


def _stridulation(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    hz = min(log_uniform(rng, 2500, 11_000), rate * 0.45)
    carrier = _band_noise(rng, rate, len(time), hz, log_uniform(rng, 0.01, 0.5))
    pulses = np.sin(np.pi * log_uniform(rng, 12, 120) * time) ** 2
    return carrier * pulses * (time * log_uniform(rng, 1, 6) % 1 < rng.uniform(0.3, 1))


def _croaks(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """A few frogs: pulses through one resonance, in calls that repeat without change."""
    hz, pulse_hz = log_uniform(rng, 450, 2800), log_uniform(rng, 15, 130)
    period, duty, sound = log_uniform(rng, 0.2, 1.2), rng.uniform(0.25, 0.7), np.zeros(len(time))
    for _ in range(rng.integers(1, 5)):
        since_pulse = time % (rng.lognormal(0, 0.08) / pulse_hz)
        phase = 2 * np.pi * hz * rng.lognormal(0, 0.06) * since_pulse
        pulses = (np.sin(phase) + 0.4 * np.sin(2.1 * phase)) * np.exp(-since_pulse * pulse_hz * 6)
        within_call = (time / period * rng.lognormal(0, 0.1) + rng.random()) % 1 / duty
        sound += pulses * np.sin(np.pi * np.minimum(within_call, 1)) * rng.lognormal()
    return sound


def _rustle(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    noise = _band_noise(rng, rate, len(time), log_uniform(rng, 100, 8000), rng.uniform(0.7, 3))
    return noise * np.exp(1.5 * smooth_noise(rng, len(time), int(log_uniform(rng, 3, 80))))


_OTHER_SOUNDS = (
    _beeps,
    _siren,
    _tune,
    _tune,
    _brakes,
    _strikes,
    _strikes,
    _stridulation,
    _croaks,
    _rustle,
)


def other_sound(rng: Generator, rate: int) -> np.ndarray:
    """Something that is not a bird, of up to `MAX_SECONDS`, as float32 with its peak at 1."""
    time = np.arange(int(rng.integers(3, 8)) * rate // 2) / rate
    return _finished(_OTHER_SOUNDS[rng.integers(len(_OTHER_SOUNDS))](rng, rate, time), rate)
