"""The sound that Find similar searched for, above what it found."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QPushButton

from birdcore.workflows.viewing.clip_view import picture_of
from birdgui.session.session import Session
from birdgui.widgets.spectrograms import display_settings, to_image
from birdgui.widgets.theme import styled
from birdgui.widgets.wording import position

PICTURE = QSize(120, 52)


class Example(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._worker = session.jobs.latest_worker("Drawing the example")
        styled(self, "flat").setIconSize(PICTURE)
        self.setAccessibleName("Play the sound that was searched for")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._play)

    def show_listing(self) -> None:
        session, box = self._session, self._session.cursor.listing.example
        self.setVisible(box is not None)
        if box:
            self.setIcon(QIcon())
            self.setText(
                f"  Like this: {position(box.start, 1)}–{position(box.end, 1)}\n  Click to play"
            )
            recording = session.project.recordings.get(box.recording_id)
            draw = partial(picture_of, recording, box, display_settings(session.preferences))
            self._worker.request(draw, self._show_picture, lambda _: None)

    def _show_picture(self, levels: np.ndarray) -> None:
        image = to_image(levels, self._session.preferences)
        stretched = image.scaled(PICTURE * 2, mode=Qt.TransformationMode.SmoothTransformation)
        self.setIcon(QIcon(QPixmap.fromImage(stretched)))

    def _play(self) -> None:
        if box := self._session.cursor.listing.example:
            recording = self._session.project.recordings.get(box.recording_id)
            clip = recording.clip(recording.clips_between(box.start, box.end)[0])
            band = (box.low_hz or 0.0, box.high_hz or recording.rate / 2)
            self._session.player.play(clip, box.start, box.end, band=band)
