"""Makes the view of the clip on screen, off the GUI thread, and then that of the next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from birdcore.project.recording import Clip
from birdcore.workflows.clip_view import ClipView, ClipViewer, Regions, regions_near
from birdgui.session import Session
from birdgui.spectrograms import DISPLAY_PREFERENCES, display_settings


class ClipLoader(QObject):
    loaded = Signal(object, object)  # a ClipView and its Regions
    failed = Signal(object)

    def __init__(self, session: Session, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page
        self._viewer = ClipViewer(session.project)
        self._worker = session.jobs.latest_worker("Drawing")
        self._shown_model: int | None = None
        for signal in (session.annotations_changed, session.blind_changed, session.models_changed):
            signal.connect(self.load)
        session.scores_changed.connect(self._follow_score)
        session.preferences.changed.connect(self._apply_preference)

    def load(self) -> None:
        session, clip = self._session, self._session.clip
        if clip is None or not self._page.isVisible():
            self._worker.cancel()
            return
        view, project = self._maker(clip), session.project
        only_by = session.annotator if session.blind else None
        self._shown_model = self._model_of(clip.id)
        self._worker.request(
            lambda: (view(), regions_near(project, clip, only_by=only_by)),
            self._deliver,
            self.failed.emit,
        )

    def _deliver(self, made: tuple[ClipView, Regions]) -> None:
        self.loaded.emit(*made)
        for clip_id in self._session.cursor.upcoming(1):
            # If it fails, the reason is shown when its turn comes.
            self._worker.request(
                self._maker(self._session.project.clip(clip_id)), None, lambda _: None
            )

    def _maker(self, clip: Clip) -> Callable[[], ClipView]:
        preferences = self._session.preferences
        settings, model_id = display_settings(preferences), self._model_of(clip.id)
        return partial(self._viewer.view, clip, settings, model_id, preferences.model_view)

    def _model_of(self, clip_id: int) -> int | None:
        """The curve is by the model that gave the score beside it."""
        index = self._session.index
        return int(index.model_id[index.rows(clip_id)]) or index.active_model_id or None

    def _follow_score(self) -> None:
        clip_id = self._session.clip_id
        if clip_id is not None and self._model_of(clip_id) != self._shown_model:
            self.load()

    def _apply_preference(self, name: str) -> None:
        if name in DISPLAY_PREFERENCES:
            self.load()
