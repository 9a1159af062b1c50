"""Loading a project for the window, and noticing what any thread or process then writes to it."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from birdcore.project.clips import Changes, ClipIndex
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.project.sites import Site
from birdcore.project.targets import BIRD
from birdcore.review.blind import own_labels
from birdcore.review.listing import Listing

if TYPE_CHECKING:
    from birdgui.session import Session

BOOKMARK = "bookmark"
LOOK_EVERY_MS = 400
# While a scan keeps adding clips, loading them afresh may take one part of the time in this many.
RELOAD_SHARE = 8
EVERYTHING = Changes(*[True] * len(Changes._fields))


@dataclass(frozen=True)
class Summary:
    targets: list[str]
    sites: dict[int, Site]
    model: StoredModel | None  # the active one
    model_names: dict[int, str]
    new_labels: int  # since the latest retrain
    problems: int


@dataclass(frozen=True)
class Opened:
    index: ClipIndex
    summary: Summary
    listing: Listing
    queue: np.ndarray
    clip_id: int | None


@dataclass(frozen=True)
class News:
    changes: Changes
    index: ClipIndex
    summary: Summary
    own_labels: np.ndarray | None  # in blind mode


def summarise(project: Project, target: str) -> Summary:
    models = project.models.all(target)
    trained = [model.added for model in models if model.retrained]
    return Summary(
        targets=project.targets.names(),
        sites={site.id: site for site in project.sites.all()},
        model=next((model for model in models if model.active), None),
        model_names=project.models.names(),
        new_labels=project.labels.count_since(max(trained, default=0), target),
        problems=project.problems.count(),
    )


def load(project: Project) -> Opened:
    """The project as it was left. Too slow for the GUI thread."""
    bookmark = project.settings.get(BOOKMARK, {})
    target = bookmark.get("target") if bookmark.get("target") in project.targets.names() else BIRD
    summary = summarise(project, target)
    index = ClipIndex(project, target)
    try:
        listing = Listing.from_json(bookmark["listing"])
        return Opened(index, summary, listing, listing.clip_ids(index), bookmark["clip"])
    except (KeyError, TypeError, ValueError):  # none yet, or not one that this version wrote
        return Opened(index, summary, Listing(), Listing().clip_ids(index), None)


class Watcher(QObject):
    """Looks on a timer and when asked, one look at a time, so that no news is ever dropped."""

    found = Signal(object)  # News

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self.target = session.target  # what the next look loads
        self._session = session
        self._worker = session.jobs.latest_worker("Reading the project")
        self._asked_again = False
        self._reload_at = 0.0
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def look_now(self) -> None:
        self._timer.start()
        self._asked_again = True
        self._look()

    def stop(self) -> None:
        self._timer.stop()

    def _look(self) -> None:
        if self._worker.busy:
            return
        session, target = self._session, self.target
        asked, self._asked_again = self._asked_again, False
        known, blind_to_all_but = session.index, session.annotator if session.blind else None
        hurried = asked and not session.scoring.job

        def look() -> News | None:
            began, index = time.monotonic(), known
            changes = index.refresh()
            if target != index.target or (changes.clips and (hurried or began > self._reload_at)):
                index, changes = (
                    ClipIndex(index.project, target),
                    EVERYTHING._replace(models=changes.models or target != index.target),
                )
                self._reload_at = began + (time.monotonic() - began) * RELOAD_SHARE
            elif not (asked or any(changes._replace(clips=False))):
                return None
            own = None if blind_to_all_but is None else own_labels(index, blind_to_all_but)
            return News(changes, index, summarise(index.project, target), own)

        self._worker.request(look, self._deliver, self._fail)

    def _deliver(self, news: News | None) -> None:
        if news:
            self.found.emit(news)
        if self._asked_again:
            self._look()

    def _fail(self, error: BaseException) -> None:
        self._timer.stop()  # or the message would come back as soon as it is closed
        self._session.jobs.failed.emit("Reading the project", error)
