"""Telling one card from another at the same drive letter, by the audio on it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnreadableAudio
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, Recording, State
from birdcore.workflows.scan.catalogue import is_in_place
from birdcore.workflows.scan.probe import decoded, read_file

FILES_COMPARED = 8


class Card:
    """Any folder of audio, known by some of its files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def files(self) -> list[NewRecording]:
        paths = list(islice(find_recordings(self.folder, lambda *_: None), 2000))
        found = []
        for path in paths[:: max(len(paths) // FILES_COMPARED, 1)]:
            with suppress(UnreadableAudio, OSError):
                found.append(decoded(read_file(self.folder, path, os.stat(path), None).recording))
        return found

    def recordings_in(self, project: Project) -> list[Recording]:
        names = {name for one in self.files for name in (one.fingerprint, one.sound) if name}
        return project.recordings.with_fingerprints(names)

    def is_another(self, project: Project, known_here: Iterable[Entry]) -> bool:
        """Whether it has none of the recordings that the project had here, but has others."""
        entries = [entry for entry in known_here if entry.state != State.CHANGED]
        if not entries or any(map(is_in_place, entries)):
            return False
        return bool(self.files) and not self.recordings_in(project)

    def looks_edited(self, project: Project, at: dict[str, Entry]) -> bool:
        """As when a folder's files have all been filtered: the same names and recorders."""
        return not os.path.ismount(self.folder) and all(
            (entry := at.get(str(file.path)))
            and file.recorder in (None, project.recordings.get(entry.id).recorder)
            for file in self.files
        )
