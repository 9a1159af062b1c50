"""Transactions on a project's database, from any thread and several processes at once."""

import math
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from birdcore.project.errors import (
    ProjectBusy,
    ProjectError,
    explaining_database_errors,
    explaining_file_errors,
)
from birdcore.project.storage import journal, layout
from birdcore.project.storage.counters import counter, increase_counter
from birdcore.project.storage.schema import JOURNALLED_TABLES, WATCHED_TABLES

BUSY_SECONDS = 60.0
_MOMENT_SECONDS = 0.02
_JOURNAL_SECONDS = 15.0
_LOG_BYTES = 4_000_000
OLDEST_SQLITE = 3, 37  # before it, `group_concat` ends a blob at its first zero byte


def connect(path: Path, mode: str = "rw", *, wait: float = BUSY_SECONDS) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ProjectError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and projects need "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Use BirdGUI's installer or archive."
        )
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}".replace("file://", "file:////", _is_share(path)),
        uri=True,
        timeout=wait,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _is_share(path: Path) -> bool:
    """SQLite takes a Windows network share as part of the path, not as the URI's host."""
    return path.absolute().drive.startswith("\\\\")


def share(folder: Path) -> sqlite3.Connection | None:
    """Mark the project as open until this is closed; None where nothing can be written anyway.

    An empty database serves as a lock that works everywhere and dies with its process.
    """
    with explaining_database_errors(folder):
        try:
            lock = connect(folder / layout.USE_LOCK, "rwc")
        except sqlite3.OperationalError:
            return None
        try:
            lock.execute("BEGIN")
            lock.execute("SELECT * FROM sqlite_master").fetchall()
        except BaseException:
            lock.close()
            raise
        return lock


class Database:
    """Lends each transaction a connection. Blocks nested on one thread share the outer one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.has_written = False
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._closed = False
        self._patient = True
        self._share = share(folder)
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
            self._begin(connection)
            yield connection
            self._commit(connection)
            self._checkpoint(connection)

    @property
    def in_transaction(self) -> bool:
        return getattr(self._thread, "connection", None) is not None

    @contextmanager
    def impatient(self, seconds: float = 0) -> Iterator[None]:
        """Inside, a write on this thread raises `ProjectBusy` after about this long a wait."""
        before, self._thread.patience = getattr(self._thread, "patience", math.inf), seconds
        try:
            yield
        finally:
            self._thread.patience = before

    def stop_waiting(self) -> None:
        """Make every thread impatient from now on, so that closing need not wait for any."""
        self._patient = False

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
            if self._share:
                self._share.close()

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
            connection.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
            connection.execute("PRAGMA wal_autocheckpoint = 0")
            _watch(connection, WATCHED_TABLES)
        except BaseException:
            connection.close()
            raise
        return connection

    def _attempts(self, seconds: float) -> Iterator[None]:
        """Ends after `seconds`, unless patience runs out first, which raises `ProjectBusy`."""
        began, patience = time.monotonic(), getattr(self._thread, "patience", math.inf)
        yield
        while self._patient and time.monotonic() - began < patience:
            if time.monotonic() - began > seconds:
                return
            yield
        raise ProjectBusy(self.folder)

    def _begin(self, connection: sqlite3.Connection) -> None:
        connection.execute(f"PRAGMA busy_timeout = {round(1000 * _MOMENT_SECONDS)}")
        try:
            for _ in self._attempts(BUSY_SECONDS):
                with suppress(ProjectBusy), explaining_database_errors(self.folder):
                    connection.execute("BEGIN IMMEDIATE")
                    return
            raise ProjectBusy(self.folder)
        finally:
            connection.execute(f"PRAGMA busy_timeout = {round(1000 * BUSY_SECONDS)}")

    def _commit(self, connection: sqlite3.Connection) -> None:
        """Count this transaction against each table that it changed, and journal its rows."""
        sql = "SELECT name, max(edited) FROM temp.changed GROUP BY name"
        changed = dict(connection.execute(sql))
        for table, edited in changed.items():
            increase_counter(connection, table)
            if edited:
                increase_counter(connection, f"{table} edited")
        serial = 0
        with explaining_file_errors(self.folder), ExitStack() as journalled:
            if tables := [table for table in JOURNALLED_TABLES if table in changed]:
                serial = increase_counter(connection, "journal")
                file = journalled.enter_context(self._open_journal(counter(connection, "backups")))
                journalled.enter_context(journal.entry(file, connection, tables, serial))
            connection.execute("DELETE FROM temp.changed")
            connection.execute("COMMIT")
        if serial:
            journal.note_last_change(self.folder, serial)
        self.has_written |= bool(changed)

    def _checkpoint(self, connection: sqlite3.Connection) -> None:
        """While holding the write lock; if another writer has that, it is left to them.

        Before SQLite 3.51.3, a checkpoint that races with a commit can corrupt the database.
        """
        path = self.folder / layout.DATABASE
        with suppress(OSError, ProjectError, sqlite3.OperationalError), self.impatient():
            if path.with_name(f"{path.name}-wal").stat().st_size > _LOG_BYTES:
                self._begin(connection)
                with closing(connect(path)) as other:
                    other.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _open_journal(self, generation: int) -> BinaryIO:
        path = journal.journal_path(self.folder / layout.BACKUPS, generation)
        path.parent.mkdir(exist_ok=True)
        for _ in self._attempts(_JOURNAL_SECONDS):
            # On Windows, a backup program or a virus scanner locks a file while it reads it.
            with suppress(PermissionError):
                return path.open("ab", buffering=0)
            time.sleep(_MOMENT_SECONDS)
        return path.open("ab", buffering=0)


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
