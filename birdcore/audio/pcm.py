"""Uncompressed WAV, read straight into an array: no conversion is faster than none."""

import errno
from typing import BinaryIO

import numpy as np

from birdcore.audio.riff import Format, Layout
from birdcore.audio.source import SampleSource, as_samples

_INTEGER, _FLOAT = 1, 3
_TYPES = {
    (_INTEGER, 1): "u1",
    (_INTEGER, 2): "<i2",
    (_INTEGER, 3): "<i4",
    (_INTEGER, 4): "<i4",
    (_FLOAT, 4): "<f4",
    (_FLOAT, 8): "<f8",
}


def is_pcm(form: Format) -> bool:
    return form.channels > 0 and (form.encoding, form.bytes_a_frame / form.channels) in _TYPES


class PcmSource(SampleSource):
    def __init__(self, file: BinaryIO, layout: Layout, rate: int) -> None:
        super().__init__()
        form = layout.format
        self._file = file
        self._start = layout.start
        self._width = form.bytes_a_frame // form.channels
        self._type = np.dtype(_TYPES[form.encoding, self._width])
        self.rate, self.channels = rate, form.channels
        self.frames = layout.size // form.bytes_a_frame
        self.tags = layout.tags
        self.width = self._width * (self._width < 4)
        self.payload = (layout.start, layout.start + self.frames * form.bytes_a_frame)
        if layout.repair:
            self.note_repair(layout.repair)

    def read(self, start: int, stop: int) -> np.ndarray:
        count = (stop - start) * self.channels
        # A 24-bit sample is read as 32 bits, together with the byte before it.
        spare = self._type.itemsize - self._width
        raw = np.empty(count * self._width + spare, dtype=np.uint8)
        self._file.seek(self._start + start * self.channels * self._width - spare)
        if self._file.readinto(raw) != len(raw):  # type: ignore[attr-defined]
            raise OSError(errno.EIO, "it became shorter while it was being read")
        stored: np.ndarray = np.ndarray((count,), self._type, raw, strides=(self._width,))
        if spare:
            stored = stored & ~0xFF
        return as_samples(stored).reshape(-1, self.channels)

    def close(self) -> None:
        self._file.close()
