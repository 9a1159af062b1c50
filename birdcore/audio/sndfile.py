"""FLAC, Ogg, AIFF and the compressed kinds of WAV, through libsndfile."""

import os
from pathlib import Path

import numpy as np
import soundfile

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.source import Source

# An Opus decoder needs 80 ms to settle after a seek.
_RUN_UP_SECONDS = 0.2


class SndfileSource(Source):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        try:
            self._file = soundfile.SoundFile(str(path) if os.name == "nt" else os.fsencode(path))
        except (soundfile.LibsndfileError, TypeError) as error:
            raise UnreadableAudio(
                "The file is not audio of a known kind, or its header is damaged."
            ) from error
        self.rate, self.channels = self._file.samplerate, self._file.channels
        self.frames = self._file.frames
        self.lossy = self._file.format == "OGG"
        self._type = "int16" if self._file.subtype == "PCM_16" else "float32"
        self.tags = {b"ICMT": self._file.comment.encode(), b"IART": self._file.artist.encode()}

    def ends_as_declared(self) -> bool:
        try:
            self.read(max(self.frames - 1, 0), self.frames)
        except UnreadableAudio:
            return False
        return True

    def read(self, start: int, stop: int) -> np.ndarray:
        run_up = min(start, int(_RUN_UP_SECONDS * self.rate)) if self.lossy else 0
        try:
            self._file.seek(start - run_up)
            samples = self._file.read(stop - start + run_up, self._type, always_2d=True)[run_up:]
            if len(samples) == stop - start:
                return samples
        except soundfile.LibsndfileError:
            self._path.stat()  # a drive that has gone is not a damaged file
        raise UnreadableAudio(f"The audio is damaged after {start // self.rate:,} s.")

    def close(self) -> None:
        self._file.close()
