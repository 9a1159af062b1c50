"""The raw material of training scenes: real and made-up sounds as mel power, at several speeds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import band_centres, mel_spectrogram
from birdcore.features.settings import DEFAULT
from birdcore.training.scenes.birds import bird_call
from birdcore.training.scenes.others import other_sound

# Played slowly, a songbird stands in for the large, low-voiced birds that the corpus lacks.
SPEED_SHARES = {1.0: 0.38, 0.88: 0.17, 1.14: 0.17, 0.76: 0.12, 1.3: 0.08, 0.55: 0.05, 0.38: 0.03}
SYNTHETIC, SYNTHETIC_RATE = "synthetic", 24_000
UNNAMED = -1
HZ = band_centres(DEFAULT).astype(np.float32)
NOISE_PEAK = 6.0  # about the most `evidence_of` finds in a few seconds of plain noise
# A wide band sums many FFT bins, so its noise is steadier and a smaller rise means as much.
_STEADINESS = np.sqrt(np.maximum(np.gradient(HZ) / 60, 1))
# In the lowest bands, wind and traffic rise far above the background by themselves.
_CALM = 1 / (1 + (700 / HZ) ** 3)


class Version(NamedTuple):
    """A sound at one speed."""

    power: np.ndarray  # (frames, bands), with a mean of 1
    floor: np.ndarray  # its own steady background, in each band
    salience: np.ndarray  # summed over the frames so far: it climbs where the sound stands out
    calling: np.ndarray | None = None  # by frame, where people have marked every call


@dataclass(frozen=True)
class Sound:
    versions: tuple[Version, ...]  # at each of the first speeds
    has_bird: bool
    source: str
    group: str = ""
    kind: int = UNNAMED  # sounds of one kind should get similar embeddings
    speech: bool = False

    @property
    def made_up(self) -> bool:
        return self.source == SYNTHETIC


def clarity_of(power: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Power against the sound's own background, where it lasts two frames or more."""
    clarity = power / floor
    clarity[1:] = np.sqrt(clarity[1:] * clarity[:-1])
    return clarity


def evidence_of(clarity: np.ndarray) -> np.ndarray:
    """How sure it is that each cell holds more than noise."""
    return np.maximum(clarity - 1, 0) * (_STEADINESS * _CALM)


def stands_out(sound: Sound) -> bool:
    """False for what looks like noise here. A bird label on that could only be learnt by heart."""
    power, floor, *_ = sound.versions[0]
    return bool(evidence_of(clarity_of(power, floor)).max() > NOISE_PEAK)


def version_of(
    samples: np.ndarray, rate: float, *, noiseless: bool = False, calling: np.ndarray | None = None
) -> Version:
    """`calling` is true or false for each sample."""
    power = mel_spectrogram(samples, round(rate), DEFAULT)
    power /= power.mean() + 1e-20
    steady = np.zeros_like(HZ) if noiseless else np.median(power, axis=0)
    floor = steady + steady.mean() * 0.02 + 1e-3
    excess = np.maximum(evidence_of(clarity_of(power, floor)).max(axis=1) - NOISE_PEAK, 0.1)
    if calling is not None:
        calling = calling[np.linspace(0, len(samples) - 1, len(power)).astype(int)]
        excess = np.where(calling, np.maximum(excess, 1), 0.1)
    return Version(power, floor, np.cumsum(np.log1p(excess) ** 4), calling)


def made_up_sounds(rng: Generator, birds: int, others: int) -> list[Sound]:
    rate = SYNTHETIC_RATE
    return [
        Sound((version_of(make(rng, rate), rate, noiseless=True),), bird, SYNTHETIC)
        for make, bird, count in ((bird_call, True, birds), (other_sound, False, others))
        for _ in range(count)
    ]
