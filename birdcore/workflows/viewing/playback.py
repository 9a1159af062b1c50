"""A stretch of a recording, made ready for a sound device."""

import numpy as np
import soxr

from birdcore.project.recording import Clip
from birdcore.workflows.viewing.clip_view import read_stretch

COMFORTABLE_PEAK = 0.4
MOST_GAIN = 100.0  # 40 dB
_FADE_SECONDS = 0.004
_BAND_EDGE_HZ = 60.0


def audible(
    clip: Clip,
    start: float,
    end: float,
    *,
    output_rate: int,
    band: tuple[float, float] | None = None,
    speed: float = 1.0,
    automatic_gain: bool = True,
    channel: int = 0,
) -> np.ndarray:
    """Seconds `start` to `end` of the clip's recording as int16, keeping only `band` (Hz).

    Speed works as on tape: half speed is an octave lower, which brings high calls into hearing.
    """
    samples = read_stretch(clip, round(start * clip.rate), round(end * clip.rate), channel)
    if len(samples) < 2:
        return np.zeros(0, np.int16)
    samples = samples - samples.mean()
    fade = np.linspace(0, 1, min(len(samples) // 2, round(_FADE_SECONDS * clip.rate)))
    samples[: len(fade)] *= fade
    samples[len(samples) - len(fade) :] *= fade[::-1]
    if band:
        samples = band_pass(samples, clip.rate, *band)
    samples = soxr.resample(samples, clip.rate * speed, output_rate)
    peak = float(np.abs(samples).max(initial=0))
    if automatic_gain and peak > 0:
        # Judged without the loudest instants, so that one click does not keep a clip quiet.
        # Steady hiss is tiring, so it is raised less than calls are.
        level = max(
            float(np.percentile(np.abs(samples[::7]), 99.9)), peak / 20, 7 * float(samples.std())
        )
        if level < COMFORTABLE_PEAK:
            return _as_int16(np.tanh(samples * min(MOST_GAIN, COMFORTABLE_PEAK / level)))
    return _as_int16(samples / max(1.0, peak))


def band_pass(samples: np.ndarray, rate: int, low_hz: float, high_hz: float) -> np.ndarray:
    hz = np.fft.rfftfreq(len(samples), 1 / rate)
    corners = [low_hz - _BAND_EDGE_HZ, low_hz, high_hz, high_hz + _BAND_EDGE_HZ]
    kept = np.fft.rfft(samples) * np.interp(hz, corners, [0, 1, 1, 0])
    return np.fft.irfft(kept, len(samples))


def _as_int16(samples: np.ndarray) -> np.ndarray:
    return np.round(samples * 32767).astype(np.int16)
