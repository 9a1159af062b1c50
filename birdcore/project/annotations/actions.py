"""Undo and redo. What a person adds belongs to an action; undoing hides it and deletes nothing."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from birdcore.project.storage.columns import insert_sql, storable
from birdcore.project.storage.database import Database

# The condition that a row's action is in force.
IN_FORCE = "action_id NOT IN (SELECT id FROM actions WHERE state IN ('undone', 'abandoned'))"
_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM actions)"
_TO_UNDO = "SELECT max(id) FROM actions WHERE state = 'done'"
_TO_REDO = "SELECT min(id) FROM actions WHERE state = 'undone'"


@dataclass(frozen=True)
class Action:
    id: int
    description: str
    # Of the first label that it gave, if any, so that a front end can go back there.
    clip_id: int | None
    target: str | None


class Actions:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = threading.local()

    @contextmanager
    def group(self, description: str) -> Iterator[None]:
        """Everything added inside is all or nothing, and one undo step if it is anything."""
        if getattr(self._thread, "description", None) is not None:
            yield
            return
        self._thread.description, self._thread.action_id = storable(description), None
        try:
            with self._database.write():
                yield
        finally:
            self._thread.description = None

    def record(
        self, description: str, table: str, columns: Sequence[str], rows: Iterable[tuple]
    ) -> None:
        """Append rows with these columns. Each also gets an id and the action."""
        with self.group(description), self._database.write() as connection:
            rows = iter(rows)
            if (first := next(rows, None)) is None:
                return
            if self._thread.action_id is None:
                connection.execute("UPDATE actions SET state = 'abandoned' WHERE state = 'undone'")
                self._thread.action_id = connection.execute(
                    "INSERT INTO actions (description, time, state, revision) "
                    f"VALUES (?, ?, 'done', {_NEXT_REVISION})",
                    (self._thread.description, time.time()),
                ).lastrowid
            action = (self._thread.action_id,)
            connection.executemany(
                insert_sql(table, ("action_id", *columns)),
                (action + row for row in chain([first], rows)),
            )

    def revision(self) -> int:
        """Rises with every step, undo and redo."""
        return self._database.value("SELECT max(revision) FROM actions") or 0

    def next_undo(self) -> Action | None:
        return self._find(_TO_UNDO)

    def next_redo(self) -> Action | None:
        return self._find(_TO_REDO)

    def undo(self) -> Action | None:
        """Returns what was undone, or None if there was nothing."""
        return self._switch(_TO_UNDO, "undone")

    def redo(self) -> Action | None:
        return self._switch(_TO_REDO, "done")

    def _switch(self, which: str, state: str) -> Action | None:
        with self._database.write() as connection:
            action = self._find(which)
            if action:
                sql = f"UPDATE actions SET state = ?, revision = {_NEXT_REVISION} WHERE id = ?"
                connection.execute(sql, (state, action.id))
            return action

    def _find(self, which: str) -> Action | None:
        rows = self._database.rows(
            "SELECT actions.id, description, clip_id, name FROM actions "
            "LEFT JOIN labels ON labels.id = "
            "(SELECT min(id) FROM labels WHERE action_id = actions.id) "
            f"LEFT JOIN targets ON targets.id = target_id WHERE actions.id = ({which})"
        )
        return Action(*rows[0]) if rows else None
