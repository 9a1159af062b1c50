"""Selecting, changing and saving boxes, by mouse or by key."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtWidgets import QFileDialog

from birdcore.project.annotations.boxes import Box
from birdgui.session.session import Session
from birdgui.widgets.sound.plot import ClipPlot
from birdgui.widgets.sound.regions import ALL_EDGES, Edge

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
        from birdcore.workflows.boxes.naming import save_box

        box = replace(box, annotator=self._session.annotator)
        is_new = not box.id
        with self._session.project.actions.at_once():
            box = save_box(self._session.project, box)
        if select:
            self.select(box)
        if is_new and not box.tag:
            self.drawn.emit()
        self._announce()

    def _announce(self) -> None:
        self._session.annotations_changed.emit()
        self._session.reload()  # its name may have given labels

    def delete(self) -> None:
        from birdcore.workflows.boxes.naming import delete_box

        if self.selected:
            with self._session.project.actions.at_once():
                delete_box(self._session.project, self.selected, self._session.annotator)
            self.select(None)
            self._announce()

    def save_audio(self) -> None:
        from birdcore.workflows.exporting.boxes import write_boxes
        from birdcore.workflows.exporting.run import DEFAULT_PADDING

        session, box, title = self._session, self.selected, "Save the box's sound in"
        if box and (
            folder := QFileDialog.getExistingDirectory(self._plot, title, str(Path.home()))
        ):
            work = partial(write_boxes, session.index, [box], Path(folder), DEFAULT_PADDING)
            session.jobs.run(
                "Saving the box",
                work,
                lambda done: session.say(*done[1] or [f"Saved it in {folder}"]),
            )

    def find_similar(self) -> None:
        """To the selected box, or else to the whole clip."""
        if (view := self._plot.view) and (box := self.selected):
            self._session.find_similar(
                view.clip.recording.clips_between(box.start, box.start)[0], box
            )
        elif self._session.clip_id is not None:
            self._session.find_similar(self._session.clip_id)
