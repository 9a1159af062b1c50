"""From a folder that a user points at to the project that goes with it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from platformdirs import user_data_path

from birdcore.audio.reader import UnreadableAudio
from birdcore.errors import BirdcoreError
from birdcore.files import Folders
from birdcore.project.errors import ProjectError
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.storage import layout
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.scan.cards import Card


def projects_folder() -> Path:
    return user_data_path("BirdGUI", appauthor=False) / "projects"


def own_projects() -> list[Path]:
    """Those that were made by opening a folder of audio."""
    return [folder for folder in sorted(projects_folder().glob("*/*")) if layout.is_project(folder)]


def open_folder(folder: Path, known: Iterable[Path] = ()) -> Project:
    """Open a project, or the project of a folder of audio, which is made the first time.

    That may be among the `known` projects, the likeliest first. A file stands for the folder that
    holds it. Nothing is written among the audio.
    """
    folder = folder.resolve()
    if folder.is_file():
        folder = folder.parent
    if layout.is_project(folder):
        return Project.open(folder)
    if folder.name in layout.OWN_NAMES and layout.is_project(folder.parent):
        return Project.open(folder.parent)
    candidates = dict.fromkeys([*filter(layout.is_project, known), *own_projects()])
    if found := _project_holding(folder, candidates):
        project = Project.open(found)
    elif folder.is_dir():
        project = Project.create(next(p for p in _places_for(folder) if not layout.is_project(p)))
    else:
        raise BirdcoreError(f"There is no folder {folder}. Check its name, or connect its drive.")
    if folder.is_dir() and not Folders(project.recordings.roots()).around(folder):
        project.recordings.add_root(folder)
    return project


def _places_for(folder: Path) -> Iterator[Path]:
    """The project keeps the folder's name; the level above tells namesakes and cards apart."""
    key = hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]
    for ending in chain([""], (f"-{number}" for number in count(2))):
        yield projects_folder() / (key + ending) / (folder.name or "Recordings")


def _project_holding(folder: Path, candidates: Iterable[Path]) -> Path | None:
    """The project to which this audio was added, or else one whose audio has moved here."""
    card, fallback, moved_from = Card(folder), None, None
    for candidate in candidates:
        try:
            with Project.open(candidate) as project:
                roots = Folders(project.recordings.roots()).around(folder)
                if roots and folder not in project.removals.paths():
                    within = Folders(roots[:1])
                    entries = [e for e in project.recordings.entries() if within.around(e.path)]
                    if not Card(Path(roots[0])).is_another(project, entries):
                        if entries:
                            return candidate
                        fallback = fallback or candidate
                elif not all(map(_is_there, card.recordings_in(project))):
                    moved_from = moved_from or candidate
        except ProjectError:
            if candidate == next(_places_for(folder)):
                raise  # so that it can be restored
    return moved_from or fallback


def _is_there(recording: Recording) -> bool:
    with suppress(UnreadableAudio), open_recording(recording):
        return True
    return False
