"""Lossy audio that is the same however it is reached."""

from collections import OrderedDict

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.audio.source import SampleSource

_BLOCKS_KEPT = 3  # a clip, and context on either side


class LossyBlocks:
    """Decodes in fixed blocks, each from its own run-up.

    A lossy decoder carries state, so the same moment sounds slightly different after a seek.
    Going through fixed blocks makes a stretch equal to the same stretch of a full read, and a
    clip's score independent of how a file was shared out between workers.
    """

    def __init__(self, source: SampleSource) -> None:
        self._source = source
        self._length = CLIP_SECONDS * source.rate
        self._kept: OrderedDict[int, np.ndarray] = OrderedDict()

    def read(self, start: int, stop: int) -> np.ndarray:
        parts = [
            self._block(begin)[max(start - begin, 0) : stop - begin]
            for begin in range(start - start % self._length, stop, self._length)
        ]
        return np.concatenate(parts)

    def _block(self, begin: int) -> np.ndarray:
        if begin not in self._kept:
            end = min(begin + self._length, self._source.frames)
            self._kept[begin] = self._source.read(begin, end)
            if len(self._kept) > _BLOCKS_KEPT:
                self._kept.popitem(last=False)
        self._kept.move_to_end(begin)
        return self._kept[begin]
