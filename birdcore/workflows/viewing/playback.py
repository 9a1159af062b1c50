"""A stretch of a recording, made ready for a sound device."""

import numpy as np
import soxr

from birdcore.project.recording import Clip, Recording
from birdcore.workflows.viewing.clip_view import read_stretch

COMFORTABLE_PEAK = 0.4
MOST_GAIN = 100.0  # 40 dB
PIECE_SECONDS = 4  # of listening
LONGEST_PASSAGE = 300  # seconds, for what is played in one piece
_RAMP_SECONDS = 0.3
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
    end = min(end, start + LONGEST_PASSAGE * min(speed, 1))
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
    gain = _gain_for(samples, automatic_gain)
    return _as_int16(np.tanh(samples * gain) if gain > 1 else samples * gain)


class Tape:
    """Sound in pieces that join without a gap or a click, from one recording into the next."""

    def __init__(
        self, *, output_rate: int, speed: float, automatic_gain: bool, channel: int
    ) -> None:
        self._output_rate, self._speed = output_rate, speed
        self._automatic_gain, self._channel = automatic_gain, channel
        self._rate, self._last = 0, (0.0, 0.0)  # the offset and gain at the last piece's end

    def piece(self, recording: Recording, start: float) -> tuple[np.ndarray, float]:
        """As int16, and the second at which the next begins."""
        first = round(start * recording.rate)
        stop = min(first + round(PIECE_SECONDS * self._speed * recording.rate), recording.frames)
        clip = Clip(recording.first_clip, recording, first, stop)
        samples = read_stretch(clip, first, stop, self._channel)
        if len(samples):
            offset = float(samples.mean())
            now = offset, _gain_for(samples - offset, self._automatic_gain)
            ramp = np.minimum(
                np.arange(len(samples), dtype=np.float32) / (_RAMP_SECONDS * recording.rate), 1
            )
            before = self._last if self._rate else (offset, now[1])
            offsets, gains = (
                old + (new - old) * ramp for old, new in zip(before, now, strict=True)
            )
            samples, self._last = (samples - offsets) * gains, now
        if recording.rate != self._rate:
            self._rate = recording.rate
            self._resampler = soxr.ResampleStream(self._rate * self._speed, self._output_rate, 1)
        samples = self._resampler.resample_chunk(samples.astype(np.float32))
        soft = np.tanh(samples) if self._automatic_gain else samples.clip(-1, 1)
        return _as_int16(soft), stop / recording.rate


def _gain_for(samples: np.ndarray, automatic: bool) -> float:
    peak = float(np.abs(samples).max(initial=0))
    if automatic and peak > 0:
        # Judged without the loudest instants, so that one click does not keep a clip quiet.
        # Steady hiss is tiring, so it is raised less than calls are.
        level = max(
            float(np.percentile(np.abs(samples[::7]), 99.9)), peak / 20, 7 * float(samples.std())
        )
        if level < COMFORTABLE_PEAK:
            return min(MOST_GAIN, COMFORTABLE_PEAK / level)
    return 1 / max(1.0, peak)


def band_pass(samples: np.ndarray, rate: int, low_hz: float, high_hz: float) -> np.ndarray:
    hz = np.fft.rfftfreq(len(samples), 1 / rate)
    corners = [low_hz - _BAND_EDGE_HZ, low_hz, high_hz, high_hz + _BAND_EDGE_HZ]
    kept = np.fft.rfft(samples) * np.interp(hz, corners, [0, 1, 1, 0])
    return np.fft.irfft(kept, len(samples))


def _as_int16(samples: np.ndarray) -> np.ndarray:
    return np.round(samples * 32767).astype(np.int16)
