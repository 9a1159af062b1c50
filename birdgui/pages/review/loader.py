"""Makes the view of the clip on screen, off the GUI thread, and then that of the next."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from birdcore.features.display import DisplaySettings
from birdcore.project.recording import Clip
from birdcore.workflows.viewing.clip_view import ClipView, ClipViewer, Regions, regions_near
from birdgui.session.session import Session
from birdgui.widgets.spectrograms import DISPLAY_PREFERENCES, display_settings

PATIENCE_MS = 250


class Request(NamedTuple):
    clip: Clip
    settings: DisplaySettings
    model_id: int | None
    as_model: bool
    only_by: str | None
    species: str
    channel: int


class ClipLoader(QObject):
    loaded = Signal(object, object)  # a ClipView and its Regions
    failed = Signal(object)
    overdue = Signal()  # the last clip's picture must not stay beside another clip's verdict

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page
        self._viewer = ClipViewer(session.project)
        self._worker = session.jobs.latest_worker("Drawing")
        self._wanted: Request | None = None
        self._ahead: dict[Request, tuple[ClipView, Regions]] = {}
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self.overdue)
        for signal in (session.annotations_changed, session.blind_changed, session.models_changed):
            signal.connect(self._load_afresh)
        session.scores_changed.connect(self._follow_score)
        session.preferences.changed.connect(self._apply_preference)

    def load(self) -> None:
        self._worker.cancel()
        clip, before = self._session.clip, self._wanted
        if clip is None or not self._page.isVisible():
            self._patience.stop()
            return
        self._wanted = self._request_for(clip)
        if made := self._ahead.pop(self._wanted, None):
            self._deliver(made)
            return
        if before and before.clip.id != clip.id and not self._patience.isActive():
            self._patience.start()
        self._worker.request(partial(self._make, self._wanted), self._deliver, self._fail)

    def _load_afresh(self) -> None:
        self._ahead.clear()
        self.load()

    def _request_for(self, clip: Clip) -> Request:
        """The curve is by the model that gave the score beside it."""
        session, index = self._session, self._session.index
        stamp = int(index.model_id[index.rows(clip.id)])
        return Request(
            clip,
            display_settings(session.preferences),
            stamp if index.from_species_model else stamp or index.active_model_id or None,
            session.preferences.model_view,
            session.annotator if session.blind else None,
            session.target if index.from_species_model else "",
            session.preferences.channel,
        )

    def _make(self, request: Request) -> tuple[ClipView, Regions]:
        view = self._viewer.view(*request[:4], request.species, request.channel)
        return view, regions_near(self._session.project, request.clip, only_by=request.only_by)

    def _deliver(self, made: tuple[ClipView, Regions]) -> None:
        self._patience.stop()
        self.loaded.emit(*made)
        self._ahead.clear()
        for clip_id in self._session.cursor.upcoming(1):
            request = self._request_for(self._session.project.clip(clip_id))
            keep = partial(self._ahead.__setitem__, request)
            # If it fails, the reason is shown when its turn comes.
            self._worker.request(partial(self._make, request), keep, lambda _: None)

    def _fail(self, error: BaseException) -> None:
        self._patience.stop()
        self.failed.emit(error)

    def _follow_score(self) -> None:
        if self._session.clip and self._request_for(self._session.clip) != self._wanted:
            self.load()

    def _apply_preference(self, name: str) -> None:
        if name in (*DISPLAY_PREFERENCES, "channel"):
            self.load()
