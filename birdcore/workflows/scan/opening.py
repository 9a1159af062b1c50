"""From a folder that a user points at to the project that goes with it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from platformdirs import user_data_path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.fingerprint import fingerprint
from birdcore.audio.reader import UnreadableAudio, open_audio
from birdcore.errors import BirdcoreError
from birdcore.project.errors import ProjectError
from birdcore.project.project import Project
from birdcore.project.storage import layout

FILES_COMPARED = 5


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
    """The project to which this folder was added, or else one whose audio has moved here."""
    first_files = islice(find_recordings(folder, lambda *_: None), FILES_COMPARED)
    fingerprints = cache(lambda: set(_fingerprints(first_files)))
    moved_from = None
    for candidate in sorted(projects_folder().glob("*/*")):
        with suppress(ProjectError), Project.open(candidate) as project:
            roots = project.recordings.roots()
            if folder in roots:
                return candidate
            if not all(map(os.path.isdir, roots)) and any(
                entry.fingerprint in fingerprints() and not os.path.isfile(entry.path)
                for entry in project.recordings.entries()
            ):
                moved_from = candidate
    return moved_from


def _fingerprints(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        with suppress(UnreadableAudio), open_audio(path) as audio:
            yield fingerprint(audio)
