"""A project's recordings by path and by content, for telling new files from moved ones."""

import os
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.fingerprint import READ_WHOLE, whole_digest
from birdcore.audio.reader import open_audio
from birdcore.files import folder_prefix
from birdcore.project.project import Project
from birdcore.project.recording import Entry, State
from birdcore.workflows.recording_audio import open_recording


class Catalogue:
    """Lasts for one scan or relink."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.entries = project.recordings.entries()
        self.at = {entry.path: entry for entry in self.entries if entry.state != State.CHANGED}
        self._with_content: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._with_content[entry.fingerprint].append(entry)
        self._lost: dict[str, _Lost] = {}
        self._first_seen: dict[str, tuple[str, int]] = {}
        self._whole_digest = cache(_whole_digest)
        self._own_sites = project.sites.folders()

    def lost(self, fingerprint: str) -> "_Lost":
        """The recordings with this content whose own file has gone or holds something else."""
        if fingerprint not in self._lost:
            gone = []
            for entry in self._with_content.get(fingerprint, ()):
                if is_in_place(entry):
                    self._first_seen.setdefault(fingerprint, (entry.path, entry.rate))
                else:
                    gone.append(entry)
            self._lost[fingerprint] = _Lost(gone)
        return self._lost[fingerprint]

    def original_of(self, path: str, fingerprint: str, size: int, rate: int) -> str | None:
        """The earlier file of which this one is a true copy. Call `lost` first."""
        original = self._first_seen.setdefault(fingerprint, (path, rate))
        if original[0] == path:
            return None
        if size <= READ_WHOLE:
            return original[0]
        with suppress(UnreadableAudio):
            if self._whole_digest(*original) == self._whole_digest(path, rate):
                return original[0]
        return None

    def has_twin(self, entry: Entry) -> bool:
        twins = self._with_content[entry.fingerprint]
        return any(twin is not entry and twin.state == State.OK for twin in twins)

    def inherited_site(self, folder: str) -> int | None:
        """For a folder that was moved, or whose site was merged: the site of what is in it."""
        return None if folder in self._own_sites else self._site_in.get(folder)

    @cached_property
    def _site_in(self) -> dict[str, int]:
        return {path.rpartition(os.sep)[0]: entry.site_id for path, entry in self.at.items()}

    def relocate(self, entry: Entry, root: Path, relative_path: str, mtime_ns: int) -> None:
        self._project.recordings.relocate(entry.id, root, relative_path, mtime_ns)
        path = root / relative_path
        self._site_in.setdefault(str(path.parent), entry.site_id)
        if self.at.get(entry.path) is entry:
            del self.at[entry.path]
        if (displaced := self.at.get(str(path))) is not None:
            displaced.state = State.CHANGED
        entry.path, entry.mtime_ns, entry.state = str(path), mtime_ns, State.OK
        self.at[entry.path] = entry


class _Lost:
    """Copies of one sound can have different labels, so each goes to the likest path."""

    def __init__(self, entries: list[Entry]) -> None:
        self._by_ending: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._claimed: set[int] = set()
        for entry in reversed(entries):
            for ending in _endings(entry.path):
                self._by_ending[ending].append(entry)

    def claim(self, path: str) -> Entry | None:
        for ending in _endings(path) if self._by_ending else ():
            candidates = self._by_ending.get(ending, [])
            while candidates:
                if (entry := candidates.pop()).id not in self._claimed:
                    self._claimed.add(entry.id)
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
    for root in roots:
        if not os.path.isdir(root):
            project.recordings.remove_root_if_unused(root)
    if dropped := tuple(map(folder_prefix, set(roots) - set(project.recordings.roots()))):
        stale = [one.path for one in project.problems.all() if str(one.path).startswith(dropped)]
        project.problems.clear(stale)


def _whole_digest(path: str, rate: int) -> bytes:
    with open_audio(path, rate_hint=rate) as audio:
        return whole_digest(audio)
