"""A project's recordings by path and by content, for telling new files from moved ones."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from birdcore.audio.errors import UnreadableAudio
from birdcore.files import Folders
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, State
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.scan.probe import decoded


class Catalogue:
    """Lasts for one scan or relink. A recording in a `spare` place may be claimed by its twin."""

    def __init__(self, project: Project, spare: Container[str] = ()) -> None:
        self._project, self._spare = project, spare
        self.entries = project.recordings.entries()
        self.at = {entry.path: entry for entry in self.entries if entry.state != State.CHANGED}
        self._lost: dict[int, _Lost] = {}
        self._claimed: set[int] = set()

    def claim(self, file: NewRecording) -> tuple[Entry | None, NewRecording]:
        """The recording whose own file has gone or holds something else, and which this one is.

        Also the file, with its sound if that had to be decoded.
        """
        if file.frames not in self._of_length:
            return None, file
        if file.frames not in self._lost:
            entries = self._of_length[file.frames]
            self._lost[file.frames] = _Lost(
                [one for one in entries if one.path in self._spare or not is_in_place(one)]
            )
        lost, path = self._lost[file.frames], str(file.path)
        entry = self._respelt(path, file) or lost.claim(file.fingerprint, path, self._claimed)
        if entry is None and lost and file.sound is None:
            file = decoded(file)
            entry = lost.claim(file.sound or "", path, self._claimed)
        return entry, file

    def knows(self, fingerprint: str) -> bool:
        return fingerprint in self._fingerprints

    def relocate(self, entry: Entry, file: NewRecording) -> None:
        """Its problems go with it."""
        project = self._project
        if entry.state == State.CHANGED:  # files that swapped names looked changed
            project.problems.clear([Path(entry.path)], ProblemKind.CHANGED)
        else:
            project.problems.move(Path(entry.path), file.path)
        project.recordings.relocate(entry.id, file)
        project.recordings.learn_from(entry.id, file)
        if self.at.get(entry.path) is entry:
            del self.at[entry.path]
        if (displaced := self.at.get(str(file.path))) is not None:
            displaced.state = State.CHANGED
        entry.path, entry.state = str(file.path), State.OK
        entry.size, entry.mtime_ns = file.size, file.mtime_ns
        self.at[entry.path] = entry

    def _respelt(self, path: str, file: NewRecording) -> Entry | None:
        """Windows and macOS still find a file by its name in the old case or Unicode form."""
        entry = self._by_spelling.get(_folded(path))
        with suppress(OSError):
            if entry and entry.path != path and os.path.samefile(entry.path, path):
                return entry if entry.size == file.size and is_in_place(entry) else None
        return None

    @cached_property
    def _by_spelling(self) -> dict[str, Entry]:
        return {_folded(path): entry for path, entry in self.at.items()}

    @cached_property
    def _of_length(self) -> dict[int, list[Entry]]:
        entries = defaultdict(list)
        for entry in self.entries:
            entries[entry.frames].append(entry)
        return entries

    @cached_property
    def _fingerprints(self) -> set[str]:
        return {entry.fingerprint for entry in self.entries}


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


class _Lost:
    """Copies of one sound can have different labels, so each goes to the likest path."""

    def __init__(self, entries: list[Entry]) -> None:
        self._by_ending: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        # Last in a list is first to be claimed: an original before its copies, and the oldest.
        for entry in sorted(entries, key=lambda one: (one.state != State.COPY, -one.id)):
            for name in {entry.fingerprint, entry.sound or entry.fingerprint}:
                for ending in _endings(entry.path):
                    self._by_ending[name, *ending].append(entry)

    def __bool__(self) -> bool:
        return bool(self._by_ending)

    def claim(self, fingerprint: str, path: str, claimed: set[int]) -> Entry | None:
        for ending in _endings(path) if self._by_ending else ():
            candidates = self._by_ending.get((fingerprint, *ending), [])
            while candidates:
                if (entry := candidates.pop()).id not in claimed:
                    claimed.add(entry.id)
                    return entry
        return None


def _endings(path: str) -> list[tuple[str, ...]]:
    """The last three parts of a path, then two, one and none."""
    parts = tuple(path.split(os.sep)[-3:])
    return [parts[place:] for place in range(len(parts) + 1)]


def is_in_place(entry: Entry) -> bool:
    with suppress(OSError, UnreadableAudio):
        if not entry.matches(os.stat(entry.path)):
            open_recording(entry).close()
        return entry.state != State.CHANGED
    return False


def forget_emptied_roots(project: Project) -> None:
    """Drop the folders that have gone with all their recordings, and the problems in them."""
    roots = project.recordings.roots()
    project.recordings.remove_unused_roots(root for root in roots if not os.path.isdir(root))
    if dropped := Folders(set(roots) - set(project.recordings.roots())):
        project.problems.clear(
            [one.path for one in project.problems.stored() if dropped.around(one.path)]
        )
