"""Files that could not be used, or were repaired on reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from birdcore.project.recordings import Recordings
from birdcore.project.removals import Removals
from birdcore.project.storage.columns import path_blob, path_text, storable
from birdcore.project.storage.database import Database


class ProblemKind(StrEnum):
    UNREADABLE = "unreadable"
    REPAIRED = "repaired"
    SILENT = "partly silent"
    DUPLICATE = "duplicate"
    TIME = "doubtful time"
    MISSING = "missing"
    CHANGED = "changed"


@dataclass(frozen=True)
class Problem:
    path: Path
    kind: ProblemKind
    reason: str


_LASTING = (ProblemKind.REPAIRED, ProblemKind.SILENT, ProblemKind.UNREADABLE, ProblemKind.TIME)


class Problems:
    _counted: tuple[list | None, int] = None, 0

    def __init__(self, database: Database, removals: Removals, recordings: Recordings) -> None:
        self._database, self._removals, self._recordings = database, removals, recordings

    def all(self) -> list[Problem]:
        """Not those of removed files."""
        if not (problems := self.stored()):
            return []
        paths, files = self._removals.paths(), self._recordings.removed_paths()
        return [one for one in problems if one.path not in paths and str(one.path) not in files]

    def stored(self) -> list[Problem]:
        rows = self._database.rows("SELECT path, kind, reason FROM problems ORDER BY path, kind")
        return [Problem(Path(path_text(path)), ProblemKind(kind), why) for path, kind, why in rows]

    def count(self) -> int:
        """The number of files that have a problem."""
        state = self._database.rows(
            "SELECT value FROM counters WHERE name IN ('problems', 'removals') ORDER BY name"
        )
        if (counted := self._counted)[0] != state:
            self._counted = counted = state, len({str(one.path) for one in self.all()})
        return counted[1]

    def move(self, old: Path, new: Path) -> None:
        """With its file. A repair is still needed after a move, but the file is not missing."""
        with self._database.write(durable=False) as connection:
            connection.execute(
                "UPDATE OR IGNORE problems SET path = ? WHERE path = ? AND kind IN (?, ?, ?, ?)",
                (path_blob(new), path_blob(old), *_LASTING),
            )
            if str(old) != str(new):
                self.clear([old])

    def add(self, problems: Iterable[Problem]) -> None:
        """A file has at most one problem of each kind: the latest."""
        with self._database.write(durable=False) as connection:
            connection.executemany(
                "REPLACE INTO problems (path, kind, reason) VALUES (?, ?, ?)",
                ((path_blob(one.path), one.kind.value, storable(one.reason)) for one in problems),
            )

    def clear(self, paths: Iterable[Path], kind: ProblemKind | None = None) -> None:
        with self._database.write(durable=False) as connection:
            connection.executemany(
                "DELETE FROM problems WHERE path = ? AND kind = coalesce(?, kind)",
                ((path_blob(path), kind and kind.value) for path in paths),
            )
