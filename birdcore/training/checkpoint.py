"""Lets a long run that was cancelled or killed carry on near where it stopped."""

import time
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from birdcore.files import replacing

EVERY_SECONDS = 120.0


class Checkpoint:
    """The values of Keras variables, in one file. A run shorter than the interval writes none."""

    def __init__(self, path: Path | None, variables: list[Any]) -> None:
        self._path, self._variables = path, variables
        self._due = time.monotonic() + EVERY_SECONDS

    def restore(self) -> None:
        """A file that is missing, damaged or of another network only means starting afresh."""
        if self._path is None:
            return
        with (
            suppress(OSError, EOFError, ValueError, zipfile.BadZipFile),
            self._path.open("rb") as file,  # NumPy leaves a damaged archive open
            np.load(file, allow_pickle=False) as stored,
        ):
            values = list(stored.values())
            if [value.shape for value in values] == [tuple(v.shape) for v in self._variables]:
                for variable, value in zip(self._variables, values, strict=True):
                    variable.assign(value)

    def save_if_due(self) -> None:
        if self._path is None or time.monotonic() < self._due:
            return
        self._path.parent.mkdir(exist_ok=True)
        with replacing(self._path) as scratch:
            np.savez(scratch, *(variable.numpy() for variable in self._variables))
        self._due = time.monotonic() + EVERY_SECONDS
