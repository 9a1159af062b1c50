"""Rolling copies of the database."""

import sqlite3
import time
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from birdcore.files import replacing
from birdcore.project.errors import (
    DamagedProject,
    explaining_database_errors,
    explaining_file_errors,
)
from birdcore.project.storage import journal, layout
from birdcore.project.storage.consistency import rows_agree
from birdcore.project.storage.counters import counter, increase_counter
from birdcore.project.storage.database import connect, share

KEPT = 3
INTERVAL_SECONDS = 3600


@dataclass(frozen=True)
class Backup:
    generation: int
    path: Path
    made: datetime


def numbered(folder: Path, suffix: str) -> list[tuple[int, Path]]:
    files = (folder / layout.BACKUPS).glob(f"{'[0-9]' * 6}{suffix}")
    return sorted((int(path.stem), path) for path in files)


def list_backups(folder: Path) -> list[Backup]:
    """Newest first."""
    return [
        Backup(generation, path, datetime.fromtimestamp(path.stat().st_mtime))
        for generation, path in reversed(numbered(folder, ".sqlite"))
    ]


def backup_is_due(folder: Path) -> bool:
    backups = list_backups(folder)
    return not backups or abs(time.time() - backups[0].made.timestamp()) > INTERVAL_SECONDS


def back_up(folder: Path) -> None:
    """Others may write meanwhile. A damaged database never pushes out a good backup."""
    with (
        explaining_database_errors(folder),
        explaining_file_errors(folder),
        closing(lock) if (lock := share(folder)) else nullcontext(),
        closing(connect(folder / layout.DATABASE)) as source,
    ):
        with source:
            source.execute("BEGIN IMMEDIATE")
            generation = increase_counter(source, "backups")
            next_journal = journal.journal_path(folder / layout.BACKUPS, generation)
            journal.begin_file(next_journal, counter(source, "journal"))
        with (
            replacing(next_journal.with_suffix(".sqlite")) as scratch,
            closing(connect(scratch, "rwc")) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            check_contents(copy, folder)
        _drop_old(folder)


def _drop_old(folder: Path) -> None:
    for scratch in (folder / layout.BACKUPS).glob(".*.sqlite*"):  # of a backup that was killed
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > INTERVAL_SECONDS:
                scratch.unlink()
    backups = list_backups(folder)
    if len(backups) >= KEPT:
        for generation, path in numbered(folder, ".sqlite") + numbered(folder, ".journal"):
            if generation < backups[KEPT - 1].generation:
                with suppress(OSError):  # locked for now; the next backup drops it
                    path.unlink()


def check_contents(connection: sqlite3.Connection, folder: Path) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
        raise DamagedProject(folder, "some of its pages are unreadable")
    if not rows_agree(connection):
        raise DamagedProject(folder, "its rows contradict each other")
