"""Where things are in a project's folder."""

from pathlib import Path

from birdcore.project.errors import ProjectError

DATABASE = "project.sqlite"
MODELS = "models"
CACHE = "cache"
BACKUPS = "backups"


def is_project(folder: Path) -> bool:
    """True also if the database has gone but can be restored."""
    return (folder / DATABASE).is_file() or any((folder / BACKUPS).glob("*.journal"))


def refuse_links(folder: Path) -> None:
    """A link in someone else's project would make us write or delete outside it."""
    inside = folder.resolve()
    entries = list(folder.glob(f"{DATABASE}*"))
    for name in (MODELS, CACHE, BACKUPS):
        entries += [folder / name, *(folder / name).glob("*")]
    for entry in entries:
        if entry.resolve() != inside / entry.relative_to(folder):
            raise ProjectError(
                f"{entry} is a link to somewhere else. Replace it with the real file or folder."
            )
