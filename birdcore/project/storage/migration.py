"""Making a database, checking that one is ours, and bringing it up to today's format."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PurePath

from birdcore.project.errors import DamagedProject, NewerProject, NotAProject, ProjectError
from birdcore.project.storage.columns import checksum, path_text
from birdcore.project.storage.schema import APPLICATION_ID, MIGRATIONS

_DEFINITIONS = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat%'"


def format_version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def initialise(connection: sqlite3.Connection, version: int | None = None) -> None:
    connection.execute("PRAGMA page_size = 8192")
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    migrate(connection, version)
    connection.execute("PRAGMA journal_mode = WAL")


def migrate(connection: sqlite3.Connection, to_version: int | None = None) -> None:
    """One transaction, so an interrupted migration leaves the old format whole."""
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        upgrade(connection, to_version)


def upgrade(connection: sqlite3.Connection, to_version: int | None = None) -> None:
    """Within the caller's transaction; by default to the latest format."""
    connection.create_function("checksum", 1, checksum)
    for version in range(format_version(connection), len(MIGRATIONS[:to_version])):
        for statement in MIGRATIONS[version]:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {version + 1}")


def check_format(connection: sqlite3.Connection, folder: Path) -> None:
    """Refuse anything but our own tables: a trigger or a view is someone else's code."""
    definitions = set(connection.execute(_DEFINITIONS))
    if not definitions:
        raise DamagedProject(folder, "it is empty")
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise NotAProject(f"The database in {folder} was not made by BirdGUI.")
    version = format_version(connection)
    if version > len(MIGRATIONS):
        raise NewerProject(
            f"The project {folder} was made by a newer BirdGUI (format {version}; this one reads "
            f"up to {len(MIGRATIONS)}). Update BirdGUI to open it. Nothing in it was changed."
        )
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as reference:
        migrate(reference, version)
        differences = definitions ^ set(reference.execute(_DEFINITIONS))
    if differences:
        kind, name, _ = min(differences, key=str)
        raise DamagedProject(folder, f"another program has altered it: see the {kind} {name}")


def check_columns(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> None:
    """For names that were read from a file, before they go into a statement."""
    known = connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
    if not columns or not {name for (name,) in known}.issuperset(columns):
        raise ValueError(columns)


def check_paths(connection: sqlite3.Connection, folder: Path) -> None:
    """Exports name files after recordings, so a path must stay below its root."""
    suspect = connection.execute(
        r"SELECT CAST(path AS BLOB) FROM recordings WHERE instr(path, '..') OR instr(path, ':') "
        r"OR CAST(path AS TEXT) GLOB '[/\]*'"
    )
    paths = (PurePath(path_text(blob)) for (blob,) in suspect)
    if any(path.anchor or ".." in path.parts for path in paths):
        raise ProjectError(
            f"The project {folder} lists a recording outside its audio folders, which BirdGUI "
            "never does. It was not opened."
        )
