"""Finding moved or renamed audio again by its content."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnknownRate, UnreadableAudio
from birdcore.audio.fingerprint import fingerprint
from birdcore.audio.reader import open_audio
from birdcore.files import folder_prefix
from birdcore.progress import Progress
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, State
from birdcore.workflows.scan.catalogue import Catalogue, forget_emptied_roots, is_in_place
from birdcore.workflows.scan.folders import checked_folders

STAGE = "Relinking"

_FILES_A_SAVE = 500


@dataclass(frozen=True)
class RelinkSummary:
    relinked: int
    still_missing: int

    @property
    def text(self) -> str:
        if not self.relinked and not self.still_missing:
            return "No recordings are missing."
        rest = f"{self.still_missing:,} still missing" if self.still_missing else "none missing"
        return f"Relinked {self.relinked:,} recording{'s' * (self.relinked != 1)}; {rest}."


def relink(
    project: Project, folders: Iterable[Path | str], *, progress: Progress | None = None
) -> RelinkSummary:
    """Look under `folders` for the recordings whose files have gone. Nothing else is added."""
    progress = progress or Progress()
    folders = checked_folders(folders)
    progress.report(STAGE)
    catalogue = Catalogue(project)
    wanted = {entry.id: entry for entry in catalogue.entries if not is_in_place(entry)}
    total = len(wanted)
    rates = {entry.rate for entry in wanted.values()}
    mover = _Mover(project, catalogue)
    try:
        for path, mtime_ns in _candidates(project, catalogue, folders, wanted, progress):
            if not wanted:
                break
            progress.report(STAGE, total - len(wanted), total)
            for content in _fingerprints(path, rates):
                if entry := catalogue.lost(content).claim(path):
                    wanted.pop(entry.id, None)
                    mover.move(entry, path, mtime_ns)
                    break
    finally:
        mover.save()
    forget_emptied_roots(project)
    missing = sum(entry.state != State.CHANGED for entry in wanted.values())
    return RelinkSummary(total - len(wanted), missing)


def _candidates(
    project: Project,
    catalogue: Catalogue,
    folders: list[Path],
    wanted: dict[int, Entry],
    progress: Progress,
) -> list[tuple[str, int]]:
    """Paths and dates of files not in the project, those of a missing file's size first."""
    sizes = {entry.size for entry in wanted.values()}
    found = {}
    for folder in folders if wanted else ():
        for path in find_recordings(folder, lambda *_: None, skip=project.cache_folder):
            progress.check()
            if (entry := catalogue.at.get(path)) is None or entry.id in wanted:
                with suppress(OSError):
                    status = os.stat(path)
                    found[path] = (status.st_size not in sizes, status.st_mtime_ns)
    return [(path, found[path][1]) for path in sorted(found, key=lambda path: found[path][0])]


def _fingerprints(path: str, rates: set[int]) -> list[str]:
    """A file that does not say its rate is tried at that of every missing recording."""
    found = []
    for rate in (None, *rates):
        try:
            with open_audio(path, rate_hint=rate) as audio:
                found.append(fingerprint(audio))
        except UnknownRate:
            continue
        except UnreadableAudio:
            break
        if rate is None:
            break
    return found


class _Mover:
    def __init__(self, project: Project, catalogue: Catalogue) -> None:
        self._project, self._catalogue = project, catalogue
        self._prefixes = [folder_prefix(root) for root in sorted(project.recordings.roots())]
        self._unsaved: list[tuple[Entry, str, int]] = []
        self._lasting: dict[str, list[Problem]] = {}  # a repair is still needed after a move
        for problem in project.problems.all():
            if problem.kind in (ProblemKind.REPAIRED, ProblemKind.SILENT, ProblemKind.UNREADABLE):
                self._lasting.setdefault(str(problem.path), []).append(problem)

    def move(self, entry: Entry, path: str, mtime_ns: int) -> None:
        self._unsaved.append((entry, path, mtime_ns))
        if len(self._unsaved) >= _FILES_A_SAVE:
            self.save()

    def save(self) -> None:
        moves, self._unsaved = self._unsaved, []
        problems = self._project.problems
        with self._project.database.write():
            for entry, path, mtime_ns in moves:
                if entry.state == State.CHANGED:
                    problems.clear([Path(entry.path)], ProblemKind.CHANGED)
                else:
                    problems.clear([Path(entry.path)])
                    if lasting := self._lasting.get(entry.path):
                        problems.add(Problem(Path(path), old.kind, old.reason) for old in lasting)
                prefix = self._root_of(entry, path)
                relative = path[len(prefix) :].replace(os.sep, "/")
                self._catalogue.relocate(entry, Path(prefix), relative, mtime_ns)

    def _root_of(self, entry: Entry, path: str) -> str:
        """Never the folder searched: that may be a whole drive, and roots are scanned."""
        for prefix in self._prefixes:
            if path.startswith(prefix):
                return prefix
        relative = entry.relative_path.replace("/", os.sep)
        if path.endswith(os.sep + relative):
            return path[: -len(relative)]
        return folder_prefix(Path(path).parent)
