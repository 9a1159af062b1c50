"""A second copy of every change that cannot be computed again.

Each transaction appends its changed rows as a line of JSON. Replaying the lines over a backup
brings it up to the moment at which the database was damaged.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from birdcore.project.storage import migration
from birdcore.project.storage.columns import insert_sql
from birdcore.project.storage.schema import JOURNALLED_TABLES

_ROWS_PER_LINE = 5000
_BAD_LINE = (
    *(ValueError, KeyError, TypeError, OverflowError, RecursionError),
    *(sqlite3.IntegrityError, sqlite3.ProgrammingError),
)


def journal_path(backups: Path, generation: int) -> Path:
    """The journal of what happened after the backup numbered `generation`."""
    return backups / f"{generation:06d}.journal"


def append(path: Path, connection: sqlite3.Connection, tables: list[str], serial: int) -> None:
    """Record the rows listed in `temp.changed`. The caller holds the database's write lock."""
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="ascii") as file:
        file.write("\n")  # ends a line that a crash tore
        for entry in _entries(connection, tables, serial):
            file.write(json.dumps(entry, separators=(",", ":"), default=_from_blob) + "\n")


def _entries(connection: sqlite3.Connection, tables: list[str], serial: int) -> Iterator[dict]:
    yield {"begin": serial, "format": migration.format_version(connection)}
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


def replay(paths: Iterable[Path], connection: sqlite3.Connection) -> int:
    """Apply each whole transaction, skipping torn ones. Returns the number of unreadable lines.

    The caller has begun a transaction.
    """
    serial, whole, intact, unreadable = None, False, False, 0
    connection.execute("SAVEPOINT entry")
    for line in _lines(paths):
        try:
            entry = json.loads(line, object_hook=_to_blob)
            if "begin" in entry:
                # A serial number is used again only if the database did not commit its first use.
                _settle(connection, keep=whole and entry["begin"] != serial)
                serial, whole, intact = entry["begin"], False, True
                # Rows go in at the format that wrote them, so that migrations see them too.
                migration.upgrade(connection, entry.get("format", 1))
            elif serial is None or whole:
                continue
            elif "end" in entry:
                whole = intact and entry["end"] == serial
            else:
                _apply(connection, entry)
        except _BAD_LINE:
            intact = False
            unreadable += 1
    _settle(connection, keep=whole)
    return unreadable


def _settle(connection: sqlite3.Connection, *, keep: bool) -> None:
    if not keep:
        connection.execute("ROLLBACK TO entry")
    connection.execute("RELEASE entry")
    connection.execute("SAVEPOINT entry")


def _apply(connection: sqlite3.Connection, entry: dict[str, Any]) -> None:
    table = entry["table"]
    if table not in JOURNALLED_TABLES:
        raise ValueError(table)
    if "deleted" in entry:
        connection.executemany(f"DELETE FROM {table} WHERE id = ?", entry["deleted"])
        return
    columns = entry["columns"]
    known = {row[1] for row in connection.execute(f"PRAGMA table_info({table})")}
    if not columns or not known.issuperset(columns):
        raise ValueError(columns)
    connection.executemany(insert_sql(table, columns, "REPLACE"), entry["rows"])
