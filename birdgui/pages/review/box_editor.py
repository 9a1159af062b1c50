"""Selecting, changing and saving boxes, by mouse or by key."""

from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, Signal

from birdcore.project.annotations.boxes import Box
from birdgui.pages.review.plot import ClipPlot
from birdgui.pages.review.regions import ALL_EDGES, Edge
from birdgui.session.session import Session

NUDGE = 0.02  # of what is in view


class BoxEditor(QObject):
    selection_changed = Signal()
    drawn = Signal()

    def __init__(self, session: Session, plot: ClipPlot) -> None:
        super().__init__(plot)
        self._session, self._plot, self._layer = session, plot, plot.area.layer
        plot.area.box_selected.connect(self.select)
        plot.area.box_edited.connect(self.save)

    @property
    def selected(self) -> Box | None:
        return self._layer.selected

    def select(self, box: Box | None) -> None:
        if box != self._layer.selected:
            self._layer.selected = box
            self._layer.update()
        self.selection_changed.emit()

    def select_next(self) -> None:
        """After the last box, none."""
        boxes = self._layer.regions.boxes
        ids = [box.id for box in boxes]
        place = ids.index(self.selected.id) + 1 if self.selected and self.selected.id in ids else 0
        self.select(boxes[place] if place < len(boxes) else None)

    def follow_project(self) -> None:
        """Take up the stored version of the selected box, which undo may have changed."""
        if self.selected and not self._plot.area.dragging:
            stored = (box for box in self._layer.regions.boxes if box.id == self.selected.id)
            self.select(next(stored, None))

    def add(self) -> None:
        """A box at the playhead, or in the middle of the view, to be nudged into place."""
        if (view := self._plot.view) is None:
            return
        seen, playhead = self._plot.area.viewRect(), self._plot.playhead
        middle = playhead.value() if playhead.isVisible() else seen.center().x()
        start, end = middle - seen.width() / 20, middle + seen.width() / 20
        low, high = (round(view.picture.hz_at(seen.top() + seen.height() * h)) for h in (0.5, 0.85))
        self.save(
            Box(view.clip.recording.id, max(start, view.start), min(end, view.end), low, high)
        )

    def nudge(self, across: int, up: int, *, resize: bool) -> None:
        if self.selected:
            seen = self._plot.area.viewRect()
            shift = QPointF(across * NUDGE * seen.width(), up * NUDGE * seen.height())
            edges = Edge.RightEdge | Edge.TopEdge if resize else ALL_EDGES
            self.save(self._layer.dragged(self.selected, edges, shift))

    def save(self, box: Box, *, select: bool = True) -> None:
        boxes = self._session.project.boxes
        box = replace(box, annotator=self._session.annotator)
        is_new = not box.id
        with self._session.project.actions.at_once():
            if is_new:
                [box] = boxes.add([box])
            else:
                boxes.update(box)
        if select:
            self.select(box)
        if is_new:
            self.drawn.emit()
        self._session.annotations_changed.emit()

    def delete(self) -> None:
        if self.selected:
            with self._session.project.actions.at_once():
                self._session.project.boxes.delete(self.selected)
            self.select(None)
            self._session.annotations_changed.emit()

    def find_similar(self) -> None:
        """To the selected box, or else to the whole clip."""
        if self._session.clip_id is not None:
            self._session.find_similar(self._session.clip_id, self.selected)
