"""Named numbers that only rise: each table's revision, the journal's serial, the backups'."""

import sqlite3

_SET = "INSERT INTO counters (name, value) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value ="


def counter(connection: sqlite3.Connection, name: str) -> int:
    found = connection.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchall()
    return int(found[0][0]) if found else 0


def increase_counter(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"{_SET} value + ?2 RETURNING value", (name, 1)).fetchall()[0][0]


def raise_counter(connection: sqlite3.Connection, name: str, at_least: int) -> None:
    connection.execute(f"{_SET} max(value, ?2)", (name, at_least))
