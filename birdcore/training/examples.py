"""Labelled features on disk, read a clip at a time so that memory stays flat."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from birdcore.features.model_input import liveliest

_FEATURES, _INDEX = "features.f16", "examples.npz"


def write_examples(folder: Path, examples: Iterable[tuple[int, np.ndarray, bool]]) -> np.ndarray:
    """Store (id, model input, label) triples. Returns the ids in their stored order."""
    rows = []
    with (folder / _FEATURES).open("wb") as file:
        for key, channels, label in examples:
            features = liveliest(channels)
            rows.append((key, file.tell(), *features.shape, label))
            file.write(features.astype(np.float16).tobytes())
    table = np.array(rows, np.int64).reshape(-1, 5)
    np.savez(folder / _INDEX, table=table)
    return table[:, 0]


class Examples:
    def __init__(self, folder: Path) -> None:
        self._path = folder / _FEATURES
        with np.load(folder / _INDEX) as index:
            self._table = index["table"]
        self.labels = self._table[:, 4].astype(np.float32)

    def features(self, row: int) -> np.ndarray:
        _, offset, frames, bands, _ = self._table[row]
        stored = np.fromfile(self._path, np.float16, frames * bands, offset=offset)
        return stored.reshape(frames, bands).astype(np.float32)
