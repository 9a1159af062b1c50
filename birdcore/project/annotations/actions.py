"""Undo and redo. What a person adds belongs to an action; undoing hides it and deletes nothing."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain

from birdcore.project.errors import ProjectBusy, ProjectError
from birdcore.project.storage.columns import insert_sql, storable
from birdcore.project.storage.database import Database
from birdcore.project.storage.inbox import Inbox, Rows, Step
from birdcore.project.storage.migration import check_columns
from birdcore.project.targets import Targets

_NEXT_REVISION = "(SELECT coalesce(max(revision), 0) + 1 FROM actions)"
_ADDED_TO = ("labels", "recording_labels", "boxes", "suggestions", "notes", "tags")
_TO_UNDO = "SELECT max(id) FROM actions WHERE state = 'done'"
_TO_REDO = "SELECT min(id) FROM actions WHERE state = 'undone'"


@dataclass(frozen=True)
class Action:
    id: int
    description: str
    # Of the first label that it gave, if any, so that a front end can go back there.
    clip_id: int | None
    target: str | None


class _ThreadState(threading.local):
    description: str | None = None  # of the step being taken
    action_id: int | None = None
    collected: list[Rows] | None = None


class Actions:
    def __init__(self, database: Database, targets: Targets) -> None:
        self._database = database
        self._targets = targets
        self._inbox = Inbox(database.folder)
        self._thread = _ThreadState()

    @contextmanager
    def group(self, description: str) -> Iterator[None]:
        """Everything added inside is all or nothing, and one undo step if it is anything."""
        state = self._thread
        if state.description is not None or state.collected is not None:
            state.description = state.description or storable(description)
            yield
            return
        self.deliver()
        state.description, state.action_id = storable(description), None
        try:
            with self._database.write():
                yield
        finally:
            state.description = None

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Like `group`, but it never waits for another writer: the step goes to the inbox instead.

        It takes the description of the first thing added.
        """
        state = self._thread
        rows: list[Rows] = []
        state.collected = rows
        try:
            yield
            step = Step(state.description or "", rows)
        finally:
            state.collected = state.description = None
        if not rows:
            return
        if not self._inbox.steps():
            with suppress(ProjectBusy):
                with self._database.impatient(), self._database.write() as connection:
                    self._store(connection, step)
                return
        self._inbox.put(step)

    def record(
        self, description: str, table: str, columns: Sequence[str], rows: Iterable[tuple]
    ) -> None:
        """Append rows with these columns. A first column `target` holds the target's name."""
        state = self._thread
        with self.group(description):
            rows = iter(rows)
            if (first := next(rows, None)) is None:
                return
            if state.collected is not None:
                state.collected.append(Rows(table, tuple(columns), [first, *rows]))
                return
            with self._database.write() as connection:
                state.action_id = state.action_id or _begin(connection, state.description or "")
                self._insert(connection, state.action_id, table, columns, chain([first], rows))

    def waiting(self, table: str) -> list[tuple]:
        """The rows for a table that are still in the inbox. Ask before reading the table."""
        steps = (step for step in self._inbox.steps() if step.state == "done")
        return [
            r for step in steps for rows in step.rows if rows.table == table for r in rows.values
        ]

    def deliver(self) -> None:
        """Store the steps that are in the inbox, whichever program left them there."""
        if self._database.in_transaction or not self._inbox.steps():
            return
        with self._database.write() as connection:
            steps = self._inbox.steps()
            for step in steps:
                connection.execute("SAVEPOINT step")
                try:
                    self._store(connection, step)
                except (ValueError, TypeError, sqlite3.IntegrityError, sqlite3.ProgrammingError):
                    connection.execute("ROLLBACK TO step")
                    self._inbox.set_aside(step)
            connection.executemany(
                f"UPDATE actions SET state = ?1, revision = {_NEXT_REVISION} "
                "WHERE token = ?2 AND state NOT IN (?1, 'abandoned')",
                [(step.state, step.token) for step in steps],
            )
        for step in steps:
            self._inbox.remove(step)

    def deliver_if_free(self) -> None:
        with suppress(ProjectError), self._database.impatient():
            self.deliver()

    def revision(self) -> int:
        """Rises with every step, undo and redo."""
        return self._database.value("SELECT max(revision) FROM actions") or 0

    def next_undo(self) -> Action | None:
        step = self._waiting_to_become("undone")
        return _action_of(step) if step else self._find(_TO_UNDO)

    def next_redo(self) -> Action | None:
        step = self._waiting_to_become("done")
        return _action_of(step) if step else self._find(_TO_REDO)

    def undo(self) -> Action | None:
        """Returns what was undone, or None if there was nothing."""
        return self._switch(_TO_UNDO, "undone")

    def redo(self) -> Action | None:
        return self._switch(_TO_REDO, "done")

    def _store(self, connection: sqlite3.Connection, step: Step) -> None:
        if not self._database.value("SELECT id FROM actions WHERE token = ?", step.token):
            action_id = _begin(connection, step.description, step.token)
            for table, columns, values in step.rows:
                if table not in _ADDED_TO:
                    raise ValueError(table)
                self._insert(connection, action_id, table, columns, values)

    def _insert(
        self,
        connection: sqlite3.Connection,
        action_id: int,
        table: str,
        columns: Sequence[str],
        rows: Iterable[tuple],
    ) -> None:
        if columns[0] == "target":
            target_id = cache(lambda name: self._targets.add(name).id)
            columns = ("target_id", *columns[1:])
            rows = ((target_id(row[0]), *row[1:]) for row in rows)
        check_columns(connection, table, columns)
        sql = insert_sql(table, ("action_id", *columns))
        connection.executemany(sql, ((action_id, *row) for row in rows))

    def _waiting_to_become(self, state: str) -> Step | None:
        steps = self._inbox.steps()
        if state == "undone":
            return next((step for step in reversed(steps) if step.state == "done"), None)
        return next((step for step in steps if step.state == "undone"), None)

    def _switch(self, which: str, state: str) -> Action | None:
        if (step := self._waiting_to_become(state)) and self._inbox.switch(step, state):
            return _action_of(step)
        self.deliver()
        with self._database.write() as connection:
            action = self._find(which)
            if action:
                sql = f"UPDATE actions SET state = ?, revision = {_NEXT_REVISION} WHERE id = ?"
                connection.execute(sql, (state, action.id))
                connection.execute(  # so that readers notice
                    "UPDATE removals SET removed = removed WHERE id = "
                    "(SELECT min(id) FROM removals WHERE action_id = ?)",
                    (action.id,),
                )
            return action

    def _find(self, which: str) -> Action | None:
        rows = self._database.rows(
            "SELECT actions.id, description, clip_id, name FROM actions "
            "LEFT JOIN labels ON labels.id = "
            "(SELECT min(id) FROM labels WHERE action_id = actions.id) "
            f"LEFT JOIN targets ON targets.id = target_id WHERE actions.id = ({which})"
        )
        return Action(*rows[0]) if rows else None


def _begin(connection: sqlite3.Connection, description: str, token: str | None = None) -> int:
    connection.execute("UPDATE actions SET state = 'abandoned' WHERE state = 'undone'")
    cursor = connection.execute(
        "INSERT INTO actions (description, time, token, state, revision) "
        f"VALUES (?, ?, ?, 'done', {_NEXT_REVISION})",
        (description, time.time(), token),
    )
    return cursor.lastrowid or 0


def _action_of(step: Step) -> Action:
    labels = (rows.values[0] for rows in step.rows if rows.table == "labels")
    target, clip_id, *_ = next(labels, (None, None))
    return Action(0, step.description, clip_id, target)
