"""BirdNET's two spectrograms, several times faster than its own graph makes them.

Each keeps only the real part of its FFT and applies the mel matrix before squaring. So taper, FFT
and mel are one matrix, `filters`, with a row for each sample of a frame.
"""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

RATE = 48_000
WINDOW = 3 * RATE
FRAMES, BANDS = 511, 96
HOPS = {2048: 278, 1024: 280}  # by the length of a frame
# The first convolution's input: padded as it would be, with each 2 x 2 patch as channels.
PATCHES = (1, 49, 259, 8)
_NEGLIGIBLE = 1e-7  # as a share of the largest singular value: float32's own precision

Bank = Callable[[np.ndarray], np.ndarray]  # from samples to (bands, frames)


def filters_of(taper: np.ndarray, mel: np.ndarray) -> np.ndarray:
    weights = np.zeros((len(taper), BANDS))
    weights[: mel.shape[1]] = mel[::-1].T
    return taper[:, None] * np.fft.fft(weights, axis=0).real


def factored(filters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few shapes that say all that the filters can hear of one hop, and the filters on those.

    The long frame stops at 3 kHz, so a hop's 278 samples come down to about 50 numbers.
    """
    hop = HOPS[len(filters)]
    blocks = np.pad(filters, ((0, -len(filters) % hop), (0, 0))).reshape(-1, hop, BANDS)
    shapes, strengths, _ = np.linalg.svd(np.hstack(list(blocks)), full_matrices=False)
    shapes = shapes[:, strengths > _NEGLIGIBLE * strengths[0]]
    return shapes, (shapes.T @ blocks).reshape(-1, BANDS)


def _narrow_bank(shapes: np.ndarray, filters: np.ndarray) -> Bank:
    hop, rank = shapes.shape
    hops = FRAMES - 1 + len(filters) // rank
    padded, weights = np.zeros(max(hops * hop, WINDOW), np.float32), filters.T.copy()

    def bank(samples: np.ndarray) -> np.ndarray:
        padded[:WINDOW] = samples
        reduced = (padded[: hops * hop].reshape(hops, hop) @ shapes).ravel()
        return weights @ sliding_window_view(reduced, len(filters))[::rank].copy().T

    return bank


def _symmetric_bank(filters: np.ndarray) -> Bank:
    """The filters are mirrored about the middle of a frame, so its two halves are added first."""
    hop, half = HOPS[len(filters)], len(filters) // 2
    weights = filters[1 : half + 1].T.copy()
    weights[:, -1] /= 2  # the middle sample is in both halves, and the taper is 0 at the first
    both = np.empty((FRAMES, half), np.float32)

    def bank(samples: np.ndarray) -> np.ndarray:
        backwards = samples[::-1].copy()
        first = sliding_window_view(samples, half)[1::hop][:FRAMES]
        second = sliding_window_view(backwards, half)[WINDOW - 2 * half :: -hop][:FRAMES]
        return weights @ np.add(first, second, out=both).T

    return bank


class Spectrograms:
    """For one thread."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._banks = (
            _narrow_bank(arrays["low_shapes"], arrays["low_filters"]),
            _symmetric_bank(arrays["high_filters"]),
        )
        self._powers, self._gains, self._offsets = (
            arrays[name] for name in ("powers", "gains", "offsets")
        )
        self._exact = [(arrays[f"taper_{number}"], arrays[f"mel_{number}"]) for number in (0, 1)]
        self._padded = np.zeros((2, 2 * PATCHES[1], 2 * PATCHES[2]), np.float32)

    def __call__(self, samples: np.ndarray) -> np.ndarray:
        """`PATCHES` without their first axis, from one window of float32 at 48 kHz."""
        scaled = samples - samples.min()
        scaled /= (scaled.max() + np.float32(1e-6)) / 2
        scaled -= 1
        spaced = samples[::256]
        has_silence = ((spaced[2:] == spaced[1:-1]) & (spaced[2:] == spaced[:-2])).any()
        for channel, bank in enumerate(self._banks):
            levels = bank(scaled)
            if has_silence:
                _mend_silence(levels, scaled, *self._exact[channel])
            np.power(np.abs(levels, out=levels), 2 * self._powers[channel], out=levels)
            levels *= self._gains[channel]
            np.add(levels, self._offsets[channel], out=self._padded[channel, 1:-1, 3:-4])
        patches = self._padded.reshape(2, PATCHES[1], 2, PATCHES[2], 2)
        by_kind = patches.transpose(0, 2, 4, 1, 3).reshape(PATCHES[3], -1)
        return np.ascontiguousarray(by_kind.T).reshape(PATCHES[1:])


def _mend_silence(
    levels: np.ndarray, scaled: np.ndarray, taper: np.ndarray, mel: np.ndarray
) -> None:
    """In digital silence, such as a last window's padding, BirdNET hears its own rounding.

    Frames that are mostly silent are made in its way, to get its answers.
    """
    starts = np.arange(FRAMES) * HOPS[len(taper)]
    changes = np.r_[0, np.cumsum(scaled[1:] != scaled[:-1])]
    moving = changes[starts + len(taper) - 1] - changes[starts]
    quiet = np.flatnonzero(moving < len(taper) // 4)
    # Frames within one stretch of silence are all alike.
    kinds = np.where(moving[quiet] == 0, changes[starts[quiet]], -1 - quiet)
    _, firsts, kind_of = np.unique(kinds, return_index=True, return_inverse=True)
    frames = sliding_window_view(scaled, len(taper))[starts[quiet[firsts]]]
    spectra = np.fft.rfft((frames * taper).astype(np.float64)).real
    levels[:, quiet] = (mel @ spectra.astype(np.float32).T)[:, kind_of]


def patch_kernel(kernel: np.ndarray) -> np.ndarray:
    """The first convolution's (filters, 4, 8, 2) kernel, for `PATCHES` at a stride of 1."""
    return kernel.reshape(-1, 2, 2, 4, 2, 2).transpose(0, 1, 3, 5, 2, 4).reshape(-1, 2, 4, 8)


def resampled(samples: np.ndarray, rate: int) -> np.ndarray:
    """A whole window at 48 kHz. By FFT, as BirdNET's makers do, so that the answers are theirs."""
    if rate != RATE:
        count, shorter = round(len(samples) * RATE / rate), min(rate, RATE)
        spectrum = np.fft.rfft(samples, norm="forward")
        if (edge := len(samples) if shorter == rate else count) % 2 == 0:
            spectrum[edge // 2] *= 0.5 if shorter == rate else 2
        samples = np.fft.irfft(spectrum, max(count, 1), norm="forward")
    return np.pad(samples, (0, WINDOW - len(samples))) if len(samples) < WINDOW else samples
