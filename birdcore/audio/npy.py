"""Waveforms saved by NumPy, as in the Kaggle test set. Pickles are never loaded."""

from pathlib import Path
from tokenize import TokenError

import numpy as np

from birdcore.audio.errors import UnknownRate, UnreadableAudio
from birdcore.audio.source import SampleSource, as_samples

MAGIC = b"\x93NUMPY"


class NpySource(SampleSource):
    def __init__(self, path: Path, rate: int | None) -> None:
        super().__init__()
        try:
            array = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
            raise UnreadableAudio(
                "The .npy file is damaged, or holds Python objects, which are never loaded."
            ) from error
        is_sound = array.dtype.kind == "f" or (array.dtype.kind in "iu" and array.itemsize <= 4)
        if not is_sound or array.ndim not in (1, 2):
            raise UnreadableAudio(
                "The .npy file is not a waveform of floats or of 8 to 32-bit integers."
            )
        if not rate:
            raise UnknownRate
        waveform = np.atleast_2d(array)
        self._waveform = waveform if len(waveform) > waveform.shape[1] else waveform.T
        self.rate = rate
        self.frames, self.channels = self._waveform.shape if array.size else (0, 1)

    def read(self, start: int, stop: int) -> np.ndarray:
        return as_samples(np.array(self._waveform[start:stop], order="C"))

    def close(self) -> None:
        self._waveform = np.empty((0, 0))  # unmaps the file
