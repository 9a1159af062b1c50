"""Rolling copies of the database, and restoring from them."""

import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from birdcore.files import replacing
from birdcore.project.errors import (
    DamagedProject,
    NotAProject,
    ProjectError,
    explaining_database_errors,
    explaining_file_errors,
)
from birdcore.project.storage import journal, layout, migration
from birdcore.project.storage.consistency import rows_agree
from birdcore.project.storage.database import connect, increase_counter

KEPT = 3
INTERVAL_SECONDS = 3600


@dataclass(frozen=True)
class Backup:
    generation: int
    path: Path
    made: datetime


@dataclass(frozen=True)
class Restored:
    backup: Backup | None  # None if everything was rebuilt from the journal
    labels: int
    labels_since_backup: int
    damaged_copy: Path | None
    unreadable_lines: int  # of the journal

    @property
    def text(self) -> str:
        source = "its journal"
        if self.backup:
            source = f"the backup of {self.backup.made:%Y-%m-%d %H:%M} and the journal since then"
        loss = ""
        if self.unreadable_lines:
            loss = (
                f"Journal lines that could not be read: {self.unreadable_lines:,}. The changes in "
                "them are missing, so check your latest labels. "
            )
        return (
            f"The project was restored from {source}. Labels recovered: {self.labels:,}. "
            f"{loss}Recordings whose scores were lost will be scored again."
        )


def _numbered(folder: Path, suffix: str) -> list[tuple[int, Path]]:
    files = (folder / layout.BACKUPS).glob(f"{'[0-9]' * 6}{suffix}")
    return sorted((int(path.stem), path) for path in files)


def list_backups(folder: Path) -> list[Backup]:
    """Newest first."""
    return [
        Backup(generation, path, datetime.fromtimestamp(path.stat().st_mtime))
        for generation, path in reversed(_numbered(folder, ".sqlite"))
    ]


def backup_is_due(folder: Path) -> bool:
    backups = list_backups(folder)
    return not backups or abs(time.time() - backups[0].made.timestamp()) > INTERVAL_SECONDS


def back_up(folder: Path) -> None:
    """Others may write meanwhile. A damaged database never pushes out a good backup."""
    with (
        explaining_database_errors(folder),
        explaining_file_errors(folder),
        closing(connect(folder / layout.DATABASE)) as source,
    ):
        generation = increase_counter(source, "backups")
        next_journal = journal.journal_path(folder / layout.BACKUPS, generation)
        next_journal.parent.mkdir(exist_ok=True)
        next_journal.touch()
        with (
            replacing(next_journal.with_suffix(".sqlite")) as scratch,
            closing(connect(scratch, "rwc")) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            _check_contents(copy, folder)
        _drop_old(folder)


def _drop_old(folder: Path) -> None:
    for scratch in (folder / layout.BACKUPS).glob(".*.sqlite*"):  # of a backup that was killed
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > INTERVAL_SECONDS:
                scratch.unlink()
    backups = list_backups(folder)
    if len(backups) >= KEPT:
        for generation, path in _numbered(folder, ".sqlite") + _numbered(folder, ".journal"):
            if generation < backups[KEPT - 1].generation:
                path.unlink(missing_ok=True)


def _check_contents(connection: sqlite3.Connection, folder: Path) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise DamagedProject(folder, "some of its pages are unreadable")
    if not rows_agree(connection):
        raise DamagedProject(folder, "its rows contradict each other")


def _is_sound(path: Path, folder: Path) -> bool:
    try:
        with explaining_database_errors(folder), closing(connect(path)) as connection:
            migration.check_format(connection, folder)
            _check_contents(connection, folder)
    except (DamagedProject, NotAProject):
        return False
    return True


def is_damaged(folder: Path) -> bool:
    """Reads the whole database."""
    database = folder / layout.DATABASE
    return not (database.is_file() and _is_sound(database, folder))


def restore(folder: Path) -> Restored:
    """Rebuild a damaged database from the newest sound backup and the journal since then.

    The damaged file is kept among the backups. No program may have the project open.
    """
    if not layout.is_project(folder):
        raise NotAProject(f"{folder} is not a BirdGUI project.")
    layout.refuse_links(folder)
    if not is_damaged(folder):
        raise ProjectError(f"The project {folder} is not damaged, so there is nothing to restore.")
    backup = next((b for b in list_backups(folder) if _is_sound(b.path, folder)), None)
    journals = dict(_numbered(folder, ".journal"))
    if backup is None and 0 not in journals:
        raise ProjectError(f"The project {folder} has no backup that can be read.")
    since = [path for number, path in journals.items() if not backup or number >= backup.generation]
    with (
        explaining_database_errors(folder),
        explaining_file_errors(folder),
        replacing(folder / layout.DATABASE) as scratch,
    ):
        with closing(connect(scratch, "rwc")) as connection:
            generation = max(journals, default=0)
            before, after, unreadable = _rebuild(connection, backup, since, generation)
        damaged_copy = _set_aside(folder)
    back_up(folder)
    return Restored(backup, after, after - before, damaged_copy, unreadable)


def _rebuild(
    connection: sqlite3.Connection, backup: Backup | None, journals: list[Path], generation: int
) -> tuple[int, int, int]:
    """Counts the labels before and after replaying the journals, and their unreadable lines."""
    if backup:
        with closing(connect(backup.path)) as source:
            source.backup(connection)
    else:
        migration.initialise(connection, 1)  # the journal says when to upgrade
    count = "SELECT count(*) FROM labels"
    before = connection.execute(count).fetchone()[0]
    with connection:
        connection.execute("BEGIN")
        unreadable = journal.replay(journals, connection)
        migration.upgrade(connection)
        sql = (
            "INSERT INTO counters (name, value) VALUES (?1, ?2) "
            "ON CONFLICT DO UPDATE SET value = max(value, ?2)"
        )
        connection.execute(sql, ("backups", generation))
        # Past every serial number in the journals, so that none is taken for a failed commit.
        connection.execute(sql, ("journal", time.time_ns() // 1000))
    connection.execute("PRAGMA journal_mode = WAL")
    return before, connection.execute(count).fetchone()[0], unreadable


def _set_aside(folder: Path) -> Path | None:
    kept = folder / layout.BACKUPS / f"damaged-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite"
    for suffix in ("-shm", "-wal", ""):
        part = folder / f"{layout.DATABASE}{suffix}"
        if part.exists():
            part.replace(f"{kept}{suffix}")
    return kept if kept.exists() else None
