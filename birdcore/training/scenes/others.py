"""Made-up sounds that could be taken for birds, and that real training clips hold few of."""

import numpy as np
from numpy.random import Generator

from birdcore.training.scenes.synthesis import finished, harmonics, log_uniform, smooth_noise

_SYLLABLES = 80  # more than any sound has room for


def _steady_voice(rng: Generator, rate: int, pitch: np.ndarray) -> np.ndarray:
    overtone = rng.uniform(0.02, 0.85)
    return harmonics(rng, rate, pitch, lambda _, number: np.full(1, overtone ** (number - 1)))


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
    """Clinks, knocks and clicks: a sudden start and a decay."""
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


def _frog_chorus(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """Frogs of one kind, whose pulses come fast enough to make a quack or a peep."""
    hz, pulse_hz = log_uniform(rng, 500, 3000), log_uniform(rng, 40, 350)
    seconds, spacing = log_uniform(rng, 0.05, 0.35), 1 + log_uniform(rng, 0.6, 4)
    glide, damping = rng.normal(0.04, 0.06), log_uniform(rng, 1, 6)
    upper, upper_gain = rng.uniform(1.7, 2.6), log_uniform(rng, 0.1, 2)
    sound = np.zeros(len(time))
    for _ in range(rng.integers(1, 8)):
        calls = time / (seconds * spacing * rng.lognormal(0, 0.1)) + rng.random()
        within_call = np.minimum((calls + 0.05 * smooth_noise(rng, len(time), 6)) % 1 * spacing, 1)
        own_pulse_hz, rise = pulse_hz * rng.lognormal(0, 0.08), glide * within_call
        within_pulse = np.cumsum(own_pulse_hz * (1 + 2 * rise)) / rate % 1
        phase = 2 * np.pi * hz * rng.lognormal(0, 0.07) * (1 + rise) * within_pulse / own_pulse_hz
        ringing = np.sin(phase) + upper_gain * np.sin(upper * phase)
        swell = np.sin(np.pi * within_call) ** 0.7 * rng.lognormal(0, 0.8)
        sound += ringing * np.exp(-within_pulse * damping) * swell
    return sound


def _syllables(rng: Generator, time: np.ndarray, longest: float) -> tuple[np.ndarray, np.ndarray]:
    """How many syllables have passed at each moment, and how loud that moment is."""
    lengths = log_uniform(rng, 0.2, longest) * rng.lognormal(0, 0.5, _SYLLABLES)
    passed = np.interp(time, np.cumsum(lengths) - lengths[0], np.arange(_SYLLABLES))
    levels = rng.lognormal(0, 0.5, _SYLLABLES) * (rng.random(_SYLLABLES) < 0.8) + 1e-3
    within = np.minimum(passed % 1 / rng.uniform(0.6, 1), 1)
    return passed, np.sqrt(np.sin(np.pi * within)) * levels[passed.astype(int)]


def _wandering(rng: Generator, place: np.ndarray, octaves: float) -> np.ndarray:
    """A factor near 1 that heads somewhere new at each whole number of `place`."""
    knots = np.arange(int(place[-1]) + 2)
    return 2 ** np.interp(place, knots, rng.normal(0, octaves, len(knots)))


def _whistling(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """A person's: slower than a bird's, within a narrow range, and breathy."""
    passed, loudness = _syllables(rng, time, 0.9)
    hz = log_uniform(rng, 1100, 2200)
    pitch = hz * _wandering(rng, passed, 0.22) * _wandering(rng, 35 * time, 0.008)
    pitch *= _wandering(rng, 2 * passed, log_uniform(rng, 0.02, 0.25))
    pitch *= 1 + rng.uniform(0, 0.02) * np.sin(2 * np.pi * rng.uniform(4, 8) * time)
    tone = harmonics(rng, rate, pitch.clip(600, 3500), lambda _, n: np.full(1, 0.03 ** (n - 1)))
    breath = _band_noise(rng, rate, len(time), hz * 1.5, 1.5) * log_uniform(rng, 0.01, 0.2)
    puff = _band_noise(rng, rate, len(time), 100, 1) * log_uniform(rng, 0.05, 3)
    return (tone + breath + puff) * loudness


def _shouts(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """Children, crowds and mammals: harmonics through three moving resonances."""
    passed, loudness = _syllables(rng, time, 1.2)
    pitch = log_uniform(rng, 130, 600) * _wandering(rng, 2 * passed, 0.15)
    pitch *= _wandering(rng, 90 * time, 0.01)
    formants = [
        ((hz * _wandering(rng, 1.5 * passed, octaves)).astype(np.float32), weight)
        for hz, octaves, weight in ((650, 0.4, 1), (1500, 0.35, 0.6), (3000, 0.1, 0.25))
    ]

    def gain(hz: np.ndarray, _: int) -> np.ndarray:
        return np.sum([w / (1 + ((hz - at) / (80 + at * 0.06)) ** 2) for at, w in formants], 0)

    return harmonics(rng, rate, pitch, gain) * loudness


def _bubbles(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    """From drips to a brook: each bubble rings for a moment, and rises in pitch."""
    sound, typical_hz = np.zeros(len(time)), log_uniform(rng, 600, 3000)
    for start in rng.integers(0, len(time), int(log_uniform(rng, 2, 200))):
        hz = min(typical_hz * rng.lognormal(0, 0.45), rate / 3)
        ring = log_uniform(rng, 8, 40) / hz
        since = time[: min(int(6 * ring * rate), len(time) - start)]
        tone = np.sin(2 * np.pi * hz * since * (1 + rng.uniform(0, 0.05) * since / ring))
        sound[start : start + len(since)] += tone * np.exp(-since / ring) * rng.lognormal()
    return sound


def _rustle(rng: Generator, rate: int, time: np.ndarray) -> np.ndarray:
    noise = _band_noise(rng, rate, len(time), log_uniform(rng, 100, 8000), rng.uniform(0.7, 3))
    return noise * np.exp(1.5 * smooth_noise(rng, len(time), int(log_uniform(rng, 3, 80))))


_SHARES = {
    _beeps: 1,
    _siren: 1,
    _tune: 2,
    _brakes: 1,
    _strikes: 2,
    _stridulation: 1,
    _croaks: 1,
    _frog_chorus: 2,
    _whistling: 1,
    _shouts: 2,
    _bubbles: 1,
    _rustle: 1,
}
_OTHER_SOUNDS = [make for make, share in _SHARES.items() for _ in range(share)]


def other_sound(rng: Generator, rate: int) -> np.ndarray:
    """Something that is not a bird, of up to `MAX_SECONDS`, as float32 with its peak at 1."""
    time = np.arange(int(rng.integers(3, 8)) * rate // 2) / rate
    return finished(_OTHER_SOUNDS[rng.integers(len(_OTHER_SOUNDS))](rng, rate, time), rate)
