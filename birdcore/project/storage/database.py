"""Transactions on a project's database, from any thread and several processes at once."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from birdcore.project.errors import ProjectError, explaining_database_errors, explaining_file_errors
from birdcore.project.storage import journal, layout
from birdcore.project.storage.schema import JOURNALLED_TABLES, WATCHED_TABLES

BUSY_SECONDS = 60.0


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}".replace("file://", "file:////", _is_share(path)),
        uri=True,
        timeout=BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _is_share(path: Path) -> bool:
    """SQLite takes a Windows network share as part of the path, not as the URI's host."""
    return path.absolute().drive.startswith("\\\\")


def increase_counter(connection: sqlite3.Connection, name: str) -> int:
    sql = (
        "INSERT INTO counters (name, value) VALUES (?, 1) "
        "ON CONFLICT DO UPDATE SET value = value + 1"
    )
    return connection.execute(f"{sql} RETURNING value", (name,)).fetchall()[0][0]


class Database:
    """Lends each transaction a connection. Blocks nested on one thread share the outer one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_written = False
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._closed = False
        self._thread = threading.local()

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Everything read inside sees the database as it was at one moment."""
        if outer := getattr(self._thread, "connection", None):
            yield outer
            return
        with self._lent() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. Unless `durable`, a power cut may lose the last moments' writes."""
        if outer := getattr(self._thread, "connection", None):
            assert self._thread.writing, "a write cannot begin inside a read"
            yield outer
            return
        with self._lent(writing=True) as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            self._record_changes(connection)
            connection.execute("COMMIT")

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        with self.read() as connection:
            return connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def change(self, sql: str, *parameters: Any) -> None:
        with self.write() as connection:
            connection.execute(sql, parameters)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _lent(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with explaining_database_errors(self.folder):
            with self._lock:
                if self._closed:
                    raise ProjectError(f"The project {self.folder} has been closed.")
                connection = self._idle.pop() if self._idle else self._connect()
            self._thread.connection, self._thread.writing = connection, writing
            try:
                yield connection
            finally:
                self._thread.connection = None
                connection.rollback()
                with self._lock:
                    if self._closed:
                        connection.close()
                    else:
                        self._idle.append(connection)

    def _connect(self) -> sqlite3.Connection:
        connection = connect(self.folder / layout.DATABASE)
        try:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            connection.execute("PRAGMA journal_size_limit = 16000000")
            _watch(connection, WATCHED_TABLES)
        except BaseException:
            connection.close()
            raise
        return connection

    def _record_changes(self, connection: sqlite3.Connection) -> None:
        """Count this transaction against each table that it changed, and journal its rows."""
        sql = "SELECT name, max(edited) FROM temp.changed GROUP BY name"
        changed = dict(connection.execute(sql))
        for table, edited in changed.items():
            increase_counter(connection, table)
            if edited:
                increase_counter(connection, f"{table} edited")
        if tables := [table for table in JOURNALLED_TABLES if table in changed]:
            generation = self.value("SELECT value FROM counters WHERE name = 'backups'") or 0
            path = journal.journal_path(self.folder / layout.BACKUPS, int(generation))
            with explaining_file_errors(self.folder):
                journal.append(path, connection, tables, increase_counter(connection, "journal"))
        connection.execute("DELETE FROM temp.changed")
        self.has_written |= bool(changed.keys() - {"settings"})


def _watch(connection: sqlite3.Connection, tables: Sequence[str]) -> None:
    """List in `temp.changed` each row that this connection writes, whatever the statement."""
    connection.execute("CREATE TEMP TABLE changed (name TEXT, id INTEGER, edited INTEGER)")
    for table in tables:
        for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
            connection.execute(
                f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON main.{table} BEGIN "
                "INSERT INTO changed (name, id, edited) "
                f"VALUES ('{table}', {row}.id, {int(event != 'INSERT')}); END"
            )
