"""The raw material of training scenes: real and made-up sounds as mel power, at several speeds."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from birdcore.features.logmel import mel_spectrogram
from birdcore.features.settings import DEFAULT
from birdcore.training.corpus import CorpusClip
from birdcore.training.synthetic import bird_call, other_sound

# Played slowly, a songbird stands in for the large, low-voiced birds that the corpus lacks.
SPEEDS = (1.0, 0.88, 1.14, 0.76, 1.3, 0.55, 0.38)
SYNTHETIC_RATE = 24_000
UNNAMED = -1


@dataclass(frozen=True)
class Sound:
    versions: tuple[np.ndarray, ...]  # mel power (frames, bands) at each of the first SPEEDS
    has_bird: bool
    source: str
    group: str = ""
    kind: int = UNNAMED  # sounds of one kind should get similar embeddings


def _at_speeds(samples: np.ndarray, rate: int, speeds: tuple[float, ...]) -> tuple[np.ndarray, ...]:
    # Misstating the rate changes speed and pitch together, without resampling.
    versions = [mel_spectrogram(samples, round(rate * speed), DEFAULT) for speed in speeds]
    return tuple(power / (power.mean() + 1e-20) for power in versions)


def _without_padding(samples: np.ndarray) -> np.ndarray:
    sounding = np.flatnonzero(np.abs(samples) > 1e-4 * np.abs(samples).max())
    return samples[sounding[0] : sounding[-1] + 1] if len(sounding) else samples


def real_sounds(clips: list[CorpusClip]) -> list[Sound]:
    # A name that covers much of a source, such as "bird", says nothing about kind.
    per_source = Counter(clip.source for clip in clips)
    named = Counter((clip.source, clip.sound) for clip in clips)
    vague = {source for (source, _), count in named.items() if count > per_source[source] / 3}
    kinds = {name: number for number, name in enumerate(n for n in named if n[0] not in vague)}
    sounds = []
    for clip in clips:
        samples, rate = clip.read()
        versions = _at_speeds(_without_padding(samples), rate, SPEEDS)
        kind = kinds.get((clip.source, clip.sound), UNNAMED)
        sounds.append(Sound(versions, clip.has_bird, clip.source, clip.group, kind))
    return sounds


def made_up_sounds(rng: Generator, birds: int, others: int) -> list[Sound]:
    return [
        Sound(_at_speeds(make(rng, SYNTHETIC_RATE), SYNTHETIC_RATE, SPEEDS[:1]), bird, "synthetic")
        for make, bird, count in ((bird_call, True, birds), (other_sound, False, others))
        for _ in range(count)
    ]
