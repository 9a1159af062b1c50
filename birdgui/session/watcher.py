"""Loading a project for the window, and noticing what any thread or process then writes to it."""

import time
from copy import copy
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from birdcore.project.clips import ClipIndex, IndexChanges
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.project.settings import BOOKMARK
from birdcore.project.sites import Site
from birdcore.project.targets import BIRD
from birdcore.review.agreement import own_labels
from birdcore.review.listing import Listing
from birdcore.species.model import About
from birdcore.workflows.importing.detections import name_suggestions
from birdgui.session.jobs import Jobs

LOOK_EVERY_MS = 400
# While a scan keeps adding clips, loading them afresh may take one part of the time in this many.
RELOAD_SHARE = 8
EVERYTHING = IndexChanges(*[True] * len(IndexChanges._fields))


@dataclass(frozen=True)
class Summary:
    targets: list[str]
    sites: dict[int, Site]
    model: StoredModel | None  # the active one
    model_names: dict[int, str]
    new_labels: int  # since the latest retrain
    problems: int
    species_model: About | None
    languages: list[str]
    names: dict[str, str]  # of species in the user's language, by key


@dataclass(frozen=True)
class Opened:
    index: ClipIndex
    summary: Summary
    listing: Listing
    queue: np.ndarray
    clip_id: int | None


@dataclass(frozen=True)
class News:
    changes: IndexChanges
    index: ClipIndex
    summary: Summary
    own_labels: np.ndarray | None  # in blind mode


def summarise(index: ClipIndex, language: str) -> Summary:
    project, target = index.project, index.target
    _ = index.heard, index.expected  # loaded here, and not by the GUI thread's first use
    namer = project.sounds.model()
    labelled = {one.name: one.common for one in project.targets.all() if one.common}
    models = project.models.all(target)
    return Summary(
        targets=project.targets.names(),
        sites={site.id: site for site in project.sites.all()},
        model=next((model for model in models if model.active), None),
        model_names=project.models.names(),
        new_labels=project.labels.count_since(project.models.labels_read_at(BIRD), None),
        problems=project.problems.count(),
        species_model=project.sounds.about(),
        languages=namer.languages() if namer else [],
        names=labelled | project.sounds.common_names(language),
    )


def load(project: Project, language: str = "") -> Opened:
    """The project as it was left. Too slow for the GUI thread."""
    bookmark = project.memos.get(BOOKMARK, {})
    target = project.targets.find(str(bookmark.get("target", BIRD)))
    target = None if target in project.targets.removed() else target
    project.models.all()  # a new project takes its first model
    name_suggestions(project)  # those from before BirdGUI knew species
    index = ClipIndex(project, target.name if target else BIRD, exact=False)
    summary = summarise(index, language)
    try:
        listing = Listing.from_json(bookmark["listing"])
        return Opened(index, summary, listing, listing.clip_ids(index), bookmark["clip"])
    except (KeyError, TypeError, ValueError):  # none yet, or not one that this version wrote
        return Opened(index, summary, Listing(), Listing().clip_ids(index), None)


class Watcher(QObject):
    """Looks on a timer and when asked, one look at a time, so that no news is ever dropped.

    Its thread refreshes a copy of the index, and never touches what the window is reading.
    """

    looking = Signal()  # what is written from now on may be missing from the next news
    found = Signal(object)  # News

    def __init__(self, index: ClipIndex, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.blind_to_all_but: str | None = None
        self.language = ""
        self._index, self._jobs = index, jobs
        self._worker = jobs.latest_worker("Reading the project")
        self._asked = self._hurried = False
        self._reload_at = 0.0
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def look_now(self, *, hurried: bool) -> None:
        """Only a `hurried` look loads new clips however lately that was last done."""
        self._timer.start()
        self._asked, self._hurried = True, hurried
        self._look()

    def follow(self, index: ClipIndex) -> None:
        """Watch another target's index. A look at the old one is dropped."""
        self._worker.cancel()
        self._index = index

    def stop(self) -> None:
        self._timer.stop()

    def _look(self) -> None:
        if self._worker.busy:
            return
        asked, hurried, known, who = self._asked, self._hurried, self._index, self.blind_to_all_but
        self._asked = self._hurried = False
        self.looking.emit()

        def look() -> News | None:
            began, index = time.monotonic(), copy(known)
            index.project.actions.deliver_if_free()
            changes = index.refresh()
            if changes.clips and (hurried or began > self._reload_at):
                removed = {one.name for one in index.project.targets.removed()}
                target = BIRD if index.target in removed else index.target
                index = ClipIndex(index.project, target, exact=False)
                changes = EVERYTHING._replace(models=changes.models)
                self._reload_at = began + (time.monotonic() - began) * RELOAD_SHARE
            elif not (asked or any(changes._replace(clips=False))):
                return None
            own = None if who is None else own_labels(index, who)
            return News(changes, index, summarise(index, self.language), own)

        self._worker.request(look, self._deliver, self._fail)

    def _deliver(self, news: News | None) -> None:
        if news:
            self._index = news.index
            self.found.emit(news)
        if self._asked:
            self._look()

    def _fail(self, error: BaseException) -> None:
        self._timer.stop()  # or the message would come back as soon as it is closed
        self._jobs.failed.emit("Reading the project", error)
