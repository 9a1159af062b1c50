"""Each window's embedding, at a byte a value, in one file outside the database and its backups.

Every row carries its own check, so a file that is damaged, cut short or gone only means that some
rows read as lost.
"""

import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from birdcore.detection.head import Head, Stack
from birdcore.project.errors import explaining_file_errors
from birdcore.project.storage import layout
from birdcore.species.model import About

_ROWS_AT_ONCE = 2048
_ROWS_MULTIPLIED = 256  # as float32, they stay in the processor's cache
_ROWS_A_TASK = 2**15
_MOST_THREADS = 4
_SALT = 0x9E3779B9


@dataclass(frozen=True)
class Embeddings:
    """`codes` times `scale` gives the values. A silent or unreadable window has a scale of 0."""

    codes: np.ndarray
    scale: np.ndarray
    length: np.ndarray  # of the values

    @classmethod
    def of(cls, values: np.ndarray) -> "Embeddings":
        """From values that are never negative."""
        scale = (values.max(axis=1) / 255).astype(np.float32)
        codes = np.rint(values / np.maximum(scale, 1e-20)[:, None]).clip(0, 255).astype(np.uint8)
        return cls(codes, scale, np.linalg.norm(codes.astype(np.float32), axis=1) * scale)

    @property
    def values(self) -> np.ndarray:
        return self.codes * self.scale[:, None]

    def only(self, rows: np.ndarray | slice) -> "Embeddings":
        return Embeddings(self.codes[rows], self.scale[rows], self.length[rows])

    def times(self, matrix: np.ndarray) -> np.ndarray:
        """`values @ matrix`, for a matrix of float32, without making the values."""
        products = np.empty((len(self.scale), matrix.shape[1]), np.float32)
        for first in range(0, len(products), _ROWS_MULTIPLIED):
            some = slice(first, first + _ROWS_MULTIPLIED)
            products[some] = self.codes[some].astype(np.float32) @ matrix
        return products * self.scale[:, None]


Measure = Callable[[Embeddings], np.ndarray]  # a row of numbers for each window


def head_measure(head: Head) -> Measure:
    stack = Stack([head])
    return lambda rows: stack.finish(rows.times(stack.weights))


class EmbeddingFile:
    def __init__(self, project_folder: Path, about: About) -> None:
        self._project_folder = project_folder
        name = re.sub(r"[^\w.-]", "", about.embedder)
        self._path = project_folder / layout.EMBEDDINGS / f"{name}.windows"
        self._row = np.dtype(
            [("codes", "u1", about.width), ("scale", "<f4"), ("length", "<f4"), ("check", "<u4")]
        )

    def state(self) -> list[int]:
        """Changes whenever the file is written to."""
        with suppress(OSError):
            status = self._path.stat()
            return [status.st_size, status.st_mtime_ns]
        return []

    def write(self, position: int, embeddings: Embeddings) -> None:
        rows = np.zeros(len(embeddings.scale), self._row)
        rows["codes"], rows["scale"], rows["length"] = vars(embeddings).values()
        rows["check"] = _checks(rows, position)
        with explaining_file_errors(self._project_folder):
            self._path.parent.mkdir(exist_ok=True)
            self._path.open("ab").close()
            with self._path.open("r+b") as file:
                file.seek(position * self._row.itemsize)
                file.write(rows.data)

    def read(self, start: int, stop: int) -> tuple[Embeddings, np.ndarray]:
        """The rows, and whether each is sound. One that is not reads as silent."""
        rows, filled = np.empty(stop - start, self._row), 0
        with suppress(OSError), self._path.open("rb") as file:
            file.seek(start * self._row.itemsize)
            filled = file.readinto(rows.view(np.uint8).data)
        rows.view(np.uint8)[filled:] = 0
        whole = rows["check"] == _checks(rows, start)
        scale, length = (np.where(whole, rows[name], 0) for name in ("scale", "length"))
        return Embeddings(rows["codes"], scale, length), whole

    def at(self, positions: np.ndarray) -> Embeddings:
        """Like `read`, for rows anywhere in the file."""
        runs = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
        found = [self.read(run[0], run[-1] + 1)[0] for run in runs if len(run)]
        columns = (vars(one).values() for one in found or [self.read(0, 1)[0].only(slice(0))])
        return Embeddings(*map(np.concatenate, zip(*columns, strict=True)))

    def measure(self, measure: Measure, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Of every row in a range, NaN where it is silent or lost; and whether each is sound."""

        def task(first: int) -> tuple[np.ndarray, np.ndarray]:
            found, wholes = [], []
            for place in range(first, min(first + _ROWS_A_TASK, stop), _ROWS_AT_ONCE):
                rows, whole = self.read(place, min(place + _ROWS_AT_ONCE, stop))
                found.append(np.where(rows.scale[:, None] > 0, measure(rows), np.float32("nan")))
                wholes.append(whole)
            return np.concatenate(found), np.concatenate(wholes)

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            values, wholes = zip(*threads.map(task, range(start, stop, _ROWS_A_TASK)), strict=True)
        return np.concatenate(values), np.concatenate(wholes)


def _checks(rows: np.ndarray, position: int) -> np.ndarray:
    """The position is part of it, so that zeros and rows from elsewhere both fail."""
    words = rows.view("<u4").reshape(len(rows), -1)[:, :-1]
    places = np.arange(position + 1, position + len(rows) + 1).astype(np.uint32)
    return np.einsum("ij->i", words) + places * np.uint32(_SALT)
