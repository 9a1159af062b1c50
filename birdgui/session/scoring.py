"""Keeps a session's recordings scanned and scored, in the background."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from birdcore.progress import Progress
from birdcore.project.project import Project
from birdgui.session.jobs import Job, Jobs

if TYPE_CHECKING:
    from birdcore.workflows.scan.folders import ScanSummary


class Scoring(QObject):
    """One job at a time: a new request stops the running one and takes over what it had left."""

    state_changed = Signal()
    ended = Signal()
    said = Signal(str)
    scanned = Signal(object)  # a ScanSummary

    def __init__(self, project: Project, target: str, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.target = target  # of the next job
        self.job: Job | None = None
        self.paused = False  # by the user's Cancel, or by a failure
        self.first: list[int] = []  # ids of the recordings on screen; read by the scoring thread
        self._project, self._jobs = project, jobs
        self._to_scan: list[Sequence[Path] | None] = []  # None for all known folders
        self._restart = False

    def scan(self, folders: Sequence[Path] | None = None) -> None:
        """Take in what is new under these folders, or under all known ones, and score it."""
        if folders not in self._to_scan:
            self._to_scan.append(folders)
        self.resume()

    def resume(self) -> None:
        self.paused = False
        if self.job:
            self._restart = True
            self.job.cancel()
            return
        project, scans, target = self._project, list(self._to_scan), self.target

        def work(progress: Progress) -> None:
            from birdcore.workflows.add import scan_and_score
            from birdcore.workflows.removal import remove_paths
            from birdcore.workflows.score import score_project
            from birdcore.workflows.species.naming import name_project

            scored = project.models.scored_target(target)
            score = partial(score_project, project, scored, first=self._first, progress=progress)
            for folders in scans:
                removed = project.removals.paths()
                if again := [one for one in folders or () if one.resolve() in removed]:
                    remove_paths(project, again, undo=True)  # as the user has asked for it
                summary = scan_and_score(
                    project, folders, score, on_scanned=self._announce, progress=progress
                )
                self._jobs.post(partial(self._scanned, folders, summary))
            if not scans:
                score()
            if model := project.sounds.model(look_at_source=True):
                name_project(project, model, first=self._first, thorough=False, progress=progress)

        self.paused = True  # until it has succeeded
        title = "Finding recordings" if scans else "Scoring"
        self.job = self._jobs.run(title, work, self._succeeded)
        self.job.ended.connect(self._ended)
        self.state_changed.emit()

    def _announce(self, summary: "ScanSummary") -> None:
        self._jobs.post(partial(self.scanned.emit, summary))

    def _first(self) -> list[int]:
        return self.first

    def _scanned(self, folders: Sequence[Path] | None, summary: "ScanSummary") -> None:
        if folders in self._to_scan:
            self._to_scan.remove(folders)
        if (
            summary.added
            or summary.copies
            or summary.relinked
            or summary.changed
            or summary.missing
        ):
            self.said.emit(summary.text)

    def _succeeded(self, _: None) -> None:
        self.paused = False

    def _ended(self) -> None:
        self.job = None
        self.ended.emit()
        if self._restart:
            self._restart = False
            self.resume()
        self.state_changed.emit()
