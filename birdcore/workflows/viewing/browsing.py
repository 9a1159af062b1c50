"""Pictures of any stretch of a recording, in time and memory that do not grow with its length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from birdcore.audio.channels import are_apart
from birdcore.audio.errors import UnavailableAudio, UnreadableAudio
from birdcore.audio.reader import Audio
from birdcore.features.display import (
    DisplaySettings,
    Spectrogram,
    fine_picture,
    sampled_picture,
    window_for,
)
from birdcore.progress import Progress
from birdcore.project.recording import Clip, Recording
from birdcore.workflows.recording_audio import open_recording

ROWS, COLUMNS = 256, 2400
_READ_WHOLE = 9_000_000  # samples: three minutes at 48 kHz
# Columns, and the windows that each is made from: a quick look, and then a sharp one.
_PASSES = ((600, 2), (COLUMNS, 4))
_PASSES_IF_COMPRESSED = ((80, 2), (600, 8), (COLUMNS, 4))
_SAMPLES_A_PASS = 8_000_000
_COLUMNS_AT_ONCE = 40


class Stretch(NamedTuple):
    start: float  # seconds within the recording
    end: float
    picture: Spectrogram


def whole(recording: Recording) -> Clip:
    """The recording as one clip, for what draws and plays clips."""
    return Clip(recording.first_clip, recording, 0, recording.frames)


def pictures(
    recording: Recording,
    start: float,
    end: float,
    settings: DisplaySettings,
    channel: int,
    progress: Progress,
) -> Iterator[Stretch]:
    """Ever sharper ones of the stretch. `channel` counts from 1; 0 is all of them."""
    first, stop = (
        max(round(start * recording.rate), 0),
        min(round(end * recording.rate), recording.frames),
    )
    seconds = first / recording.rate, stop / recording.rate
    with open_recording(recording) as audio:
        chosen = (
            channel - 1 if are_apart(audio.channels) and 0 < channel <= audio.channels else None
        )
        is_short = (stop - first) * audio.channels <= _READ_WHOLE
        passes = _PASSES if audio.source.payload else _PASSES_IF_COMPRESSED
        quick = (stop - first) * audio.channels <= _READ_WHOLE / 6
        for columns, windows in () if quick else passes[: 1 if is_short else None]:
            window = window_for(audio.rate, settings)
            length = window * max(min(windows, _SAMPLES_A_PASS // (columns * window)), 1)
            middles = np.linspace(first, stop, 2 * columns + 1)[1::2].reshape(-1, _COLUMNS_AT_ONCE)
            blocks = (_snippets(audio, some, length, chosen, progress) for some in middles)
            yield Stretch(*seconds, sampled_picture(blocks, audio.rate, settings, rows=ROWS))
        if is_short:
            progress.check()
            samples = audio.read_channel(first, stop, chosen)
            yield Stretch(
                *seconds, fine_picture(samples, audio.rate, settings, rows=ROWS, columns=COLUMNS)
            )


def _snippets(
    audio: Audio, middles: np.ndarray, length: int, channel: int | None, progress: Progress
) -> np.ndarray:
    snippets = np.zeros((len(middles), length), np.float32)
    for snippet, middle in zip(snippets, middles.astype(int).tolist(), strict=True):
        progress.check()
        try:
            snippet[:] = audio.glimpse(middle - length // 2, length, channel)
        except UnavailableAudio:
            raise
        except UnreadableAudio:
            continue  # damage shows as silence
    return snippets
