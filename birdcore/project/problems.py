"""Files that could not be used, or were repaired on reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from birdcore.project.storage.columns import path_blob, path_text, storable
from birdcore.project.storage.database import Database


class ProblemKind(StrEnum):
    UNREADABLE = "unreadable"
    REPAIRED = "repaired"
    SILENT = "partly silent"
    DUPLICATE = "duplicate"
    MISSING = "missing"
    CHANGED = "changed"


@dataclass(frozen=True)
class Problem:
    path: Path
    kind: ProblemKind
    reason: str


class Problems:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Problem]:
        rows = self._database.rows("SELECT path, kind, reason FROM problems ORDER BY path, kind")
        return [Problem(Path(path_text(path)), ProblemKind(kind), why) for path, kind, why in rows]

    def count(self) -> int:
        """The number of files that have a problem."""
        return self._database.value("SELECT count(DISTINCT path) FROM problems")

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
