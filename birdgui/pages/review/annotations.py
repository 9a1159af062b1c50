"""Tags and a note for the clip, and the tag of the selected box. Each saves on leaving it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from birdgui.session.session import Session
from birdgui.widgets.messages import named
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.box_panel import BoxPanel
from birdgui.widgets.tag_field import LEAVING_KEYS, TagField


class NoteField(QPlainTextEdit):
    finished = Signal()
    editingFinished = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            event.key() in LEAVING_KEYS
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.editingFinished.emit()


class Annotations(QWidget):
    finished = Signal()

    def __init__(self, session: Session, boxes: BoxEditor) -> None:
        super().__init__()
        self._session, self._boxes = session, boxes
        self._clip_id: int | None = None
        self._saved: tuple[list[str], str] = ([], "")
        # What blind mode keeps out of sight, and typing must not replace.
        self._hidden_tags: list[str] = []
        self._hidden_note = ""
        self.box = BoxPanel(session, boxes)
        self.tags = TagField(session, "Tags of the clip", "Tags: wren, rain… (T)")
        self.note = named(NoteField(placeholderText="Note (O)"), "Note")
        self.note.setTabChangesFocus(True)
        self.note.setMinimumHeight(34)
        self.note.setMaximumHeight(58)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        for widget in (self.box, self.tags, self.note):
            rows.addWidget(widget)
        for field in (self.tags, self.note):
            field.editingFinished.connect(self.save)
            field.finished.connect(self.save)
            field.finished.connect(self.finished)
        session.clip_changed.connect(self._show_clip)
        session.annotations_changed.connect(self._follow_project)
        session.blind_changed.connect(self._show_clip)
        session.closing.connect(self.save)
        self.box.finished.connect(self.finished)
        self._show_clip()

    def type_tag(self) -> None:
        if self._boxes.selected:
            self.box.name.start_typing()
            return
        if self.tags.text():
            self.tags.setText(self.tags.text().rstrip(", ") + ", ")
        self.tags.start_typing()

    def save(self) -> None:
        """To the clip and box that the text was typed for, which may no longer be on screen."""
        self._save_clip()
        self.box.save()

    def _typed(self) -> tuple[list[str], str]:
        tags = [tag.strip() for tag in self.tags.text().split(",") if tag.strip()]
        return tags, self.note.toPlainText().strip()

    def _save_clip(self) -> None:
        project, who = self._session.project, self._session.annotator
        (tags, note), (saved_tags, saved_note) = self._typed(), self._saved
        if self._clip_id is not None and tags != saved_tags:
            with project.actions.at_once():
                project.tags.set(self._clip_id, [*self._hidden_tags, *tags], annotator=who)
        if self._clip_id is not None and note != saved_note:
            whole = "\n".join(filter(None, [self._hidden_note, note]))
            with project.actions.at_once():
                project.notes.set(self._clip_id, whole, annotator=who)
        self._saved = tags, note

    def _follow_project(self) -> None:
        if not (self.tags.hasFocus() or self.note.hasFocus()):
            self._show_clip()

    def _show_clip(self) -> None:
        self._save_clip()
        self._clip_id = clip_id = self._session.clip_id
        project, blind = self._session.project, self._session.blind
        tags = [] if clip_id is None else project.tags.get(clip_id)
        note = "" if clip_id is None else project.notes.get(clip_id)
        self._hidden_tags, self._hidden_note = (tags, note) if blind else ([], "")
        if self._typed() != (shown := ([], "") if blind else (tags, note)):
            self.tags.setText(", ".join(shown[0]))
            self.note.setPlainText(shown[1])
        self._saved = self._typed()
