"""Finding moved or renamed audio again by its content."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from birdcore.audio.discovery import find_recordings
from birdcore.audio.errors import UnknownRate, UnreadableAudio
from birdcore.files import Folders
from birdcore.progress import Progress
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording
from birdcore.workflows.scan.catalogue import Catalogue, forget_emptied_roots, is_in_place
from birdcore.workflows.scan.copies import settle_copies
from birdcore.workflows.scan.folders import checked_folders
from birdcore.workflows.scan.probe import read_file
from birdcore.workflows.sites.placing import place_recordings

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
        for path in _candidates(project, catalogue, folders, wanted, progress):
            if not wanted:
                break
            progress.report(STAGE, total - len(wanted), total)
            for entry, file in map(catalogue.claim, _readings(path, rates)):
                if entry:
                    wanted.pop(entry.id, None)
                    mover.move(entry, file)
                    break
    finally:
        mover.save()
    forget_emptied_roots(project)
    if len(wanted) < total:
        settle_copies(project)
        place_recordings(project)
    missing = len(wanted.keys() & {one.id for one in project.recordings.all()})
    return RelinkSummary(total - len(wanted), missing)


def _candidates(
    project: Project,
    catalogue: Catalogue,
    folders: list[Path],
    wanted: dict[int, Entry],
    progress: Progress,
) -> list[str]:
    """Files not in the project, those of a missing file's size first."""
    sizes = {entry.size for entry in wanted.values()}
    found = {}
    for folder in folders if wanted else ():
        for path in find_recordings(folder, lambda *_: None, skip=str(project.cache_folder).__eq__):
            progress.check()
            if (entry := catalogue.at.get(path)) is None or entry.id in wanted:
                with suppress(OSError):
                    found[path] = os.stat(path).st_size not in sizes
    return sorted(found, key=found.__getitem__)


def _readings(path: str, rates: set[int]) -> Iterator[NewRecording]:
    """A file that does not say its rate is tried at that of every missing recording."""
    for rate in (None, *rates):
        try:
            yield read_file(Path(path).parent, path, os.stat(path), rate).recording
        except UnknownRate:
            continue
        except (UnreadableAudio, OSError):
            return
        if rate is None:
            return


class _Mover:
    def __init__(self, project: Project, catalogue: Catalogue) -> None:
        self._project, self._catalogue = project, catalogue
        self._roots = Folders(project.recordings.roots())
        self._unsaved: list[tuple[Entry, NewRecording]] = []

    def move(self, entry: Entry, file: NewRecording) -> None:
        root = self._root_of(entry, file.path)
        relative = file.path.relative_to(root).as_posix()
        self._unsaved.append((entry, replace(file, root=root, relative_path=relative)))
        if len(self._unsaved) >= _FILES_A_SAVE:
            self.save()

    def save(self) -> None:
        moves, self._unsaved = self._unsaved, []
        with self._project.database.write():
            for entry, file in moves:
                self._catalogue.relocate(entry, file)

    def _root_of(self, entry: Entry, path: Path) -> Path:
        """Never the folder searched: that may be a whole drive, and roots are scanned."""
        if known := self._roots.around(path):
            return Path(known[-1])
        *folders, _ = entry.relative_path.split("/")
        is_alike = list(path.parts[-1 - len(folders) : -1]) == folders
        return path.parents[len(folders) * is_alike]
