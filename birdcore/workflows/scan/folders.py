"""Bringing a project's list of recordings in line with the disk."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnavailableAudio, UnreadableAudio, disk_errors
from birdcore.audio.fingerprint import READ_WHOLE
from birdcore.errors import BirdcoreError
from birdcore.files import Folders
from birdcore.progress import Progress
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, Recording, State
from birdcore.wording import counted
from birdcore.workflows.feature_cache import forget_recording
from birdcore.workflows.scan.batch import ScanBatch
from birdcore.workflows.scan.cards import Card
from birdcore.workflows.scan.catalogue import Catalogue, forget_emptied_roots
from birdcore.workflows.scan.copies import EXPORTED, settle_copies
from birdcore.workflows.scan.probe import Found, Prober, decoded
from birdcore.workflows.sites.clocks import stored_patterns, with_pattern_time
from birdcore.workflows.sites.placing import place_recordings

STAGE = "Finding recordings"
MISSING = "The file is missing. Reconnect its drive, or relink it. Its labels are kept."
OTHER_CARD = (
    "Other recordings are in its place now, as when another card is in the reader. Its labels are "
    "kept. To take those in too, add their folder."
)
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
    read_again: int = 0  # that an earlier version had added, or that have moved
    copies: int = 0  # new, and not counted

    @property
    def text(self) -> str:
        counts = {
            "new": self.added,
            "copy" if self.copies == 1 else "copies": self.copies,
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
    say their own. Giving `folders` to a project that has recordings is a step that can be undone.
    """
    known = project.recordings.roots()
    given = known if folders is None else checked_folders(folders, known)
    walk = _Scan(project, given, folders is not None, rate, on_found, progress or Progress())
    return walk.run()


def checked_folders(folders: Iterable[Path | str], known: Iterable[Path] = ()) -> list[Path]:
    """A known folder may have gone, which makes its recordings missing. A new one must exist."""
    resolved = [Path(os.path.realpath(folder)) for folder in folders]
    for folder in set(resolved).difference(known):
        if not os.path.isdir(folder):
            raise BirdcoreError(f"{folder} is not a folder. Give the folder that holds the audio.")
    return resolved


def _outermost(folders: list[Path]) -> list[Path]:
    among = Folders(folders)
    return [folder for folder in dict.fromkeys(folders) if len(among.around(folder)) == 1]


