"""From a clip's audio to the array that a network takes."""

from functools import cache

import numpy as np

from birdcore.features.logmel import RELATIVE_FLOOR, log_mel
from birdcore.features.settings import FeatureSettings

SILENCE = float(np.log(RELATIVE_FLOOR))


def model_input(samples: np.ndarray, rate: int, settings: FeatureSettings) -> np.ndarray:
    """The clip's log-mel as float16 (frames, bands); for samples in rows, one such for each.

    Fresh and cached features are rounded alike, so they give the same score.
    """
    if samples.ndim == 2:
        return np.stack([model_input(channel, rate, settings) for channel in samples])
    return log_mel(samples, rate, settings).astype(np.float16)


def band_medians(features: np.ndarray) -> np.ndarray:
    """Each band's typical value: the steady background. Digital silence is left out."""
    frames = features[::3]
    # Removing the clip's DC offset turns silence into a hum, which shows in the lower bands.
    sounding = frames[frames[:, frames.shape[1] // 2 :].max(axis=1) > SILENCE + 1]
    ordered = np.sort((sounding if len(sounding) else frames).T)
    return ordered[:, ordered.shape[1] // 2]


def liveliest(features: np.ndarray) -> np.ndarray:
    """Of a `model_input` with channels, the one that rises most above its background."""
    if features.ndim == 2:
        return features
    return max(features, key=lambda one: np.percentile(with_foreground(one)[..., 0], 99.9))


def with_foreground(features: np.ndarray) -> np.ndarray:
    """Relative features as (frames, bands, 2): what rises above the background, and the whole."""
    is_half = features.dtype == np.float16
    features = _widened().take(features.view(np.uint16)) if is_half else features
    channels = np.empty((*features.shape, 2), np.float32)
    np.subtract(features, band_medians(features), out=channels[..., 0])
    channels[..., 1] = features
    return channels


@cache
def _widened() -> np.ndarray:
    """Every float16 as float32: looking one up is three times as quick as NumPy's conversion."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def windows_of(features: np.ndarray, frames: int) -> np.ndarray:
    """The fewest windows of `frames` that cover a clip, as (windows, frames, bands).

    A short clip is repeated to fill one window; a long one gets windows that overlap.
    """
    spare = len(features) - frames
    # Rounding the hop to whole samples moves a clip's frame count by up to 1%.
    if spare <= frames // 100:
        return features[np.arange(frames) % len(features)][None]
    starts = np.linspace(0, spare, -(-len(features) // frames)).astype(int)
    return np.stack([features[start : start + frames] for start in starts])


def network_input(
    features: np.ndarray, settings: FeatureSettings, frames: int | None
) -> np.ndarray:
    """float32 (windows, frames, bands, channels) for a network of fixed or of any (None) length."""
    channels = with_foreground(features) if settings.relative else features[..., None]
    windows = channels[None] if frames is None else windows_of(channels, frames)
    return windows.astype(np.float32, copy=False)
