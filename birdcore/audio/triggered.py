"""AudioMoth triggered recordings, with the skipped silence put back.

The recorder replaces N 512-byte blocks of quiet by one block that spells N, low bit first, in
32 samples of +1 and -1, followed by zeros. Blocks are counted from the start of the file as
the recorder wrote it, so added metadata or another container shifts them all alike.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from birdcore.audio.source import SampleSource

_BLOCK = 256  # samples
_BITS = 32
_SAMPLES_AT_ONCE = 2_000_000
_STRIDE = (_BLOCK - _BITS) // 2  # every marker has two zeros this far apart on the grid
_FILES_REMEMBERED = 16  # finding the markers means reading the whole file
_found: dict[tuple[Path, int, int], tuple[np.ndarray, np.ndarray]] = {}
_COMMENT = re.compile(rb"Amplitude threshold was|Frequency trigger")
_NAME = re.compile(r"\d{6}T\.(wav|flac)\s*$", re.IGNORECASE | re.MULTILINE)


def is_triggered(path: Path, tags: Mapping[bytes, bytes]) -> bool:
    return bool(
        _COMMENT.search(tags.get(b"ICMT", b""))
        or _NAME.search(path.name)
        or _NAME.search(tags.get(b"guan", b"").decode("latin-1"))
    )


class TriggeredSource(SampleSource):
    """Wraps the 16-bit mono samples as they are stored."""

    def __init__(self, stored: SampleSource, path: Path) -> None:
        super().__init__()
        self._stored = stored
        self.rate, self.channels = stored.rate, stored.channels
        self.repairs, self.tags, self.payload = stored.repairs, stored.tags, stored.payload
        key = path, path.stat().st_mtime_ns, stored.frames
        markers, blocks = found = _found.get(key) or _find_markers(stored)
        if len(_found) >= _FILES_REMEMBERED:
            _found.clear()
        _found[key] = found
        self.has_gaps = len(markers) > 0
        added = np.concatenate([[0], np.cumsum((blocks - 1) * _BLOCK)])
        # The runs of real sound between the markers.
        self._stored_starts = np.concatenate([[0], markers + _BLOCK])
        self._lengths = np.append(markers, stored.frames) - self._stored_starts
        self._starts = self._stored_starts + added
        self.frames = stored.frames + int(added[-1])

    @property
    def stored(self) -> SampleSource:
        return self._stored

    def read(self, start: int, stop: int) -> np.ndarray:
        samples = np.zeros((stop - start, 1), dtype=np.int16)
        first, last = np.searchsorted(self._starts, [start + 1, stop])
        for run in range(first - 1, last):
            begin = int(self._starts[run])
            low, high = max(begin, start), min(begin + int(self._lengths[run]), stop)
            if low < high:
                shift = int(self._stored_starts[run]) - begin
                samples[low - start : high - start] = self._stored.read(low + shift, high + shift)
        return samples

    def recorded_before(self, positions: np.ndarray) -> np.ndarray:
        """How many frames before each position were really recorded."""
        run = np.searchsorted(self._starts, positions, side="right") - 1
        earlier = np.cumsum(self._lengths) - self._lengths
        return earlier[run] + np.minimum(positions - self._starts[run], self._lengths[run])

    def close(self) -> None:
        self._stored.close()


def _find_markers(stored: SampleSource) -> tuple[np.ndarray, np.ndarray]:
    """Each marker's stored frame, and the number of blocks that it stands for."""
    found = [np.empty((2, 0), np.int64)]
    for start in range(0, stored.frames, _SAMPLES_AT_ONCE):
        stop = min(start + _SAMPLES_AT_ONCE + _BLOCK - 1, stored.frames)
        found.append(_markers_in(stored.read(start, stop)[:, 0]) + np.array([[start], [0]]))
    positions, counts = np.concatenate(found, axis=1)
    aligned = positions % _BLOCK == np.bincount(positions % _BLOCK, minlength=1).argmax()
    return positions[aligned], counts[aligned]


def _markers_in(samples: np.ndarray) -> np.ndarray:
    zero = samples[::_STRIDE] == 0
    inside = (np.flatnonzero(zero[1:-1] & zero[2:]) + 1) * _STRIDE
    before = samples[inside[:, None] - np.arange(1, _STRIDE + 1)] != 0
    starts = (inside - before.argmax(axis=1) - _BITS)[before.any(axis=1)]
    starts = starts[(starts >= 0) & (starts + _BLOCK <= len(samples))]
    blocks = samples[starts[:, None] + np.arange(_BLOCK)]
    counts = (blocks[:, :_BITS] == 1) @ (1 << np.arange(_BITS, dtype=np.int64))
    real = (np.abs(blocks[:, :_BITS]) == 1).all(axis=1) & ~blocks[:, _BITS:].any(axis=1)
    return np.array([starts, counts])[:, real & (counts > 0)]