class _Scan:
    def __init__(
        self,
        project: Project,
        given: list[Path],
        is_adding: bool,
        rate: int | None,
        on_found: Callable[[list[Recording]], None] | None,
        progress: Progress,
    ) -> None:
        self._project, self._on_found, self._progress = project, on_found, progress
        self._removed = project.removals.paths()
        self._folders = _outermost([one for one in given if one not in self._removed])
        self._is_adding, self._step = is_adding, 0
        self._catalogue = Catalogue(project, self._removed if is_adding else ())
        self._is_step = is_adding and bool(self._catalogue.entries)
        self._prober = Prober(project.memos)
        self._rate, self._patterns = rate, stored_patterns(project)
        self._listed: dict[str, dict[ProblemKind, str]] = {}
        self._summary = ScanSummary()
        self._seen: set[str] = set()
        self._saved_at = self._reported_at = 0.0
        self._batch = ScanBatch()
        self._changed: list[Entry] = []
        self._new_ids: set[int] = set()

    def run(self) -> ScanSummary:
        project, summary = self._project, self._summary
        self._take_roots()
        other_cards = self._set_other_cards_aside()
        for problem in project.problems.stored():
            self._listed.setdefault(str(problem.path), {})[problem.kind] = problem.reason
        try:
            for folder in self._folders:
                if folder not in other_cards:
                    self._walk(folder)
            self._save()
            self._note_absent(Folders(self._folders), Folders(other_cards))
        finally:
            self._save()
            settle_copies(project)
            place_recordings(project, again=summary.relinked > 0)
        self._prober.remember_unusable()
        summary.changed = sum(entry.state == State.CHANGED for entry in self._changed)
        if self._new_ids or summary.missing:
            copies = {one.id for one in project.recordings.copies()} & self._new_ids
            summary.added, summary.copies = (
                summary.added - len(copies),
                summary.copies + len(copies),
            )
            lost = (one for one in project.problems.all() if one.kind == ProblemKind.MISSING)
            summary.missing = min(summary.missing, sum(1 for _ in lost))
        if summary.relinked:
            forget_emptied_roots(project)
        return summary

    def _take_roots(self) -> None:
        """First, so that a stopped scan can be resumed."""
        known = Folders(self._project.recordings.roots())
        if new := [folder for folder in self._folders if not known.around(folder)]:
            if self._is_step:
                self._begin_step(new)
            with self._project.database.write():
                for root in new:
                    self._project.recordings.add_root(root)
        self._roots = Folders(self._project.recordings.roots())

    def _begin_step(self, new_roots: list[Path]) -> None:
        first, *others = self._folders
        name = counted(len(self._folders), "folder") if others else first.name or str(first)
        self._step = self._project.removals.begin_adding(f"Add {name}", new_roots)

    def _set_other_cards_aside(self) -> set[Path]:
        """Returns the folders to keep out of: only adding one takes in another card."""
        project, at, folders = self._project, self._catalogue.at, Folders(self._folders)
        around = cache(folders.around)
        known_in = defaultdict(list)
        for entry in at.values():
            for folder in around(entry.path.rpartition(os.sep)[0] or os.sep):
                known_in[folder].append(entry)
        cards = (Card(Path(name)) for name in known_in if name in self._roots.around(name))
        others = {
            card.folder
            for card in cards
            if card.is_another(project, known_in[str(card.folder)])
            and not card.looks_edited(project, at)
        }
        if not (others and self._is_adding):
            return others
        for root in others:
            project.problems.clear(Path(entry.path) for entry in known_in[str(root)])
            project.recordings.retire_root(root)
        self._catalogue = Catalogue(project, self._removed)
        return set()

    def _walk(self, folder: Path) -> None:
        root, cache_folder = Path(self._roots.around(folder)[-1]), str(self._project.cache_folder)
        for path in find_recordings(
            root / folder.relative_to(root),  # in the root's own letter case
            self._closed_folder,
            skip=lambda inner: inner == cache_folder or inner in self._removed,
        ):
            if not self._removed.states.get(path):
                self._visit(root, path)
                self._keep_up()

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
        if os.path.lexists(path) or path not in self._roots.around(path):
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
            if entry and entry.matches(status) and rate == entry.rate and entry.is_read:
                self._note_present(entry)
            else:
                self._take_in(path, entry, self._prober.probe(root, path, status, rate))
        except UnreadableAudio as error:
            if entry and isinstance(error, UnavailableAudio):
                self._note_missing(entry, str(error))
                return
            if entry:
                self._note_changed(entry)
                self._batch.states[entry.id] = State.CHANGED
            self._summary.unusable += 1
            self._list(path, ProblemKind.UNREADABLE, str(error))

    def _take_in(self, path: str, old: Entry | None, found: Found) -> None:
        new = with_pattern_time(found.recording, self._patterns)
        if found.cut_from and not old and self._catalogue.knows(found.cut_from):
            self._list(path, ProblemKind.DUPLICATE, EXPORTED)
            return
        new = decoded(new) if old else new
        if old and self._is_still(old, new):
            self._note_same(old, new)
        else:
            if self._listed.pop(path, None):
                self._batch.cleared.append((path, None))
            if old:
                self._note_changed(old)
            moved, new = self._catalogue.claim(new)
            if moved and (moved.path != path or moved.rate == new.rate):
                self._batch.moved.append((moved, new))
                self._summary.relinked += 1
                self._summary.read_again += 1
            else:
                self._batch.new.append(new)
                self._summary.added += 1
        for kind, reason in found.problems.items():
            self._list(path, kind, reason)

    def _is_still(self, old: Entry, new: NewRecording) -> bool:
        """One whose time expansion went unnoticed is added afresh, unless that costs labels."""
        same = old.fingerprint == new.fingerprint or new.sound in (old.fingerprint, old.sound)
        return same and (old.rate >= new.rate or self._project.recordings.is_annotated(old.id))

    def _note_same(self, old: Entry, new: NewRecording) -> None:
        self._note_present(old)
        self._batch.read_again[old.id] = new
        self._summary.read_again += not old.is_read
        if new.size > READ_WHOLE and old.size == new.size and old.mtime_ns != new.mtime_ns:
            # It may have been edited between the places that the fingerprint samples.
            forget_recording(self._project, self._project.recordings.get(old.id))
            self._project.scores.forget(old.id)
            self._project.named.forget(old.id)

    def _note_present(self, entry: Entry) -> None:
        if entry.state == State.MISSING:
            entry.state = self._batch.states[entry.id] = State.OK
            self._batch.cleared.append((entry.path, ProblemKind.MISSING))

    def _note_missing(self, entry: Entry, reason: str) -> None:
        if entry.state == State.COPY:
            entry.state = self._batch.states[entry.id] = State.CHANGED
            self._batch.cleared.append((entry.path, None))
            return
        self._summary.missing += 1
        if entry.state != State.MISSING:
            entry.state = self._batch.states[entry.id] = State.MISSING
        self._list(entry.path, ProblemKind.MISSING, reason)

    def _note_changed(self, entry: Entry) -> None:
        self._changed.append(entry)
        entry.state = State.CHANGED
        self._list(entry.path, ProblemKind.CHANGED, CHANGED)

    def _note_absent(self, scanned: Folders, other_cards: Folders) -> None:
        """Only once every folder has been gone through: the file may have been further on."""
        at = self._catalogue.at
        for path, entry in at.items():
            if path not in self._seen and scanned.around(path) and path not in self._removed:
                if other_cards.around(path):
                    self._note_missing(entry, OTHER_CARD)
                elif os.path.isfile(path):
                    self._note_present(entry)
                else:
                    self._note_missing(entry, MISSING)
        for path in self._listed.keys() - at.keys() - self._seen:
            if scanned.around(path) and path not in self._removed:
                self._batch.cleared.append((path, None))

    def _list(self, path: str, kind: ProblemKind, reason: str) -> None:
        if self._listed.get(path, {}).get(kind) != reason:
            self._batch.problems.append(Problem(Path(path), kind, reason))

    def _save(self) -> None:
        batch, self._batch = self._batch, ScanBatch()
        revived = [entry.id for entry, _ in batch.moved if entry.path in self._removed]
        if self._is_step and not self._step and (batch.new or revived):
            self._begin_step([])
        if batch:
            added = batch.store(self._project, self._catalogue, self._step)
            self._new_ids.update(one.id for one in added)
            if revived and self._step:
                self._project.removals.extend(self._step, revived, removed=False)
            if self._on_found:
                self._on_found(added)
