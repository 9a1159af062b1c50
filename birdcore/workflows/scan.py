"""Bringing a project's list of recordings in line with the disk."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnavailableAudio, UnknownRate, UnreadableAudio, disk_errors
from birdcore.audio.fingerprint import READ_WHOLE, fingerprint
from birdcore.audio.metadata import read_metadata
from birdcore.audio.reader import open_audio
from birdcore.errors import BirdcoreError
from birdcore.progress import Progress
from birdcore.project.inventory import Entry, folder_prefix, forget_scores
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import NewRecording, Recording, State
from birdcore.workflows.catalogue import Catalogue
from birdcore.workflows.feature_cache import forget_recording

STAGE = "Finding recordings"
MISSING = "The file is missing. Reconnect its drive, or relink it. Its labels are kept."
CHANGED = "The file has changed since it was added. Its labels stay with the old version."

_RATE_SETTING = "rate_for_files_without_one"
# Finding that a long file is silent means reading all of it, which is worth remembering.
_UNUSABLE_SETTING = "large_unusable_files"
_SAVE_SECONDS = 0.3
_REPORT_SECONDS = 0.05


@dataclass
class ScanSummary:
    found: int = 0  # audio files under the folders, usable or not
    added: int = 0
    relinked: int = 0
    changed: int = 0
    missing: int = 0
    unusable: int = 0

    @property
    def text(self) -> str:
        counts = {
            "new": self.added,
            "relinked": self.relinked,
            "changed": self.changed,
            "missing": self.missing,
            "unusable": self.unusable,
        }
        news = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count)
        return f"Found {self.found:,} file{'s' * (self.found != 1)}: {news or 'nothing new'}."


def scan(
    project: Project,
    folders: Iterable[Path | str] | None = None,
    *,
    rate: int | None = None,
    on_found: Callable[[list[Recording]], None] | None = None,
    progress: Progress | None = None,
) -> ScanSummary:
    """Take in new, moved and changed files under `folders`, by default all known ones.

    Work is stored a few times a second, when `on_found` is told. `rate` is for files that do not
    say their own, and is remembered.
    """
    known = project.recordings.roots()
    roots = known if folders is None else checked_folders(folders, known)
    if rate:
        project.settings.set(_RATE_SETTING, rate)
    roots = [root for root in dict.fromkeys(roots) if set(roots).isdisjoint(root.parents)]
    for root in roots:
        if not any(root.is_relative_to(other) for other in known):
            project.recordings.add_root(root)  # first, so that a stopped scan can be resumed
    return _Scan(project, on_found, progress or Progress()).run(roots)


def checked_folders(folders: Iterable[Path | str], known: Iterable[Path] = ()) -> list[Path]:
    """A known folder may have gone, which makes its recordings missing. A new one must exist."""
    resolved = [Path(os.path.realpath(folder)) for folder in folders]
    for folder in set(resolved).difference(known):
        if not os.path.isdir(folder):
            raise BirdcoreError(f"{folder} is not a folder. Give the folder that holds the audio.")
    return resolved


class _Scan:
    def __init__(
        self,
        project: Project,
        on_found: Callable[[list[Recording]], None] | None,
        progress: Progress,
    ) -> None:
        self._project, self._on_found, self._progress = project, on_found, progress
        self._catalogue = Catalogue(project)
        self._rate = project.settings.get(_RATE_SETTING)
        self._unusable = project.settings.get(_UNUSABLE_SETTING, {})
        self._listed: dict[str, dict[ProblemKind, str]] = {}
        for problem in project.problems.all():
            self._listed.setdefault(str(problem.path), {})[problem.kind] = problem.reason
        self._summary = ScanSummary()
        self._seen: set[str] = set()
        self._saved_at = self._reported_at = 0.0
        self._new: list[NewRecording] = []
        self._moved: list[tuple[Entry, NewRecording]] = []
        self._states: dict[State, list[Entry]] = {state: [] for state in State}
        self._cleared: list[tuple[str, ProblemKind | None]] = []
        self._problems: list[Problem] = []

    def run(self, folders: list[Path]) -> ScanSummary:
        roots = sorted(self._project.recordings.roots())
        try:
            for folder in folders:
                root = next(root for root in roots if folder.is_relative_to(root))
                for path in find_recordings(folder, self._closed_folder, skip=self._project.folder):
                    self._visit(root, path)
                    self._keep_up()
            self._save()
            self._note_absent(tuple(map(folder_prefix, folders)))
        finally:
            self._save()
        for root in roots if self._summary.relinked else ():
            if not os.path.isdir(root):
                self._project.recordings.remove_root_if_unused(root)
        return self._summary

    def _keep_up(self) -> None:
        now = time.monotonic()
        if now - self._reported_at > _REPORT_SECONDS:
            self._reported_at = now
            self._progress.report(STAGE, self._summary.found)
        if now - self._saved_at > _SAVE_SECONDS:
            self._save()
            self._saved_at = time.monotonic()

    def _closed_folder(self, path: str, reason: str) -> None:
        if os.path.lexists(path):  # one that has gone shows as missing recordings
            self._seen.add(path)
            self._summary.unusable += 1
            self._list(path, ProblemKind.UNREADABLE, reason)

    def _visit(self, root: Path, path: str) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        self._summary.found += 1
        entry = self._catalogue.at.get(path)
        try:
            with disk_errors():
                status = os.stat(path)
            if entry and entry.matches(status):
                self._note_present(entry)
            else:
                self._take_in(path, entry, *self._probe(root, path, entry, status))
        except UnreadableAudio as error:
            if entry and isinstance(error, UnavailableAudio):
                self._note_missing(entry, str(error))
                return
            if entry:
                self._note_changed(entry)
                self._states[State.CHANGED].append(entry)
            self._summary.unusable += 1
            self._list(path, ProblemKind.UNREADABLE, str(error))

    def _probe(
        self, root: Path, path: str, entry: Entry | None, status: os.stat_result
    ) -> tuple[NewRecording, list[str]]:
        stamp = [status.st_size, status.st_mtime_ns]
        if self._unusable.get(path, [])[:2] == stamp:
            raise UnreadableAudio(self._unusable[path][2])
        try:
            with open_audio(path, rate_hint=entry.rate if entry else self._rate) as audio:
                audio.require_sound()
                told = read_metadata(audio.path, audio.source.tags)
                latitude, longitude = told.position or (None, None)
                return NewRecording(
                    root=root,
                    relative_path=path[len(folder_prefix(root)) :].replace(os.sep, "/"),
                    fingerprint=fingerprint(audio),
                    size=status.st_size,
                    mtime_ns=status.st_mtime_ns,
                    rate=audio.rate,
                    frames=audio.frames,
                    channels=audio.channels,
                    start_time=told.start,
                    time_source=told.time_source or None,
                    recorder=told.recorder or None,
                    latitude=latitude,
                    longitude=longitude,
                    effort=audio.recorded_seconds(),
                ), audio.repairs
        except UnreadableAudio as error:
            if status.st_size > READ_WHOLE and not isinstance(
                error, UnavailableAudio | UnknownRate
            ):
                self._unusable[path] = [*stamp, str(error)]
                self._project.settings.set(_UNUSABLE_SETTING, self._unusable)
            raise

    def _take_in(self, path: str, old: Entry | None, new: NewRecording, repairs: list[str]) -> None:
        if old and old.fingerprint == new.fingerprint:
            self._note_present(old)
            self._new.append(new)  # keeps the recording, and notes its new size and date
            if new.size > READ_WHOLE and old.size == new.size:
                # It may have been edited between the places that the fingerprint samples.
                forget_recording(self._project, self._project.recordings.get(old.id))
                forget_scores(self._project.database, old.id)
            return
        if path in self._listed:
            self._cleared.append((path, None))
            del self._listed[path]
        if old:
            self._note_changed(old)
        if repairs:
            self._list(path, ProblemKind.REPAIRED, " ".join(sorted(repairs)))
        moved = self._catalogue.lost(new.fingerprint).claim(path)
        if original := self._catalogue.original_of(path, new.fingerprint, new.size, new.rate):
            self._list(path, ProblemKind.DUPLICATE, f"The same audio as {original}; both count.")
        if moved:
            self._moved.append((moved, new))
            self._summary.relinked += 1
        else:
            self._new.append(new)
            self._summary.added += 1

    def _note_present(self, entry: Entry) -> None:
        if entry.state == State.MISSING:
            self._states[State.OK].append(entry)
            self._cleared.append((entry.path, ProblemKind.MISSING))

    def _note_missing(self, entry: Entry, reason: str) -> None:
        self._summary.missing += 1
        if entry.state != State.MISSING:
            self._states[State.MISSING].append(entry)
        self._list(entry.path, ProblemKind.MISSING, reason)

    def _note_changed(self, entry: Entry) -> None:
        self._summary.changed += 1
        entry.state = State.CHANGED
        self._list(entry.path, ProblemKind.CHANGED, CHANGED)

    def _note_absent(self, prefixes: tuple[str, ...]) -> None:
        """Only once every folder has been gone through: the file may have been further on."""
        at = self._catalogue.at
        for path, entry in at.items():
            if path not in self._seen and path.startswith(prefixes):
                if os.path.isfile(path):
                    self._note_present(entry)
                else:
                    self._note_missing(entry, MISSING)
        for path in self._listed:
            if path not in self._seen and path not in at and (path + os.sep).startswith(prefixes):
                self._cleared.append((path, None))

    def _list(self, path: str, kind: ProblemKind, reason: str) -> None:
        if self._listed.get(path, {}).get(kind) != reason:
            self._problems.append(Problem(Path(path), kind, reason))

    def _save(self) -> None:
        new, moved, states = self._new, self._moved, self._states
        cleared, problems = self._cleared, self._problems
        if not (new or moved or cleared or problems or any(states.values())):
            return
        self._new, self._moved, self._cleared, self._problems = [], [], [], []
        self._states = {state: [] for state in State}
        project = self._project
        with project.database.write():
            for state, entries in states.items():
                project.recordings.set_state([entry.id for entry in entries], state)
            for path, kind in cleared:
                project.problems.clear([Path(path)], kind)
            project.problems.add(problems)
            for entry, found in moved:
                self._relocate(entry, found)
            added = project.recordings.add(new)
        if self._on_found:
            self._on_found(added)

    def _relocate(self, entry: Entry, found: NewRecording) -> None:
        # Files that swapped names looked changed until now.
        if entry.state == State.CHANGED and entry.path in self._seen:
            self._summary.changed = max(self._summary.changed - 1, 0)
            self._project.problems.clear([Path(entry.path)], ProblemKind.CHANGED)
        elif entry.path not in self._seen:
            self._project.problems.clear([Path(entry.path)])
        self._catalogue.relocate(entry, found.root, found.relative_path, found.mtime_ns)
