"""Getting work back: catching a database up with its journal, or rebuilding a damaged one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from birdcore.files import replacing
from birdcore.project.errors import (
    DamagedProject,
    NotAProject,
    ProjectBusy,
    ProjectError,
    explaining_database_errors,
    explaining_file_errors,
)
from birdcore.project.storage import journal, layout, migration
from birdcore.project.storage.backups import Backup, back_up, check_contents, list_backups, numbered
from birdcore.project.storage.counters import counter, raise_counter
from birdcore.project.storage.database import connect
from birdcore.wording import counted

_CLOSING_SECONDS = 3  # a window that has just closed may still be taking its backup
_OWNER = (
    "SELECT first_clip + clip_count FROM recordings WHERE first_clip <= clip_id "
    "ORDER BY first_clip DESC LIMIT 1"
)


@dataclass(frozen=True)
class Restored:
    backup: Backup | None  # None if everything was rebuilt from the journal
    labels: int
    labels_since_backup: int
    damaged_copy: Path | None
    losses: journal.Losses
    journal_missing: bool

    @property
    def complete(self) -> bool:
        return not (self.losses.changes or self.journal_missing)

    @property
    def text(self) -> str:
        source = "its journal"
        if self.backup:
            source = f"the backup of {self.backup.made:%Y-%m-%d %H:%M} and the journal since then"
        return (
            f"The project was {'' if self.complete else 'only partly '}restored from {source}. "
            f"Labels recovered: {self.labels:,}. {'' if self.complete else self._loss}"
            "Recordings whose scores were lost will be scored again."
        )

    @property
    def _loss(self) -> str:
        losses, backup = self.losses, self.backup
        after = losses.after or (backup.made.timestamp() if backup else None)
        limits = [
            f" {word} {datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"
            for word, moment in (("after", after), ("before", losses.before))
            if moment
        ]
        what = counted(losses.changes, "change") if losses.changes else "any changes"
        return (
            f"Part of the journal is damaged or missing, so {what} made{' and'.join(limits)} "
            "could not be recovered. A change is one label, one page or one import: check that "
            "work, and do it again. "
        )


def catch_up(folder: Path) -> int:
    """Compare the database with its journal, and mend whichever is behind.

    Returns how many changes the database had lost, as it does when its `-wal` file goes.
    """
    with (
        explaining_database_errors(folder),
        explaining_file_errors(folder),
        closing(connect(folder / layout.DATABASE)) as connection,
    ):
        # In this order, so that another program's write never makes the journal seem behind.
        stored, journalled = counter(connection, "journal"), _last_serial(folder)
        if journalled > stored:
            # Whoever holds the lock has the project open, and is in the middle of that write.
            with suppress(ProjectBusy), explaining_database_errors(folder):
                return _replay_missing(connection, folder)
    if journalled < stored:
        with suppress(ProjectError):  # a new backup covers what the journal has lost
            back_up(folder)
    return 0


def _last_serial(folder: Path) -> int:
    return journal.last_serial([path for _, path in numbered(folder, ".journal")])


def _replay_missing(connection: sqlite3.Connection, folder: Path) -> int:
    connection.execute("PRAGMA busy_timeout = 200")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        stored = counter(connection, "journal")
        if _last_serial(folder) <= stored:
            return 0
        check_contents(connection, folder)
        if _replay(folder, connection, counter(connection, "backups")).changes:
            raise DamagedProject(folder, "it has lost its latest changes")
        return counter(connection, "journal") - stored


def _replay(
    folder: Path, connection: sqlite3.Connection, generation: int, expected: int = 0
) -> journal.Losses:
    journals = dict(numbered(folder, ".journal"))
    since = [path for number, path in journals.items() if number >= generation]
    losses = journal.replay(since, connection, expected)
    raise_counter(connection, "backups", max(journals, default=0))
    return losses


def _is_sound(path: Path, folder: Path, at_least: int = 0) -> bool:
    try:
        with explaining_database_errors(folder), closing(connect(path)) as connection:
            migration.check_format(connection, folder)
            check_contents(connection, folder)
            return counter(connection, "journal") >= at_least
    except (DamagedProject, NotAProject):
        return False


def is_damaged(folder: Path) -> bool:
    """Reads the whole database."""
    database = folder / layout.DATABASE
    return not (database.is_file() and _is_sound(database, folder, _last_serial(folder)))


def restore(folder: Path) -> Restored:
    """Rebuild a damaged database from the newest sound backup and the journal since then.

    The damaged file is kept among the backups. Refused while any program has the project open.
    """
    if not layout.is_project(folder):
        raise NotAProject(f"{folder} is not a BirdGUI project.")
    layout.refuse_links(folder)
    with explaining_database_errors(folder), explaining_file_errors(folder), _alone(folder):
        if not is_damaged(folder):
            raise ProjectError(
                f"The project {folder} is not damaged, so there is nothing to restore."
            )
        backup = next((b for b in list_backups(folder) if _is_sound(b.path, folder)), None)
        generations = {number for number, _ in numbered(folder, ".journal")}
        if backup is None and 0 not in generations:
            raise ProjectError(f"The project {folder} has no backup that can be read.")
        with replacing(folder / layout.DATABASE) as scratch:
            with closing(connect(scratch, "rwc")) as connection:
                before, after, losses = _rebuild(connection, folder, backup)
            damaged_copy = _set_aside(folder)
    back_up(folder)
    missing = backup is not None and backup.generation not in generations
    unknown_loss = missing and not journal.last_change(folder)
    return Restored(backup, after, after - before, damaged_copy, losses, unknown_loss)


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    with closing(connect(folder / layout.USE_LOCK, "rwc", wait=_CLOSING_SECONDS)) as lock:
        try:
            with explaining_database_errors(folder):
                lock.execute("BEGIN EXCLUSIVE")
        except ProjectBusy:
            raise ProjectError(
                f"The project {folder} is open in another window or program, whose labels would "
                "be lost. Close it there, then restore it."
            ) from None
        yield


def _rebuild(
    connection: sqlite3.Connection, folder: Path, backup: Backup | None
) -> tuple[int, int, journal.Losses]:
    """Counts the labels before and after replaying the journal."""
    if backup:
        with closing(connect(backup.path)) as source:
            source.backup(connection)
    else:
        migration.initialise(connection, 1)  # the journal says when to upgrade
    count = "SELECT count(*) FROM labels"
    before = connection.execute(count).fetchone()[0]
    with connection:
        connection.execute("BEGIN")
        generation = backup.generation if backup else 0
        losses = _replay(folder, connection, generation, journal.last_change(folder))
        migration.upgrade(connection)
        if losses.changes:
            losses.changes += _drop_orphans(connection)
    connection.execute("PRAGMA journal_mode = WAL")
    return before, connection.execute(count).fetchone()[0], losses


def _drop_orphans(connection: sqlite3.Connection) -> int:
    """Rows about a recording or target that was itself lost would go to the next one added.

    Returns how many steps lost rows in this way.
    """
    steps: set[int] = set()
    connection.execute(
        "UPDATE targets SET model_id = NULL WHERE model_id NOT IN (SELECT id FROM models)"
    )
    while orphans := connection.execute("PRAGMA foreign_key_check").fetchall():
        for table, row_id, *_ in orphans:
            cursor = connection.execute(f"DELETE FROM {table} WHERE id = ? RETURNING *", (row_id,))
            rows = cursor.fetchall()
            if cursor.description[1][0] == "action_id":
                steps.update(row[1] for row in rows)
    for table in ("labels", "notes", "tags"):
        sql = f"DELETE FROM {table} WHERE clip_id >= coalesce(({_OWNER}), 0) RETURNING action_id"
        steps.update(action for (action,) in connection.execute(sql).fetchall())
    return len(steps)


def _set_aside(folder: Path) -> Path | None:
    kept = folder / layout.BACKUPS / f"damaged-{datetime.now():%Y%m%d-%H%M%S-%f}.sqlite"
    for suffix in ("-shm", "-wal", ""):
        part = folder / f"{layout.DATABASE}{suffix}"
        if part.exists():
            part.replace(f"{kept}{suffix}")
    return kept if kept.exists() else None
