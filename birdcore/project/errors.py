"""What can go wrong with a project's storage, in words for its user."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from birdcore.errors import BirdcoreError


class ProjectError(BirdcoreError):
    pass


class NotAProject(ProjectError):
    pass


class NewerProject(ProjectError):
    pass


class ProjectBusy(ProjectError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"Cannot use the project {folder}: another program is busy writing to it. "
            "Try again when that has finished. Your earlier work is kept."
        )


class DamagedProject(ProjectError):
    """The front ends answer this by offering to restore a backup."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The database of the project {folder} is damaged ({cause}). To get your labels back, "
            "open the project in BirdGUI and restore a backup, or run: birdcore restore PROJECT"
        )
        self.folder = folder


_DISK_FULL = "the disk is full. Free some space and try again"
_READ_ONLY = "its folder is read-only or has gone. Check the drive, or copy the project elsewhere"
_CAUSES = {
    sqlite3.SQLITE_FULL: _DISK_FULL,
    sqlite3.SQLITE_IOERR: "the disk is full or was disconnected. Check it and try again",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
}


def _unusable(folder: Path, cause: str) -> ProjectError:
    return ProjectError(f"Cannot use the project {folder}: {cause}. Your earlier work is kept.")


@contextmanager
def explaining_database_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedProject(folder, str(error)) from error
        if code == sqlite3.SQLITE_BUSY:
            raise ProjectBusy(folder) from error
        if code in _CAUSES:
            raise _unusable(folder, _CAUSES[code]) from error
        raise


@contextmanager
def explaining_file_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _DISK_FULL if error.errno == errno.ENOSPC else error.strerror or str(error)
        raise _unusable(folder, cause) from error
