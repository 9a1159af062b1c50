"""Spectrograms for people to look at, with the contrast set so that faint calls show."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from birdcore.features.logmel import (
    band_centres,
    fft_size,
    hz_to_mel,
    log_mel,
    mel_to_hz,
    power_spectrogram,
)
from birdcore.features.model_input import with_foreground
from birdcore.features.settings import FeatureSettings

_AUTOMATIC_WINDOW_SECONDS = 0.016
_SILENCE_DB = -120.0
_DARKEST_DB = -3.0
_BRIGHTEST_DB = (24.0, 48.0)  # a quiet clip's noise stays dark, and a loud call hides no faint one
_DEEPEST_DB = 70.0  # further below the loudest sound there is only rounding error
_CONTRAST_STEP = 0.9


@dataclass(frozen=True)
class DisplaySettings:
    mel: bool = True  # or a linear frequency axis
    fft_size: int = 0  # 0 suits it to the sample rate
    low_hz: float = 0.0
    high_hz: float = 12_000.0
    contrast: int = 0  # steps more, or fewer, than automatic


@dataclass(frozen=True, eq=False)
class Spectrogram:
    """Heights run from 0 at the bottom edge to 1 at the top."""

    levels: np.ndarray  # uint8 (rows, columns), the lowest frequency first
    edges_hz: np.ndarray  # of the rows
    low_db: float  # what levels 0 and 255 stand for, in dB above the background
    high_db: float

    def height_of(self, hz: float) -> float:
        return float(np.interp(hz, self.edges_hz, self._heights))

    def hz_at(self, height: float) -> float:
        return float(np.interp(height, self._heights, self.edges_hz))

    @cached_property
    def _heights(self) -> np.ndarray:
        return np.linspace(0, 1, len(self.edges_hz))


def fine_picture(
    samples: np.ndarray, rate: int, settings: DisplaySettings, *, rows: int, columns: int
) -> Spectrogram:
    """Every sample counts, however few the `columns`, which are approximate."""
    window = window_for(rate, settings)
    hop = int(np.clip(len(samples) // columns, max(1, window // 16), window * 3 // 4))
    energy, edges = _energy(samples, rate, settings, rows, hop, columns)
    # A little smoothing in time calms the speckle of noise more than it blurs a call.
    energy[1:-1] += (energy[:-2] + energy[2:]) * np.float32(0.7)
    return _picture(energy, edges, settings)


def sampled_picture(
    blocks: Iterable[np.ndarray], rate: int, settings: DisplaySettings, *, rows: int
) -> Spectrogram:
    """Of a long stretch. Each block has a row of whole windows for each of its columns."""
    window, columns = window_for(rate, settings), []
    for snippets in blocks:
        frames = snippets.reshape(-1, window)
        frames = frames - frames.mean(axis=1, keepdims=True)
        # Frames are centred, so half a window in front lines them up with the snippets.
        samples = np.concatenate([np.zeros(window - window // 2, np.float32), frames.ravel()])
        energy, edges = _energy(samples, rate, settings, rows, window, len(samples))
        columns.append(energy[1 : len(frames) + 1].reshape(len(snippets), -1, rows).mean(axis=1))
    return _picture(np.concatenate(columns), edges, settings)


@lru_cache(maxsize=16)
def frequency_ticks(rate: int, settings: DisplaySettings) -> tuple[tuple[float, str], ...]:
    """Three round frequencies for a small picture: each one's height, and its kHz."""
    edges, heights = (
        _rows(settings.mel, *_range(rate, settings), 32, rate, 512)[0],
        np.linspace(0, 1, 33),
    )
    marks = sorted({float(f"{hz:.1g}") for hz in np.interp((0.28, 0.56, 0.84), heights, edges)})
    return tuple(
        (float(np.interp(hz, edges, heights)), f"{hz / 1000:g}{' kHz' * (hz == marks[-1])}")
        for hz in marks
        if edges[0] <= hz <= edges[-1]
    )


