"""The grid's small spectrograms, made off the GUI thread and ahead of need."""

from collections import OrderedDict
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from birdcore.errors import BirdcoreError
from birdcore.features.display import DisplaySettings, frequency_ticks
from birdcore.project.recording import Clip
from birdcore.workflows.viewing.clip_view import thumbnail
from birdgui.session.session import Session
from birdgui.widgets.spectrograms import display_settings, to_image

KEPT = 200  # four of the largest pages


class Thumbnails(QObject):
    arrived = Signal(object)  # a Clip

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._worker = session.jobs.latest_worker("Drawing the grid")
        self._made: OrderedDict[Clip, QImage | str] = OrderedDict()
        self._wanted: list[Clip] = []
        self._settings = display_settings(session.preferences)
        session.closing.connect(self.stop)

    def get(self, clip: Clip) -> QImage | str | None:
        """The picture, or why there is none, or None while it is being made."""
        return self._made.get(clip)

    def ticks(self, clip: Clip) -> tuple[tuple[float, str], ...]:
        return frequency_ticks(clip.rate, self._settings)

    def want(self, clips: list[Clip]) -> None:
        """Make these, in this order, instead of whatever was wanted before."""
        for clip in clips:
            if clip in self._made:
                self._made.move_to_end(clip)
        self._wanted = [clip for clip in clips if clip not in self._made]
        if self._wanted:
            self._worker.request(partial(self._make, self._wanted, self._settings))

    def stop(self) -> None:
        self._wanted = []

    def forget(self) -> None:
        """After the display settings have changed."""
        self.stop()
        self._made.clear()
        self._settings = display_settings(self._session.preferences)

    def forget_failures(self) -> None:
        """The drive may be back."""
        for clip in [clip for clip, made in self._made.items() if isinstance(made, str)]:
            del self._made[clip]

    def _make(self, clips: list[Clip], settings: DisplaySettings) -> None:
        for clip in clips:
            if clips is not self._wanted:
                return
            try:
                outcome: np.ndarray | str = thumbnail(clip, settings)
            except BirdcoreError as error:
                outcome = str(error)
            self._session.jobs.post(partial(self._keep, clip, settings, outcome))

    def _keep(self, clip: Clip, settings: DisplaySettings, outcome: np.ndarray | str) -> None:
        if settings == self._settings:
            preferences = self._session.preferences
            self._made[clip] = (
                outcome if isinstance(outcome, str) else to_image(outcome, preferences)
            )
            if len(self._made) > KEPT:
                self._made.popitem(last=False)
            self.arrived.emit(clip)
