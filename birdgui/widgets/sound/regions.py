"""What is drawn over the spectrogram: dimmed context, people's boxes and machines' suggestions."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.workflows.viewing.clip_view import ClipView, Regions
from birdgui.widgets.theme import translucent

# These lie on the colour map, so they are the same in both themes.
BOX, SELECTED, SUGGESTION = "#5ff0e0", "#ffffff", "#ffd166"
SPECIES, NOT_A_BIRD = "#c4e7ff", "#b4bcc6"
BIRDS = ("#7ef08a", "#6ec8ff", "#ffa3e0", "#d9f25a", "#b9a8ff", "#ffab7a", "#8affd8", "#ff8f9b")
INK, VEIL = "#0c1116", "#39404a"
GRIP_PIXELS = 6
CAPTION_PIXELS = 240
MOST_CAPTIONS = 60

Edge = Qt.Edge
ALL_EDGES = Edge.LeftEdge | Edge.RightEdge | Edge.TopEdge | Edge.BottomEdge


class Lane(NamedTuple):
    """A species, and the seconds in which it is heard."""

    caption: str
    stretches: list[tuple[int, int]]


class RegionLayer(pg.GraphicsObject):
    """Its coordinates are seconds within the recording, and heights in the picture."""

    def __init__(self) -> None:
        super().__init__()
        self.view: ClipView | None = None
        self.regions = Regions([], [])
        self.lanes: list[Lane] = []
        self.captions: list[QRectF] = []  # where the last painting put text, in pixels
        self.selected: Box | None = None  # as it is now, which may be in mid-drag
        self.heard: Box | None = None  # a region that was chosen to be played
        self.current: Suggestion | None = None  # the event that a key would accept

    def show_clip(self, view: ClipView, regions: Regions) -> None:
        if view is not self.view or regions != self.regions:
            self.prepareGeometryChange()
            self.heard = self.heard if self.view and view.clip == self.view.clip else None
            self.view, self.regions = view, regions
            self.update()

    def show_lanes(self, lanes: list[Lane]) -> None:
        if lanes != self.lanes:
            self.lanes = lanes
            self.update()

    def rect_of(self, region: Box | Suggestion) -> QRectF:
        assert self.view
        height_of = self.view.picture.height_of
        low = 0.0 if region.low_hz is None else height_of(region.low_hz)
        high = 1.0 if region.high_hz is None else height_of(region.high_hz)
        return QRectF(QPointF(region.start, low), QPointF(region.end, high))

    def dragged(self, box: Box, edges: Edge, shift: QPointF) -> Box:
        """`box` with these edges moved. Others keep their values, even if out of view."""
        assert self.view
        rect, duration = self.rect_of(box), self.view.clip.recording.duration
        across, up = shift.x(), shift.y()
        if edges == ALL_EDGES:
            across = min(max(across, -box.start), max(0, duration - box.end))
            up = min(max(up, -rect.top()), 1 - rect.bottom())
        times = [
            min(max(seconds + across, 0), duration) if edges & edge else seconds
            for seconds, edge in ((box.start, Edge.LeftEdge), (box.end, Edge.RightEdge))
        ]
        low_hz, high_hz = box.low_hz, box.high_hz
        if up and edges & Edge.BottomEdge:
            low_hz = round(self.view.picture.hz_at(rect.top() + up))
        if up and edges & Edge.TopEdge:
            high_hz = round(self.view.picture.hz_at(rect.bottom() + up))
        if low_hz is not None and high_hz is not None and low_hz > high_hz:
            low_hz, high_hz = high_hz, low_hz
        return replace(box, start=min(times), end=max(times), low_hz=low_hz, high_hz=high_hz)

    def box_at(self, point: QPointF) -> Box | None:
        """The smallest, so that a box inside another can be reached."""
        under = [box for box in self.regions.boxes if self._grips(box, point)]
        return min(under, key=lambda box: box.end - box.start, default=None)

    def suggestion_at(self, point: QPointF) -> Suggestion | None:
        return next(
            (one for one in self.regions.suggestions if self.rect_of(one).contains(point)), None
        )

    def colour_of(self, box: Box) -> str:
        """A name keeps its colour everywhere."""
        if box.tag in self.regions.birds:
            return BIRDS[zlib.crc32(box.tag.casefold().encode()) % len(BIRDS)]
        return NOT_A_BIRD if box.tag else BOX

    def grip_at(self, point: QPointF) -> Edge:
        """Which edges of the selected box a drag from here would move."""
        return self._grips(self.selected, point) if self.selected else Edge(0)

    def _grips(self, box: Box, point: QPointF) -> Edge:
        wide, tall = (GRIP_PIXELS * size for size in self.getViewBox().viewPixelSize())
        rect = self.rect_of(box)
        if not rect.adjusted(-wide, -tall, wide, tall).contains(point):
            return Edge(0)
        wide, tall = min(wide, rect.width() / 4), min(tall, rect.height() / 4)
        edges = Edge(0)
        for edge, near in (
            (Edge.LeftEdge, point.x() < rect.left() + wide),
            (Edge.RightEdge, point.x() >= rect.right() - wide),
            (Edge.BottomEdge, point.y() < rect.top() + tall),
            (Edge.TopEdge, point.y() >= rect.bottom() - tall),
        ):
            if near:
                edges |= edge
        return edges or ALL_EDGES

    def boundingRect(self) -> QRectF:
        if self.view is None:
            return QRectF()
        return QRectF(self.view.start, 0, self.view.end - self.view.start, 1)

    def paint(self, painter: QPainter, *_: Any) -> None:
        if self.view is None:
            return
        to_pixels = painter.transform().mapRect
        visible = to_pixels(self.getViewBox().viewRect())
        painter.resetTransform()
        clip = self.view.clip
        for start, end in (
            (self.view.start, clip.start_seconds),
            (clip.end_seconds, self.view.end),
        ):
            context = to_pixels(QRectF(start, 0, end - start, 1))
            painter.fillRect(context, translucent(VEIL, 0.55))
        captions = Captions(painter, visible)
        for place, lane in enumerate(self.lanes):
            captions.taken += _draw_lane(painter, lane, place, visible, to_pixels)
        start, end = self.getViewBox().viewRange()[0]
        # Far off the screen, a dashed edge would take a long time to draw.
        frame = visible.adjusted(-8, 1, 8, -1)

        def outline(region: Box | Suggestion, *pens: QPen) -> QRectF:
            rect = to_pixels(self.rect_of(region))
            rect.setLeft(max(rect.left(), frame.left()))
            rect.setRight(min(rect.right(), frame.right()))
            for pen in pens:
                painter.setPen(pen)
                painter.drawRect(rect)
            return rect

        texts: list[tuple[QRectF, str, QColor, QColor]] = []
        for one in self.regions.suggestions:
            if one.end >= start and one.start <= end:
                is_current, ink = one == self.current, QColor(SUGGESTION)
                rect = outline(one, QPen(ink, 3 if is_current else 1.5, Qt.PenStyle.DashLine))
                confidence = "" if one.confidence is None else f" {one.confidence:.2f}"
                caption = f"{one.source or 'Suggestion'}: {one.text}{confidence}"
                texts.insert(
                    0 if is_current else len(texts), (rect, caption, ink, translucent(INK, 0.7))
                )
        others = [b for b in self.regions.boxes if not self.selected or b.id != self.selected.id]
        shadow = QPen(translucent(INK, 0.6), 3.5)
        for box in [*others[::-1], self.selected] if self.selected else others[::-1]:
            if box.end >= start and box.start <= end:
                colour = QColor(SELECTED if box is self.selected else self.colour_of(box))
                is_noise = (
                    box.tag and box.tag not in self.regions.birds and box is not self.selected
                )
                dots = Qt.PenStyle.DotLine if is_noise else Qt.PenStyle.SolidLine
                rect = outline(box, shadow, QPen(colour, 1.5, dots))
                texts.insert(0, (rect, box.tag, QColor(INK), colour))
                if box is self.selected:
                    for at in (
                        rect.topLeft(),
                        rect.topRight(),
                        rect.bottomLeft(),
                        rect.bottomRight(),
                    ):
                        painter.fillRect(QRectF(at.x() - 3, at.y() - 3, 6, 6), colour)
        if self.heard:
            painter.fillRect(
                outline(self.heard, QPen(QColor(SELECTED))), translucent(SELECTED, 0.15)
            )
        for text in texts[:MOST_CAPTIONS]:
            captions.draw(*text)
        self.captions = captions.taken


def _draw_lane(
    painter: QPainter,
    lane: Lane,
    place: int,
    visible: QRectF,
    to_pixels: Callable[[QRectF], QRectF],
) -> list[QRectF]:
    metrics, joined = painter.fontMetrics(), list(lane.stretches[:1])
    for start, end in lane.stretches[1:]:
        joined[-1:] = (
            [(joined[-1][0], end)] if start == joined[-1][1] else [joined[-1], (start, end)]
        )
    bars = []
    for start, end in joined:
        bar = to_pixels(QRectF(start, 0, end - start, 1)).intersected(visible).adjusted(1, 0, -1, 0)
        if bar.width() > 0:
            bar.setTop(visible.top() + 2 + place * (metrics.height() + 4))
            bar.setHeight(metrics.height() + 2)
            painter.fillRect(bar, translucent(INK, 0.72))
            painter.fillRect(bar.adjusted(0, bar.height() - 2, 0, 0), QColor(SPECIES))
            painter.setPen(QColor(SPECIES))
            text = metrics.elidedText(
                lane.caption, Qt.TextElideMode.ElideRight, int(bar.width()) - 8
            )
            painter.drawText(bar.adjusted(5, 0, 0, -2), Qt.AlignmentFlag.AlignVCenter, text)
            bars.append(bar)
    return bars


class Captions:
    """Each goes beside its rectangle where no other is, or is left out."""

    def __init__(self, painter: QPainter, visible: QRectF) -> None:
        self._painter, self._visible, self.taken = painter, visible, list[QRectF]()

    def draw(self, rect: QRectF, text: str, ink: QColor, paper: QColor) -> None:
        painter, visible, metrics = self._painter, self._visible, self._painter.fontMetrics()
        if not text or rect.bottom() < visible.top() or rect.top() > visible.bottom():
            return
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, CAPTION_PIXELS)
        wide, tall = metrics.horizontalAdvance(text) + 8, metrics.height()
        left, top = (
            min(max(rect.left(), visible.left()), visible.right() - wide),
            max(rect.top(), visible.top()),
        )
        for y in (top - tall - 1, rect.bottom() + 1, top + 1, top + tall + 2, top - 2 * tall - 2):
            place = QRectF(left, y, wide, tall)
            if visible.contains(place) and not any(map(place.intersects, self.taken)):
                painter.fillRect(place, paper)
                painter.setPen(ink)
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
                self.taken.append(place)
                return
