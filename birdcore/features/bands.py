"""Where in frequency a sound lies, and how far it rises above its background."""

from typing import NamedTuple

import numpy as np

from birdcore.features.logmel import band_centres, fft_size, power_spectrogram
from birdcore.features.model_input import model_input, with_foreground
from birdcore.features.settings import DEFAULT

FRAME_SECONDS = DEFAULT.hop_seconds
MOST_BANDS = 3
_NOISE_DB = 7.0  # how far noise alone often rises above its median
_SKIRT = 0.25  # of a band's peak, below which it ends
_SECOND_SOUND = 0.4  # of the first band's peak, for another to count
_MEASURING_SECONDS = 0.02


class Band(NamedTuple):
    low_hz: float
    high_hz: float
    frames: tuple[int, int]  # in which it sounds


class Measured(NamedTuple):
    peak_hz: float
    level_db: float  # of its band, above the median of that band around it


def above_background(samples: np.ndarray, rate: int) -> np.ndarray:
    """Decibels as (frames, bands), of a clip."""
    return with_foreground(model_input(samples, rate, DEFAULT))[..., 0] * np.float32(
        10 / np.log(10)
    )


def bands_in(decibels: np.ndarray, rate: int) -> list[Band]:
    """The sounds in part of `above_background`, the strongest first."""
    centres = band_centres(DEFAULT)
    edges = np.r_[DEFAULT.low_hz, (centres[1:] + centres[:-1]) / 2, DEFAULT.high_hz].round(-1)
    # What rises in every band at once is a click or a gust, and what is low is mostly wind.
    rise = decibels - np.percentile(decibels, 25, axis=1, keepdims=True).clip(0)
    rise = np.maximum(rise - _NOISE_DB, 0) * np.interp(centres, (150, 900), (0.3, 1))
    rise[:, centres >= rate / 2] = 0
    profile = np.convolve(np.sqrt((rise**2).mean(axis=0)), (0.25, 0.5, 0.25), "same")
    found, first, taken = list[Band](), profile.max(), np.zeros(len(profile), bool)
    while (
        len(found) < MOST_BANDS
        and (peak := (left := profile * ~taken).max()) > _SECOND_SOUND * first
    ):
        at, ends = int(left.argmax()), np.flatnonzero(left < _SKIRT * peak)
        low, high = ends[ends < at].max(initial=-1) + 1, ends[ends > at].min(initial=len(left))
        energy = rise[:, low:high].sum(axis=1)
        sounding = np.flatnonzero(energy >= _SKIRT * energy.max())
        frames = int(sounding[0]), int(sounding[-1]) + 1
        found.append(Band(float(edges[low]), float(min(edges[high], rate / 2)), frames))
        taken[max(low - 1, 0) : high + 1] = True
    return found


def measure(
    samples: np.ndarray, rate: int, inside: slice, low_hz: float, high_hz: float
) -> Measured | None:
    """Of the samples `inside`. None for silence, or for a band beyond the recording's."""
    window = fft_size(round(rate * _MEASURING_SECONDS))
    hop, hz = window // 2, np.fft.rfftfreq(window, 1 / rate)
    power = power_spectrogram(samples, window=window, hop=hop, offset=float(samples.mean()))
    bins = np.flatnonzero((hz >= low_hz - hz[1] / 2) & (hz <= high_hz + hz[1] / 2))
    frames = np.zeros(len(power), bool)
    frames[inside.start // hop : inside.stop // hop + 1] = True
    if not len(bins) or not (own := power[frames][:, bins]).any():
        return None
    around = power[~frames if (~frames).sum() >= 10 else slice(None)][:, bins].sum(axis=1)
    background = np.median(around)
    level = 10 * np.log10(own.sum(axis=1).mean() / background) if background else np.nan
    return Measured(float(hz[bins[own.max(axis=0).argmax()]].round()), round(float(level), 1))
