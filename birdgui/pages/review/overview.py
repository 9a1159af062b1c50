"""The whole recording at a glance: probability per clip, label marks, and the clip on screen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from birdcore.project.label import Label
from birdgui.session.session import Session
from birdgui.widgets.sound.axes import AXIS_WIDTH, COLOUR_BAR_WIDTH
from birdgui.widgets.theme import colours, translucent
from birdgui.widgets.wording import LABEL_MARKS, label_colour

HEIGHT, MARKS_HEIGHT = 46, 14
NARROWEST_BAR = 3


class Overview(QWidget):
    """Where clips outnumber the bars, a bar shows its highest probability."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Overview of the recording")
        self.setToolTip("Each bar is a clip's probability. Click to go there.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (
            session.clip_changed,
            session.labels_changed,
            session.scores_changed,
            session.blind_changed,
        ):
            signal.connect(self.update)
        session.clips_changed.connect(self._show_if_useful)
        self._show_if_useful()

    def _show_if_useful(self) -> None:
        """In a project of one-clip files the spectrogram gets the room."""
        useful = bool(self._session.index.start.any())
        self.setMaximumHeight(HEIGHT if useful else 0)
        self.setMinimumHeight(self.maximumHeight())

    def strip(self) -> QRectF:
        room = self.width() - AXIS_WIDTH - COLOUR_BAR_WIDTH
        return QRectF(AXIS_WIDTH, 1, max(1, room), HEIGHT - MARKS_HEIGHT - 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if clip := self._session.clip:
            ids = clip.recording.clip_ids
            strip = self.strip()
            place = int((event.position().x() - strip.left()) / strip.width() * len(ids))
            self._session.visit(ids[max(0, min(place, len(ids) - 1))])

    mouseMoveEvent = mousePressEvent

    def paintEvent(self, event: QPaintEvent) -> None:
        session = self._session
        if session.clip is None:
            return
        recording = session.clip.recording
        rows, clips = session.index.rows_of_recording(recording.id), recording.clip_count
        strip = self.strip()
        bars = max(1, min(clips, int(strip.width() // NARROWEST_BAR)))
        pitch = strip.width() / clips
        with QPainter(self) as painter:
            painter.fillRect(strip, QColor(colours().raised))
            if not session.blind:
                self._draw_bars(painter, strip, rows, np.arange(bars) * clips // bars)
            self._draw_marks(painter, strip, session.visible_labels[rows])
            here = strip.left() + (session.clip.id - recording.first_clip + 0.5) * pitch
            wide = max(pitch, 5)
            painter.setPen(QPen(QColor(colours().text), 1.5))
            painter.drawRect(QRectF(here - wide / 2, strip.top(), wide, strip.height()))

    def _draw_bars(self, painter: QPainter, strip: QRectF, rows: slice, firsts: np.ndarray) -> None:
        index = self._session.index
        heights = np.fmax.reduceat(index.shown_probability(rows), firsts) * strip.height()
        current = np.logical_or.reduceat(index.model_id[rows] == index.active_model_id, firsts)
        pitch = strip.width() / len(firsts)
        painter.setPen(Qt.PenStyle.NoPen)
        for chosen, colour in ((current, colours().accent), (~current, colours().faint)):
            places = np.flatnonzero(chosen & ~np.isnan(heights))
            painter.setBrush(translucent(colour, 0.6))
            for place, height in zip(
                places.tolist(), np.maximum(heights[places], 1).tolist(), strict=True
            ):
                painter.drawRect(
                    QRectF(strip.left() + place * pitch, strip.bottom(), pitch - 1, -height)
                )
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def _draw_marks(self, painter: QPainter, strip: QRectF, labels: np.ndarray) -> None:
        font = painter.font()
        font.setPixelSize(MARKS_HEIGHT - 3)
        painter.setFont(font)
        pitch = strip.width() / len(labels)
        taken: set[int] = set()
        for label in (Label.PRESENT, Label.UNSURE, Label.ABSENT):
            painter.setPen(QColor(label_colour(label)))
            centres = (np.flatnonzero(labels == label) + 0.5) * pitch
            slots, firsts = np.unique(centres // (MARKS_HEIGHT - 5), return_index=True)
            for slot, centre in zip(slots.tolist(), centres[firsts].tolist(), strict=True):
                if slot not in taken:
                    taken.add(slot)
                    painter.drawText(
                        QPointF(strip.left() + centre - 4, HEIGHT - 2), LABEL_MARKS[label]
                    )
