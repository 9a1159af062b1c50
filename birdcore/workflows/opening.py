"""From a folder that a user points at to the project that goes with it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from birdcore.errors import BirdcoreError
from birdcore.project import layout
from birdcore.project.errors import ProjectError
from birdcore.project.project import Project


def projects_folder() -> Path:
    return user_data_path("BirdGUI", appauthor=False) / "projects"


def open_folder(folder: Path) -> Project:
    """Open a project, or the project of a folder of audio, which is made the first time.

    A file stands for the folder that holds it. Nothing is written among the audio.
    """
    folder = folder.resolve()
    if folder.is_file():
        folder = folder.parent
    if layout.is_project(folder):
        return Project.open(folder)
    # The project keeps the folder's name; the level above tells namesakes apart.
    key = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    own = projects_folder() / key / (folder.name or "Recordings")
    if layout.is_project(own):
        project = Project.open(own)
    elif not folder.is_dir():
        raise BirdcoreError(f"There is no folder {folder}. Check its name, or connect its drive.")
    else:
        project = Project.create(_project_holding(folder) or own, exist_ok=True)
    if folder.is_dir() and folder not in project.recordings.roots():
        project.recordings.add_root(folder)
    return project


def _project_holding(folder: Path) -> Path | None:
    """The project to which this folder was added or relinked later on."""
    for candidate in sorted(projects_folder().glob("*/*")):
        with suppress(ProjectError), Project.open(candidate) as project:
            if folder in project.recordings.roots():
                return candidate
    return None
