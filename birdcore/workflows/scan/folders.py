"""Bringing a project's list of recordings in line with the disk."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnavailableAudio, UnreadableAudio, disk_errors
from birdcore.audio.fingerprint import READ_WHOLE
from birdcore.audio.reader import PARTLY_SILENT
from birdcore.errors import BirdcoreError
from birdcore.files import folder_prefix
from birdcore.progress import Progress
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, Recording, State
from birdcore.workflows.feature_cache import forget_recording
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.scan.batch import ScanBatch
from birdcore.workflows.scan.catalogue import Catalogue, forget_emptied_roots
from birdcore.workflows.scan.probe import Prober

STAGE = "Finding recordings"
MISSING = "The file is missing. Reconnect its drive, or relink it. Its labels are kept."
CHANGED = "The file has changed since it was added. Its labels stay with the old version."

_SAVE_SECONDS = 0.15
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
    say their own.
    """
    known = project.recordings.roots()
    roots = known if folders is None else checked_folders(folders, known)
    roots = [root for root in dict.fromkeys(roots) if set(roots).isdisjoint(root.parents)]
    for root in roots:
        if not any(root.is_relative_to(other) for other in known):
            project.recordings.add_root(root)  # first, so that a stopped scan can be resumed
    return _Scan(project, rate, on_found, progress or Progress()).run(roots)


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
        rate: int | None,
        on_found: Callable[[list[Recording]], None] | None,
        progress: Progress,
    ) -> None:
        self._project, self._on_found, self._progress = project, on_found, progress
        self._roots = sorted(project.recordings.roots())
        self._catalogue = Catalogue(project)
        self._prober = Prober(project.memos)
        self._rate = rate
        self._listed: dict[str, dict[ProblemKind, str]] = {}
        for problem in project.problems.all():
            self._listed.setdefault(str(problem.path), {})[problem.kind] = problem.reason
        self._summary = ScanSummary()
        self._seen: set[str] = set()
        self._saved_at = self._reported_at = 0.0
        self._batch = ScanBatch()
        self._changed: list[Entry] = []

    def run(self, folders: list[Path]) -> ScanSummary:
        try:
            for folder in folders:
                root = next(root for root in self._roots if folder.is_relative_to(root))
                cache = self._project.cache_folder
                for path in find_recordings(folder, self._closed_folder, skip=cache):
                    self._visit(root, path)
                    self._keep_up()
            self._save()
            self._note_absent(tuple(map(folder_prefix, folders)))
        finally:
            self._save()
        self._prober.remember_unusable()
        self._summary.changed = sum(entry.state == State.CHANGED for entry in self._changed)
        if self._summary.relinked:
            forget_emptied_roots(self._project)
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
        # A whole root that has gone shows as its missing recordings.
        if os.path.lexists(path) or Path(path) not in self._roots:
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
            rate = entry.rate if entry else self._rate
            if self._rate and path.lower().endswith(".npy"):
                rate = self._rate  # which corrects one given before
            if entry and entry.matches(status) and rate == entry.rate:
                self._note_present(entry)
                if entry.sound_frames is None:
                    self._find_dead_tail(entry)
            else:
                self._take_in(path, entry, *self._prober.probe(root, path, status, rate))
        except UnreadableAudio as error:
            if entry and isinstance(error, UnavailableAudio):
                self._note_missing(entry, str(error))
                return
            if entry:
                self._note_changed(entry)
                self._batch.states[entry.id] = State.CHANGED
            self._summary.unusable += 1
            self._list(path, ProblemKind.UNREADABLE, str(error))

    def _take_in(self, path: str, old: Entry | None, new: NewRecording, repairs: list[str]) -> None:
        if old and old.fingerprint == new.fingerprint:
            self._note_present(old)
            self._batch.new[path] = new  # keeps the recording, and notes its new size and date
            if new.size > READ_WHOLE and old.size == new.size:
                # It may have been edited between the places that the fingerprint samples.
                forget_recording(self._project, self._project.recordings.get(old.id))
                self._project.scores.forget(old.id)
                self._project.named.forget(old.id)
            return
        if path in self._listed:
            self._batch.cleared.append((path, None))
            del self._listed[path]
        if old:
            self._note_changed(old)
        if repairs:
            self._list(path, ProblemKind.REPAIRED, " ".join(repairs))
        if new.sound_frames != new.frames:
            self._list(path, ProblemKind.SILENT, PARTLY_SILENT)
        moved = self._catalogue.lost(new.fingerprint).claim(path)
        if original := self._catalogue.original_of(path, new.fingerprint, new.size, new.rate):
            self._list(path, ProblemKind.DUPLICATE, f"The same audio as {original}; both count.")
        if moved:
            self._batch.moved.append((moved, new))
            self._summary.relinked += 1
        else:
            self._batch.new[path] = new
            self._summary.added += 1

    def _find_dead_tail(self, entry: Entry) -> None:
        """For a recording that format 1 took in."""
        with suppress(UnreadableAudio), open_recording(entry) as audio:
            self._batch.sound_frames[entry.id] = frames = audio.sound_frames()
            if frames < audio.frames:
                self._list(entry.path, ProblemKind.SILENT, PARTLY_SILENT)

    def _note_present(self, entry: Entry) -> None:
        if entry.state == State.MISSING:
            entry.state = self._batch.states[entry.id] = State.OK
            self._batch.cleared.append((entry.path, ProblemKind.MISSING))

    def _note_missing(self, entry: Entry, reason: str) -> None:
        self._summary.missing += 1
        if entry.state != State.MISSING:
            entry.state = self._batch.states[entry.id] = State.MISSING
        self._list(entry.path, ProblemKind.MISSING, reason)

    def _note_changed(self, entry: Entry) -> None:
        self._changed.append(entry)
        entry.state = State.CHANGED
        self._list(entry.path, ProblemKind.CHANGED, CHANGED)

    def _note_absent(self, prefixes: tuple[str, ...]) -> None:
        """Only once every folder has been gone through: the file may have been further on."""
        at = self._catalogue.at
        for path, entry in at.items():
            if path not in self._seen and path.startswith(prefixes):
                if os.path.isfile(path):
                    self._note_present(entry)
                elif self._is_spare_copy(entry):
                    entry.state = self._batch.states[entry.id] = State.CHANGED  # counts no more
                    self._batch.cleared.append((path, None))
                else:
                    self._note_missing(entry, MISSING)
        for path, kinds in self._listed.items():
            if path not in at:
                if path not in self._seen and (path + os.sep).startswith(prefixes):
                    self._batch.cleared.append((path, None))
            elif ProblemKind.DUPLICATE in kinds and not self._catalogue.has_twin(at[path]):
                self._batch.cleared.append((path, ProblemKind.DUPLICATE))

    def _is_spare_copy(self, entry: Entry) -> bool:
        return (
            ProblemKind.DUPLICATE in self._listed.get(entry.path, ())
            and self._catalogue.has_twin(entry)
            and not self._project.recordings.is_annotated(entry.id)
        )

    def _list(self, path: str, kind: ProblemKind, reason: str) -> None:
        if self._listed.get(path, {}).get(kind) != reason:
            self._batch.problems.append(Problem(Path(path), kind, reason))

    def _save(self) -> None:
        batch, self._batch = self._batch, ScanBatch()
        if batch:
            added = batch.store(self._project, self._catalogue)
            if self._on_found:
                self._on_found(added)
