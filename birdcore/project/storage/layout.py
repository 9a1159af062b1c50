"""Where things are in a project's folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from birdcore.project.errors import ProjectError

DATABASE = "project.sqlite"
MODELS = "models"
CACHE = "cache"
BACKUPS = "backups"
EMBEDDINGS = "embeddings"
INBOX = "inbox"
CREATION_LOCK = ".lock"
USE_LOCK = ".in-use"
LAST_CHANGE = ".last-change"
OWN_NAMES = (
    DATABASE,
    MODELS,
    CACHE,
    BACKUPS,
    EMBEDDINGS,
    INBOX,
    CREATION_LOCK,
    USE_LOCK,
    LAST_CHANGE,
)


def is_project(folder: Path) -> bool:
    """True also if the database has gone but can be restored."""
    return (folder / DATABASE).is_file() or any((folder / BACKUPS).glob("*.journal"))


def refuse_links(folder: Path) -> None:
    """A link in someone else's project would make us write or delete outside it."""
    for link in _links(folder.resolve(), OWN_NAMES):
        raise ProjectError(
            f"{link} is a link to somewhere else. Replace it with the real file or folder."
        )


def _links(folder: Path, beginnings: str | tuple[str, ...] = "") -> Iterator[str]:
    with suppress(OSError), os.scandir(folder) as entries:  # another process may clear the cache
        for entry in entries:
            if not entry.name.startswith(beginnings):
                continue
            # A junction on Windows is no symlink, but resolves to somewhere else.
            if entry.is_symlink() or (entry.is_dir() and Path(entry).resolve() != Path(entry)):
                yield entry.path
            elif entry.is_dir():
                yield from _links(Path(entry))
