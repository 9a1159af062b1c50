"""The selected box: its name, which is saved on leaving it, and what it measures."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QWidget

from birdcore.features.bands import Measured
from birdcore.project.annotations.boxes import Box
from birdcore.project.project import Project
from birdcore.workflows.boxes.measuring import measure_box
from birdcore.workflows.recording_audio import open_recording
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.transport import action_button
from birdgui.widgets.tag_field import TagField


class BoxPanel(QWidget):
    finished = Signal()

    def __init__(self, session: Session, boxes: BoxEditor) -> None:
        super().__init__()
        self._session, self._boxes = session, boxes
        self._worker = session.jobs.latest_worker("Measuring the box")
        self._box: Box | None = None
        self.caption = plain_label(role="muted", wrap=True)
        self.name = TagField(session, "Name of the box", "Name the box (T)", with_species=True)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 6)
        self._grid.setSpacing(2)
        self._grid.addWidget(self.caption, 0, 0, 1, -1)
        self._grid.addWidget(self.name, 1, 0)
        for signal in (self.name.editingFinished, self.name.finished, session.closing):
            signal.connect(self.save)
        self.name.finished.connect(self.finished)
        boxes.selection_changed.connect(self._show)
        boxes.drawn.connect(self.name.start_typing)  # or its name would be taken for commands
        self._show()

    def add_buttons(self, actions: list[QAction]) -> None:
        for column, action in enumerate(actions, 1):
            self._grid.addWidget(action_button(action), 1, column)

    def save(self) -> None:
        """To the box that the name was typed for, which may no longer be selected."""
        tag = self.name.text().strip()
        if self._box and tag != self._box.tag:
            self._box = replace(self._box, tag=tag)
            self._boxes.save(self._box, select=self._is_selected(self._box))

    def _is_selected(self, box: Box) -> bool:
        return self._boxes.selected is not None and self._boxes.selected.id == box.id

    def _show(self) -> None:
        same = self._box is not None and self._is_selected(self._box)
        if not same:
            self.save()
        before, box = self._box, self._boxes.selected
        self._box = box
        if box and (not before or replace(before, tag=box.tag) != box):
            self._describe(box, None)
            work = partial(_measure, self._session.project, box)
            self._worker.request(work, partial(self._describe, box), lambda _: None)
        if box and not (same and self.name.hasFocus()):
            self.name.setText(box.tag)
        elif not box and self.name.hasFocus():
            self.finished.emit()
        self.setVisible(box is not None)

    def _describe(self, box: Box, measured: Measured | None) -> None:
        text = f"Box: {box.end - box.start:.2f} s"
        if box.low_hz is not None and box.high_hz is not None:
            text += f", {box.low_hz / 1000:.1f}–{box.high_hz / 1000:.1f} kHz"
        text += f"\nPeak {measured.peak_hz / 1000:.2f} kHz" if measured else "\n"
        if measured and measured.level_db == measured.level_db:
            text += f", {measured.level_db:.0f} dB above background"
        self.caption.setText(text)


def _measure(project: Project, box: Box) -> Measured | None:
    with open_recording(project.recordings.get(box.recording_id)) as audio:
        return measure_box(audio, box)
