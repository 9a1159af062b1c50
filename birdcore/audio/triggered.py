"""AudioMoth triggered recordings, with the skipped silence put back.

The recorder replaces N 512-byte blocks of quiet by one block that spells N, low bit first, in
32 samples of +1 and -1, followed by zeros. Blocks are counted from the start of the file.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from birdcore.audio.source import SampleSource

_BLOCK = 256  # samples
_BITS = 32
_BLOCKS_AT_ONCE = 8192
_COMMENT = re.compile(rb"Amplitude threshold was|Frequency trigger")
_NAME = re.compile(r"\d{6}T\.wav\s*$", re.IGNORECASE | re.MULTILINE)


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
        assert stored.payload
        self._stored = stored
        self.rate, self.channels = stored.rate, stored.channels
        self.repairs, self.tags, self.payload = stored.repairs, stored.tags, stored.payload
        markers, blocks = _find_markers(path, path.stat().st_mtime_ns, *stored.payload)
        self.has_gaps = len(markers) > 0
        added = np.concatenate([[0], np.cumsum((blocks - 1) * _BLOCK)])
        # The runs of real sound between the markers.
        self._stored_starts = np.concatenate([[0], markers + _BLOCK])
        self._lengths = np.append(markers, stored.frames) - self._stored_starts
        self._starts = self._stored_starts + added
        self.frames = stored.frames + int(added[-1])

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


@lru_cache(maxsize=16)  # finding them means reading the whole file
def _find_markers(path: Path, modified: int, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """Each marker's stored frame, and the number of blocks that it stands for."""
    positions, counts = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    block_bytes = 2 * _BLOCK
    with path.open("rb") as file:
        for offset in range(start + -start % block_bytes, end, _BLOCKS_AT_ONCE * block_bytes):
            file.seek(offset)
            raw = file.read(min(_BLOCKS_AT_ONCE * block_bytes, end - offset))
            blocks = np.frombuffer(raw, "<i2", len(raw) // block_bytes * _BLOCK).reshape(-1, _BLOCK)
            rows = np.flatnonzero((np.abs(blocks[:, :_BITS]) == 1).all(axis=1))
            count = (blocks[rows, :_BITS] == 1) @ (1 << np.arange(_BITS, dtype=np.int64))
            real = ~blocks[rows, _BITS:].any(axis=1) & (count > 0)
            positions.append((offset - start) // 2 + rows[real] * _BLOCK)
            counts.append(count[real])
    return np.concatenate(positions), np.concatenate(counts)
