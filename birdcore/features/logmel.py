"""Spectrograms at a recording's own rate: the FFT and the filter bank scale, the audio does not.

The results equal librosa's. It is not called, because importing it takes longer than scoring an
hour of audio.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import count

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from birdcore.features.settings import FeatureSettings

LOG_FLOOR = 1e-6
# Levels are those of a 1,024-point FFT of 44.1 kHz audio, whatever the rate.
_REFERENCE_WINDOW = 1024
# Frames are transformed in blocks of about this many samples, which stay in the CPU's cache.
_BLOCK_SAMPLES = 65_536
_BANDS_A_BLOCK = 16
# Slaney's mel scale is linear up to 1 kHz (15 mels) and logarithmic above.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000.0, 15.0, np.log(6.4) / 27


def hz_to_mel(hz: np.ndarray | float) -> np.ndarray:
    above = np.log(np.maximum(hz, _KNEE_HZ) / _KNEE_HZ) / _LOG_STEP
    return np.minimum(hz, _KNEE_HZ) * _KNEE_MEL / _KNEE_HZ + above


def mel_to_hz(mel: np.ndarray | float) -> np.ndarray:
    above = np.exp((np.maximum(mel, _KNEE_MEL) - _KNEE_MEL) * _LOG_STEP)
    return np.minimum(mel, _KNEE_MEL) * _KNEE_HZ / _KNEE_MEL * above


def _band_edges(settings: FeatureSettings) -> np.ndarray:
    low, high = hz_to_mel(np.array([settings.low_hz, settings.high_hz]))
    return mel_to_hz(np.linspace(low, high, settings.bands + 2))


def band_centres(settings: FeatureSettings) -> np.ndarray:
    """The centre of each mel band, in Hz."""
    return _band_edges(settings)[1:-1]


@lru_cache(maxsize=64)
def fft_size(window: int) -> int:
    """The first length from `window` up whose prime factors are 2, 3 and 5, the quick ones."""
    return next(size for size in count(window) if 30**20 % size == 0)


@lru_cache(maxsize=64)
def _filter_bank(settings: FeatureSettings, rate: int, size: int) -> np.ndarray:
    """Triangles of equal area as (bins, bands), without the bins above the top band."""
    edges = _band_edges(settings)
    hz = np.fft.rfftfreq(size, 1 / rate)
    hz = hz[hz <= settings.high_hz]
    triangles = [
        np.interp(hz, edges[band : band + 3], [0, 2 / (edges[band + 2] - edges[band]), 0])
        for band in range(settings.bands)
    ]
    return np.stack(triangles, axis=1).astype(np.float32)


@lru_cache(maxsize=64)
def _bank_blocks(
    settings: FeatureSettings, rate: int, size: int
) -> list[tuple[slice, slice, np.ndarray]]:
    """The bins, bands and weights of the few blocks outside which the filter bank is zero."""
    bank, blocks = _filter_bank(settings, rate, size), []
    for first in range(0, settings.bands, _BANDS_A_BLOCK):
        bands = slice(first, first + _BANDS_A_BLOCK)
        if len(used := np.flatnonzero(bank[:, bands].any(axis=1))):
            bins = slice(used[0], used[-1] + 1)
            blocks.append((bins, bands, bank[bins, bands].copy()))
    return blocks


def _tukey(length: int) -> np.ndarray:
    """Flat, with a cosine ramp over a fifth of its length at each end."""
    from_edge = 0.5 - np.abs(np.linspace(-0.5, 0.5, length))
    return np.sin(np.pi / 2 * np.minimum(from_edge * 5, 1)) ** 2


@lru_cache(maxsize=64)
def _taper(name: str, window: int, full_scale: float) -> np.ndarray:
    shapes: dict[str, Callable] = {"hann": np.hanning, "hamming": np.hamming, "tukey": _tukey}
    periodic = shapes[name](window + 1)[:-1]
    scale = _REFERENCE_WINDOW / window * fft_size(window) / full_scale
    return (periodic * scale).astype(np.float32)


def power_spectrogram(
    samples: np.ndarray,
    *,
    window: int,
    hop: int,
    taper: str = "hann",
    exponent: int = 2,
    bins: int | None = None,
    offset: float = 0.0,
) -> np.ndarray:
    """|STFT| ** exponent as float32 (1 + len(samples) // hop, bins), with centred frames.

    `samples` is int16, or floats with full scale at 1; `offset` is taken off them first. `window`
    and `hop` are in samples. Bin k lies at k * rate / fft_size(window) Hz.
    """
    size = fft_size(window)
    weights = _taper(taper, window, 32768.0 if samples.dtype == np.int16 else 1.0)
    frames = 1 + len(samples) // hop
    spectrogram = np.empty((frames, bins or size // 2 + 1), np.float32)
    block = min(frames, max(8, _BLOCK_SAMPLES // size))
    stretch = np.empty((block - 1) * hop + window, np.float32)
    windows = sliding_window_view(stretch, window)[::hop]
    tapered = np.zeros((block, size), np.float32)
    for first in range(0, frames, block):
        begin = first * hop - window // 2
        lead = max(0, -begin)
        source = samples[begin + lead : begin + len(stretch)]
        stretch[:lead] = stretch[lead + len(source) :] = 0
        np.subtract(source, np.float32(offset), out=stretch[lead : lead + len(source)])
        np.multiply(windows, weights, out=tapered[:, :window])
        rows = spectrogram[first : first + block]
        # With the default norm numpy computes in float64, which takes six times as long.
        spectrum = np.fft.rfft(tapered[: len(rows)], norm="forward")
        np.abs(spectrum[:, : rows.shape[1]], out=rows)
    return np.square(spectrogram, out=spectrogram) if exponent == 2 else spectrogram


def mel_spectrogram(samples: np.ndarray, rate: int, settings: FeatureSettings) -> np.ndarray:
    """Energy as float32 (frames, bands). Bands above half the sample rate are zero."""
    window = max(2, round(settings.window_seconds * rate))
    bank = _filter_bank(settings, rate, fft_size(window))
    # A prime stride estimates the offset at a sixtieth of the cost, and follows no common hum.
    offset = float(samples[::61].mean()) if settings.relative and len(samples) else 0.0
    spectrogram = power_spectrogram(
        samples,
        window=window,
        hop=max(1, round(settings.hop_seconds * rate)),
        taper=settings.taper,
        exponent=settings.exponent,
        bins=len(bank),
        offset=offset,
    )
    energy = np.zeros((len(spectrogram), settings.bands), np.float32)
    for bins, bands, weights in _bank_blocks(settings, rate, fft_size(window)):
        np.matmul(spectrogram[:, bins], weights, out=energy[:, bands])
    return energy


def log_mel(samples: np.ndarray, rate: int, settings: FeatureSettings) -> np.ndarray:
    """The natural logarithm of `mel_spectrogram`, as float32 (frames, bands)."""
    energy = mel_spectrogram(samples, rate, settings)
    return relative_log(energy) if settings.relative else np.log(energy + np.float32(LOG_FLOOR))


RELATIVE_FLOOR = 1e-5
_RELATIVE_CEILING = 16.0


def relative_log(energy: np.ndarray) -> np.ndarray:
    """Log energy against the clip's own level, which makes the recorder's gain irrelevant.

    The level is that of the median band, which neither wind nor a low sample rate can move far.
    """
    levels = np.sort(energy.mean(axis=0))
    level = max(levels[len(levels) // 2], levels[-1] * 1e-7, 1e-25)
    logarithm = np.log(energy * np.float32(1 / level) + np.float32(RELATIVE_FLOOR))
    return np.minimum(logarithm, _RELATIVE_CEILING, out=logarithm)
