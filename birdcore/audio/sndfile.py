"""FLAC, Ogg, AIFF and the compressed kinds of WAV, through libsndfile."""

import os
from pathlib import Path

import numpy as np
import soundfile

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.source import SampleSource

_WIDTHS = {"PCM_S8": 1, "PCM_U8": 1, "PCM_16": 2, "PCM_24": 3}
_OPUS_RUN_UP_SECONDS = 0.2  # its decoder needs 80 ms to settle after a seek
_LONGEST_VORBIS_PAGE = 255 * 2048  # frames


class SndfileSource(SampleSource):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._file = _opened(path)
        self.rate, self.channels = self._file.samplerate, self._file.channels
        self.frames = self._file.frames
        self.lossy = self._file.format == "OGG"
        self._type = "int16" if self._file.subtype == "PCM_16" else "float32"
        self.tags = {b"ICMT": self._file.comment.encode(), b"IART": self._file.artist.encode()}
        self.width = _WIDTHS.get(self._file.subtype, 0)
        self._whole: np.ndarray | None = None  # a short file is fingerprinted, and then scored

    def ends_as_declared(self) -> bool:
        try:
            self.read(max(self.frames - 1, 0), self.frames)
        except UnreadableAudio:
            return False
        return True

    def read(self, start: int, stop: int) -> np.ndarray:
        if self._whole is not None:
            return self._whole[start:stop]
        try:
            self._go_to(start)
            samples = self._file.read(stop - start, self._type, always_2d=True)
            if len(samples) == stop - start:
                self._whole = samples if len(samples) == self.frames else None
                return samples
        except soundfile.LibsndfileError:
            self._path.stat()  # a drive that has gone is not a damaged file
        raise UnreadableAudio(f"The audio is damaged after {start // self.rate:,} s.")

    def _go_to(self, start: int) -> None:
        here = start
        if self._file.subtype == "OPUS":
            here = self._file.seek(max(start - int(_OPUS_RUN_UP_SECONDS * self.rate), 0))
        elif self._file.subtype != "VORBIS":
            self._file.seek(start)
        elif not 0 <= start - (here := self._file.tell()) <= _LONGEST_VORBIS_PAGE:
            # libsndfile 1.2 lands in the wrong place once it has read, and in the last page.
            self._file.close()
            self._file = _opened(self._path)
            here = self._file.seek(max(min(start, self.frames - _LONGEST_VORBIS_PAGE), 0))
        for skipped in range(here, start, self.rate):
            self._file.read(min(self.rate, start - skipped), self._type)

    def close(self) -> None:
        self._file.close()


def _opened(path: Path) -> soundfile.SoundFile:
    try:
        return soundfile.SoundFile(str(path) if os.name == "nt" else os.fsencode(path))
    except (soundfile.LibsndfileError, TypeError) as error:
        raise UnreadableAudio(
            "The file is not audio of a known kind, or its header is damaged."
        ) from error