def _range(rate: int, settings: DisplaySettings) -> tuple[float, float]:
    high_hz = min(settings.high_hz, rate / 2)
    return settings.low_hz if settings.low_hz < high_hz else 0.0, high_hz


def window_for(rate: int, settings: DisplaySettings) -> int:
    return settings.fft_size or fft_size(round(rate * _AUTOMATIC_WINDOW_SECONDS))


def _energy(
    samples: np.ndarray, rate: int, settings: DisplaySettings, rows: int, hop: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """As (columns, rows), and the rows' edges."""
    window = window_for(rate, settings)
    edges, bank = _rows(settings.mel, *_range(rate, settings), rows, rate, fft_size(window))
    power = power_spectrogram(
        samples, window=window, hop=hop, bins=len(bank), offset=float(samples.mean())
    )
    together = max(1, len(power) // columns)
    if together > 1:
        power = np.add.reduceat(power, np.arange(0, len(power), together))
    return power @ bank, edges


def _picture(energy: np.ndarray, edges: np.ndarray, settings: DisplaySettings) -> Spectrogram:
    decibels = 10 * np.log10(energy + np.float32(10 ** (_SILENCE_DB / 10)))
    decibels -= _background(decibels)
    return _contrasted(decibels, edges, settings.contrast)


def model_picture(
    samples: np.ndarray, rate: int, features: FeatureSettings, *, contrast: int = 0
) -> Spectrogram:
    """The bands and frames that a network is given."""
    logarithm = log_mel(samples, rate, features)
    if features.relative:
        logarithm = with_foreground(logarithm)[..., 0]
    else:
        logarithm -= np.median(logarithm)
    centres = hz_to_mel(band_centres(features))
    half = (hz_to_mel(features.high_hz) - centres[-1]) / 2
    edges = mel_to_hz(np.append(centres - half, centres[-1] + half))
    return _contrasted(logarithm * (20 / features.exponent / np.log(10)), edges, contrast)


@lru_cache(maxsize=16)
def _rows(
    mel: bool, low_hz: float, high_hz: float, rows: int, rate: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows' edges, and triangular weights as (bins, rows).

    Unlike a network's bands, rows can be narrower than a bin; those interpolate between two.
    """
    if mel:
        edges = mel_to_hz(np.linspace(hz_to_mel(low_hz), hz_to_mel(high_hz), rows + 1))
    else:
        edges = np.linspace(low_hz, high_hz, rows + 1)
    spacing = rate / size
    hz = np.fft.rfftfreq(size, 1 / rate)
    distance = np.abs(hz[hz <= high_hz + spacing, None] - (edges[1:] + edges[:-1]) / 2)
    weights = np.maximum(0, 1 - distance / np.maximum(np.diff(edges), spacing))
    return edges, (weights / weights.sum(axis=0)).astype(np.float32)


def _background(decibels: np.ndarray) -> np.ndarray:
    """A level for each row: the noise floor, falling with frequency from the loudest low row.

    So wind and traffic are evened out, but a steady band of insects still shows.
    """
    frames = decibels[:: max(1, len(decibels) // 150)]
    sounding = frames[frames.max(axis=1) > _SILENCE_DB + 10]
    floor = np.median(sounding if len(sounding) else frames, axis=0)
    # Rows that a codec or filter emptied must not be lifted into sight.
    floor = np.maximum(floor, np.median(floor) - 12)
    rumble = int(floor[: max(1, len(floor) // 4)].argmax())
    floor[rumble:] = np.minimum.accumulate(floor[rumble:])
    return floor


def _contrasted(decibels: np.ndarray, edges: np.ndarray, contrast: int) -> Spectrogram:
    loudest = float(np.percentile(decibels[::3, ::2], 99.9))
    span = float(np.clip(loudest, *_BRIGHTEST_DB) - _DARKEST_DB) * _CONTRAST_STEP**contrast
    low = max(_DARKEST_DB, loudest - _DEEPEST_DB) + contrast * 0.7
    levels = np.clip((decibels - low) * (255 / span), 0, 255).astype(np.uint8)
    return Spectrogram(np.ascontiguousarray(levels.T), edges, low, low + span)
