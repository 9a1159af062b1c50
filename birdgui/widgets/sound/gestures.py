"""What the mouse does on the spectrogram."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from birdcore.project.annotations.boxes import Box
from birdgui.widgets.sound.regions import ALL_EDGES, Edge, RegionLayer

ZOOM_PER_NOTCH = 0.8
SMALLEST_BOX_PIXELS = 4

_CURSORS = {
    ALL_EDGES: Qt.CursorShape.SizeAllCursor,
    Edge.LeftEdge: Qt.CursorShape.SizeHorCursor,
    Edge.RightEdge: Qt.CursorShape.SizeHorCursor,
    Edge.TopEdge: Qt.CursorShape.SizeVerCursor,
    Edge.BottomEdge: Qt.CursorShape.SizeVerCursor,
    Edge.LeftEdge | Edge.TopEdge: Qt.CursorShape.SizeFDiagCursor,
    Edge.RightEdge | Edge.BottomEdge: Qt.CursorShape.SizeFDiagCursor,
    Edge.LeftEdge | Edge.BottomEdge: Qt.CursorShape.SizeBDiagCursor,
    Edge.RightEdge | Edge.TopEdge: Qt.CursorShape.SizeBDiagCursor,
}


class SpectrogramArea(pg.ViewBox):
    """A click seeks or selects, a drag draws or edits, a right drag pans, and the wheel zooms.

    A drag with Shift chooses a region to hear.
    """

    sought = Signal(float)
    box_selected = Signal(object)  # a Box, or None
    box_edited = Signal(object)  # a Box, whose id is 0 if it is new
    region_chosen = Signal(object)  # a Box that is only to be heard
    suggestion_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.layer = RegionLayer()
        self.layer.setZValue(1)
        self.addItem(self.layer)
        self.disableAutoRange()
        self._drag: tuple[Box, Edge] | None = None
        self._listening = False  # the drag is with Shift

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def hoverEvent(self, event: Any) -> None:
        if not event.isExit() and self.layer.view:
            grip = self.layer.grip_at(self.mapToView(event.pos()))
            self.setCursor(_CURSORS.get(grip, Qt.CursorShape.CrossCursor))

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.orientation() == Qt.Orientation.Horizontal:
            self.translateBy(x=-event.delta() * self.viewPixelSize()[0])
            return
        factor, centre = (
            ZOOM_PER_NOTCH ** (event.delta() / 120),
            self.mapSceneToView(event.scenePos()),
        )
        if axis == self.YAxis or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.scaleBy(y=factor, center=centre)
        else:
            self.scaleBy(x=factor, center=centre)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.layer.view:
            event.accept()
            point, self.layer.heard = self.mapToView(event.pos()), None
            box = self.layer.box_at(point)
            self.box_selected.emit(box)
            if box is None and (suggestion := self.layer.suggestion_at(point)):
                self.suggestion_clicked.emit(suggestion)
            if box is None:
                self.sought.emit(point.x())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if self.layer.view is None:
            return
        if axis is not None or event.button() != Qt.MouseButton.LeftButton:
            self.translateBy(self.mapToView(event.lastPos()) - self.mapToView(event.pos()))
            return
        origin = self.mapToView(event.buttonDownPos())
        if event.isStart():
            self._listening = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._drag = self._begin_drag(origin)
        if self._drag is None:
            return
        shift = self.mapToView(event.pos()) - origin
        box = self.layer.dragged(*self._drag, shift)
        self.layer.update()
        if self._listening:
            self.layer.heard = box
            if event.isFinish():
                self._drag = None
                self.region_chosen.emit(box)
            return
        self.layer.selected = box
        if event.isFinish():
            self._drag = None
            rect, (wide, tall) = self.layer.rect_of(box), self.viewPixelSize()
            if box.id or min(rect.width() / wide, rect.height() / tall) >= SMALLEST_BOX_PIXELS:
                self.box_edited.emit(box)
            else:
                self.box_selected.emit(None)

    def abandon_drag(self) -> None:
        self._drag = None

    def _begin_drag(self, origin: QPointF) -> tuple[Box, Edge] | None:
        view = self.layer.view
        assert view
        if self.layer.selected and not self._listening and (edges := self.layer.grip_at(origin)):
            return self.layer.selected, edges
        if not view.start <= origin.x() <= view.end:
            return None
        hz = round(view.picture.hz_at(origin.y()))
        corner = Box(view.clip.recording.id, origin.x(), origin.x(), hz, hz)
        return corner, Edge.RightEdge | Edge.TopEdge
