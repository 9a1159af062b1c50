"""Making, copying and renaming whole projects."""

import os
import re
import shutil
from contextlib import closing
from pathlib import Path

from birdcore.errors import BirdcoreError
from birdcore.project.project import Project
from birdcore.project.storage import backups, layout
from birdcore.project.storage.columns import storable
from birdcore.project.storage.database import connect
from birdcore.workflows.places import check_destination, explaining_write_errors, filling

LONGEST_NAME = 100
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|[. ]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)$)', re.IGNORECASE
)


def folder_for(name: str, place: Path) -> Path:
    return place / _NOT_ON_WINDOWS.sub("_", _checked(name))


def new_project(name: str, place: Path) -> Path:
    """An empty project in a folder of its name, inside `place`."""
    folder = _vacant(folder_for(name, place))
    with Project.create(folder) as project:
        rename(project, name)
    return project.folder


def rename(project: Project, name: str) -> None:
    """In the window and in reports. Its folder stays, so that scripts go on working."""
    project.settings.set("name", _checked(name))


def save_copy(project: Project, folder: Path) -> None:
    """Everything but the audio and the cache, as it is at this moment."""
    check_destination(project, _vacant(folder))
    project.actions.deliver()
    with explaining_write_errors(folder), filling(project, folder) as scratch:
        with (
            closing(connect(project.folder / layout.DATABASE)) as source,
            closing(connect(scratch / layout.DATABASE, "rwc")) as copy,
        ):
            source.backup(copy)
        for name in (layout.MODELS, layout.EMBEDDINGS):
            if (project.folder / name).is_dir():
                shutil.copytree(
                    project.folder / name, scratch / name, copy_function=shutil.copyfile
                )
        backups.back_up(scratch)


def _checked(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
        raise BirdcoreError(f"A project needs a name of 1 to {LONGEST_NAME} characters.")
    return storable(name)


def _vacant(folder: Path) -> Path:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise BirdcoreError(f"{folder} is already there. Choose another name or place.")
    return folder
