"""One clip in the grid: its spectrogram, probability and label."""

from dataclasses import dataclass
from math import isnan

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from birdcore.project.label import Label
from birdcore.project.recording import Clip
from birdgui.widgets.messages import tooltip
from birdgui.widgets.theme import colours, translucent
from birdgui.widgets.wording import label_colour, marked_title, position

RADIUS = 6
MARGIN = 5  # leaves room for the cursor's ring
PADDING = 7
MARK_RADIUS = 10
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class TileFace:
    clip: Clip
    picture: QImage | str | None  # as from `Thumbnails.get`
    target: str
    label: Label
    probability: float | None  # None when hidden, NaN when not scored
    guess: Label  # the model's verdict
    current: bool
    selected: bool
    accepted: bool
    species: str
    place: tuple[str, str]  # its site and time
    width: float  # its length, as a share of the longest on the page
    ticks: tuple[tuple[float, str], ...]  # heights from 0 to 1, with their kHz

    @property
    def score_text(self) -> str:
        if self.probability is None:
            return ""
        return "no score" if isnan(self.probability) else f"{self.probability:.2f}"

    @property
    def label_text(self) -> str:
        return marked_title(self.label, self.target, self.accepted)


class Tile(QWidget):
    clicked = Signal(object)  # the keyboard's modifiers
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.face: TileFace | None = None
        self._playhead: float | None = None
        self.setMinimumSize(60, 50)

    def show_face(self, face: TileFace | None) -> None:
        """None leaves the place empty."""
        if face == self.face:
            return
        self.face = face
        name = description = ""
        if face:
            name = f"{face.clip.recording.relative_path} at {position(face.clip.start_seconds)}"
            parts = (face.score_text, face.label.title(face.target), "selected" * face.selected)
            description = ", ".join(filter(None, parts))
        failure = f"\n{face.picture}" if face and isinstance(face.picture, str) else ""
        self.setAccessibleName(name)
        self.setAccessibleDescription(description)
        self.setToolTip(tooltip(f"{', '.join(face.place)}\n{name}{failure}" if face else ""))
        self.update()

    def show_playhead(self, seconds: float | None) -> None:
        if seconds != self._playhead:
            self._playhead = seconds
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.face and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.modifiers():
            self.mousePressEvent(event)
        elif self.face:
            self.opened.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (face := self.face):
            return
        whole = QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        line = self.fontMetrics().height()
        caption_height = 2 * line + 6
        picture = whole.adjusted(0, 0, 0, -caption_height)
        outline = QPainterPath()
        outline.addRoundedRect(whole, RADIUS, RADIUS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, QColor(colours().panel))
            if face.label != Label.NONE:
                painter.fillPath(outline, translucent(label_colour(face.label), 0.14))
            painter.setClipPath(outline)
            self._paint_picture(painter, face, picture)
            painter.setClipping(False)
            caption = whole.adjusted(PADDING, picture.height(), -PADDING, 0)
            self._paint_place(painter, face, caption.adjusted(0, 3, 0, -line - 3))
            self._paint_caption(painter, face, caption.adjusted(0, line + 2, 0, -2))
            if face.selected:
                _paint_mark(painter, picture)
            edge = colours().accent if face.selected else colours().border
            painter.strokePath(outline, QPen(QColor(edge), 3 if face.selected else 1))
            if face.current:
                painter.setPen(QPen(QColor(colours().text), 2.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                ring = whole.adjusted(-3.5, -3.5, 3.5, 3.5)
                painter.drawRoundedRect(ring, RADIUS + 3, RADIUS + 3)

    def _paint_picture(self, painter: QPainter, face: TileFace, area: QRectF) -> None:
        if not isinstance(face.picture, QImage):
            painter.fillRect(area, QColor(colours().hover))
            painter.setPen(QColor(colours().muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area, flags, "Cannot read the audio" if face.picture else "")
            return
        painter.fillRect(area, QColor(colours().hover))
        whole, area = area, area.adjusted(0, 0, -area.width() * (1 - face.width), 0)
        painter.drawImage(area, face.picture)
        self._paint_scale(painter, face, whole)
        if face.species:
            metrics = painter.fontMetrics()
            text = metrics.elidedText(
                face.species, Qt.TextElideMode.ElideRight, int(whole.width()) - 34
            )
            place = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
            place.moveBottomLeft(area.bottomLeft())
            painter.fillRect(place, translucent("black", 0.65))
            painter.setPen(QColor("white"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
        if self._playhead is not None:
            start, end = face.clip.start_seconds, face.clip.end_seconds
            x = area.left() + area.width() * (self._playhead - start) / (end - start)
            for colour, width in (("black", 3), ("white", 1.5)):  # shows on every colour map
                painter.setPen(QPen(QColor(colour), width))
                painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))

    def _paint_scale(self, painter: QPainter, face: TileFace, area: QRectF) -> None:
        painter.save()
        font = painter.font()
        font.setPixelSize(9)
        painter.setFont(font)
        painter.setPen(QColor("white"))
        for height, text in face.ticks:
            place = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 5, 11)
            place.moveTopRight(
                QPointF(area.right(), max(area.bottom() - height * area.height() - 5, area.top()))
            )
            painter.fillRect(place, translucent("black", 0.55))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _paint_place(self, painter: QPainter, face: TileFace, area: QRectF) -> None:
        painter.save()
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        (site, time), elided = face.place, painter.fontMetrics().elidedText
        time = elided(time, Qt.TextElideMode.ElideLeft, int(area.width() * 0.68))
        room = (
            area.width()
            - painter.drawText(area, _MIDDLE | Qt.AlignmentFlag.AlignRight, time).width()
        )
        painter.drawText(area, _MIDDLE, elided(site, Qt.TextElideMode.ElideRight, int(room) - 6))
        painter.restore()

    def _paint_caption(self, painter: QPainter, face: TileFace, area: QRectF) -> None:
        font = painter.font()
        font.setBold(face.guess == Label.PRESENT)
        painter.setFont(font)
        painter.setPen(QColor(colours().text if font.bold() else colours().muted))
        score = painter.drawText(area, _MIDDLE, face.score_text)
        area = area.adjusted(score.width() + PADDING, 0, 0, 0)
        font.setBold(face.label != Label.NONE)
        painter.setFont(font)
        painter.setPen(QColor(label_colour(face.label)))
        guess = "" if face.guess == Label.NONE else f"{face.guess.title(face.target).lower()}?"
        painter.drawText(area, _MIDDLE | Qt.AlignmentFlag.AlignRight, face.label_text or guess)


def _paint_mark(painter: QPainter, picture: QRectF) -> None:
    """A dot in a ring: a tick would read as the label Bird."""
    centre = picture.topLeft() + QPointF(MARK_RADIUS + 6, MARK_RADIUS + 6)
    painter.setPen(QPen(QColor("white"), 2))
    painter.setBrush(QColor(colours().accent))
    painter.drawEllipse(centre, MARK_RADIUS - 1, MARK_RADIUS - 1)
    painter.setBrush(QColor("white"))
    painter.drawEllipse(centre, 2.5, 2.5)
