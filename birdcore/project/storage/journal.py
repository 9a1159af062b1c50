"""A second copy of every change that cannot be computed again.

Each transaction appends its changed rows as lines of JSON, each after its checksum, between a
`begin` and an `end` with its serial number. Replaying them brings a backup, or a database that has
lost its latest writes, up to date. Format 1 wrote the same lines without checksums.
"""

import json
import mmap
import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from birdcore.project.storage import layout, migration
from birdcore.project.storage.columns import insert_sql
from birdcore.project.storage.counters import counter, raise_counter
from birdcore.project.storage.schema import JOURNALLED_TABLES

_ROWS_PER_LINE = 5000
_FORMAT_1_JUMP = 10**12  # a restore then set the serial number from the clock
_BAD_LINE = (
    *(ValueError, KeyError, TypeError, OverflowError, RecursionError),
    *(sqlite3.IntegrityError, sqlite3.ProgrammingError),
)


@dataclass
class Losses:
    """The changes that a replay could not bring back, and the times between which they lie."""

    changes: int = 0
    after: float | None = None  # None if before the first that could be read
    before: float | None = None  # None if after the last


def journal_path(backups: Path, generation: int) -> Path:
    """The journal of what happened after the backup numbered `generation`."""
    return backups / f"{generation:06d}.journal"


@contextmanager
def entry(
    file: BinaryIO, connection: sqlite3.Connection, tables: list[str], serial: int
) -> Iterator[None]:
    """Append the rows listed in `temp.changed`; if the commit inside fails, take them out again.

    The caller holds the database's write lock, and `file` is unbuffered.
    """
    size = file.seek(0, os.SEEK_END)
    try:
        for line in _entries(connection, tables, serial):
            # The first line break ends a line that a crash tore.
            _write(file, b"\n" * ("begin" in line) + _checked(line))
        yield
    except (OSError, sqlite3.Error):
        with suppress(OSError):
            if os.fstat(file.fileno()).st_size == file.tell():
                file.truncate(size)
        raise


def begin_file(path: Path, serial: int) -> None:
    """Start a journal by saying where the one before it ended."""
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        file.write(_checked({"end": serial}))


def last_serial(paths: list[Path]) -> int:
    """That of the last transaction that was written to its end. Reads only the newest bytes."""
    for path in reversed(paths):
        with (
            suppress(OSError, ValueError),  # mmap refuses an empty file
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            place = len(content)
            while (place := content.rfind(b'{"end":', 0, place)) >= 0:
                start = content.rfind(b"\n", max(place - 10, 0), place) + 1 or max(place - 9, 0)
                with suppress(*_BAD_LINE):
                    return int(_parsed(content[start : start + 50].partition(b"\n")[0])["end"])
    return 0


def note_last_change(folder: Path, serial: int) -> None:
    """Kept apart from the journal, as only this shows that a journal was cut short or deleted."""
    with suppress(OSError):
        flags = os.O_WRONLY | os.O_CREAT
        with os.fdopen(os.open(folder / layout.LAST_CHANGE, flags, 0o666), "wb") as file:
            file.write(b"%020d" % serial)


def last_change(folder: Path) -> int:
    with suppress(OSError), (folder / layout.LAST_CHANGE).open("rb") as file:
        if re.fullmatch(rb"000\d{17}", noted := file.read(20)):
            return int(noted)
    return 0


def _write(file: BinaryIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]


def _checked(line: dict) -> bytes:
    text = json.dumps(line, separators=(",", ":"), default=_from_blob).encode()
    return b"%08x %s\n" % (zlib.crc32(text), text)


def _parsed(line: bytes) -> Any:
    if not line.startswith(b"{"):
        stated, line = line[:8], line[9:].rstrip()
        if int(stated, 16) != zlib.crc32(line):
            raise ValueError("the checksum differs")
    return json.loads(line, object_hook=_to_blob)


def _entries(connection: sqlite3.Connection, tables: list[str], serial: int) -> Iterator[dict]:
    yield {"begin": serial, "format": migration.format_version(connection), "time": time.time()}
    for table in tables:
        changed = f"SELECT id FROM temp.changed WHERE name = '{table}'"
        cursor = connection.execute(f"SELECT * FROM {table} WHERE id IN ({changed})")
        columns = [column[0] for column in cursor.description]
        while rows := cursor.fetchmany(_ROWS_PER_LINE):
            yield {"table": table, "columns": columns, "rows": rows}
        gone = f"{changed} AND edited AND id NOT IN (SELECT id FROM {table})"
        if deleted := connection.execute(gone).fetchall():
            yield {"table": table, "deleted": deleted}
    yield {"end": serial}


def _from_blob(blob: bytes) -> dict[str, str]:
    return {"hex": blob.hex()}


def _to_blob(value: dict[str, Any]) -> Any:
    return bytes.fromhex(value["hex"]) if "hex" in value else value


def _lines(paths: Iterable[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            yield from filter(bytes.strip, file)


def replay(paths: Iterable[Path], connection: sqlite3.Connection, expected: int = 0) -> Losses:
    """Apply each whole transaction that the database lacks, within the caller's transaction.

    `expected` is the serial number that is known to have been reached.
    """
    player = _Player(connection)
    for line in _lines(paths):
        player.play(line)
    return player.finish(expected)


class _Player:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._applied = self._reached = counter(connection, "journal")
        self._applied_at: float | None = None
        self._losses = Losses()
        self._begun: dict[str, Any] | None = None
        self._whole = False
        connection.execute("SAVEPOINT entry")

    def play(self, line: bytes) -> None:
        try:
            read = _parsed(line)
            if "begin" in read:
                # A serial number is used again only if the database did not commit its first use.
                self._whole &= self._begun is not None and read["begin"] != self._begun["begin"]
                self._settle()
                if read["begin"] > self._applied:
                    # Rows go in at the format that wrote them, so that migrations see them too.
                    migration.upgrade(self._connection, read.get("format", 1))
                    self._begun = read
            elif "end" in read:
                self._reached = max(self._reached, min(read["end"], 2**62))
                self._whole |= self._begun is not None and read["end"] == self._begun["begin"]
            elif self._begun and not self._whole:
                _apply(self._connection, read)
        except _BAD_LINE:
            if not self._whole:
                self._begun = None

    def finish(self, expected: int) -> Losses:
        self._settle()
        reached = max(self._reached, expected)
        self._lose(reached - self._applied, None)
        if reached:
            raise_counter(self._connection, "journal", reached)
        return self._losses

    def _settle(self) -> None:
        if self._begun and self._whole:
            self._lose(self._begun["begin"] - self._applied - 1, self._begun.get("time"))
            self._applied, self._applied_at = self._begun["begin"], self._begun.get("time")
        else:
            self._connection.execute("ROLLBACK TO entry")
        self._connection.execute("RELEASE entry")
        self._connection.execute("SAVEPOINT entry")
        self._begun, self._whole = None, False

    def _lose(self, changes: int, before: float | None) -> None:
        if 0 < changes < _FORMAT_1_JUMP:
            losses = self._losses
            after = losses.after if losses.changes else self._applied_at
            self._losses = Losses(losses.changes + changes, after, before)


def _apply(connection: sqlite3.Connection, read: dict[str, Any]) -> None:
    table = read["table"]
    if table not in JOURNALLED_TABLES:
        raise ValueError(table)
    if "deleted" in read:
        connection.executemany(f"DELETE FROM {table} WHERE id = ?", read["deleted"])
    else:
        migration.check_columns(connection, table, read["columns"])
        connection.executemany(insert_sql(table, read["columns"], "REPLACE"), read["rows"])
