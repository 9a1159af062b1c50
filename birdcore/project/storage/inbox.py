"""Steps that a person has taken while another program held the database's write lock.

Each is a file, on disk before the window shows it as taken. Any program that has the project open
stores them when it can, oldest first.
"""

import json
import logging
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from birdcore.files import replacing
from birdcore.project.errors import explaining_file_errors
from birdcore.project.storage import layout
from birdcore.tidier import move

_STATES = (".done", ".undone", ".abandoned")  # as a file's suffix


class Rows(NamedTuple):
    table: str
    columns: tuple[str, ...]
    values: list[tuple]


@dataclass(frozen=True)
class Step:
    description: str
    rows: list[Rows]
    token: str | None = None
    state: str = "done"  # as in the table of actions


class Inbox:
    def __init__(self, project_folder: Path) -> None:
        self._folder = project_folder / layout.INBOX

    def steps(self) -> list[Step]:
        """Oldest first."""
        found = []
        for path in sorted(self._folder.glob("[0-9]*")):
            if path.suffix in _STATES:
                try:
                    found.append(_read(path))
                except OSError:  # stored or undone a moment ago
                    continue
                except (ValueError, TypeError, RecursionError):
                    self._set_aside(path)
        return found

    def put(self, step: Step) -> None:
        earlier = self.steps()
        for one in earlier:
            if one.state == "undone":
                self.switch(one, "abandoned")
        # After the latest, whatever the clock has done.
        taken = [int(one.token or 0) + 1 for one in earlier]
        step = replace(step, token=f"{max([time.time_ns(), *taken]):020d}")
        with explaining_file_errors(self._folder.parent):
            self._folder.mkdir(exist_ok=True)
            with replacing(self._path(step)) as scratch:
                scratch.write_text(json.dumps([step.description, step.rows]), "ascii")

    def switch(self, step: Step, state: str) -> bool:
        """Undo or redo it. False if it has been stored meanwhile."""
        with explaining_file_errors(self._folder.parent), suppress(FileNotFoundError):
            move(self._path(step), self._path(replace(step, state=state)))
            return True
        return False

    def remove(self, step: Step) -> None:
        """One that was switched since it was read stays, to be stored in its new state."""
        with suppress(OSError):
            self._path(step).unlink()

    def set_aside(self, step: Step) -> None:
        self._set_aside(self._path(step))

    def _set_aside(self, path: Path) -> None:
        logging.getLogger(__name__).warning("The step in %s is damaged, and was left out.", path)
        with suppress(OSError):
            path.rename(path.with_suffix(".damaged"))

    def _path(self, step: Step) -> Path:
        return self._folder / f"{step.token}.{step.state}"


@lru_cache(maxsize=4096)
def _read(path: Path) -> Step:
    int(path.stem)
    description, tables = json.loads(path.read_bytes())
    rows = [Rows(table, tuple(columns), list(map(tuple, each))) for table, columns, each in tables]
    return Step(str(description), rows, path.stem, path.suffix[1:])
