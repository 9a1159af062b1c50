"""Tags and a note for the clip, and the tag of the selected box. Each saves on leaving it."""

from dataclasses import replace
from typing import cast

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QCompleter,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from birdcore.project.annotations.boxes import Box
from birdgui.pages.review.box_editor import BoxEditor
from birdgui.pages.review.transport import action_button
from birdgui.session.session import Session
from birdgui.widgets.messages import named, plain_label

ARROWS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Right)
LEAVING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TagCompleter(QCompleter):
    """Completes the last of a list of tags."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self._field = field
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setFilterMode(Qt.MatchFlag.MatchContains)

    def splitPath(self, text: str) -> list[str]:
        return [text.rpartition(",")[2].strip()]

    def pathFromIndex(self, index: QModelIndex | QPersistentModelIndex) -> str:
        earlier, comma, _ = self._field.text().rpartition(",")
        return f"{earlier}, {index.data()}" if comma else index.data()


class TagField(QLineEdit):
    """Enter hands the keys back to the review."""

    finished = Signal()

    def __init__(self, session: Session, name: str, hint: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self._project = session.project
        self._worker = session.jobs.latest_worker("Tags")
        self._known = QStringListModel(self)
        completer = TagCompleter(self)
        completer.setModel(self._known)
        self.setCompleter(completer)

    def event(self, event: QEvent) -> bool:
        # Up and Down choose among completions here, instead of changing the clip.
        overriding = event.type() == QEvent.Type.ShortcutOverride
        key = cast(QKeyEvent, event)
        if overriding and key.modifiers() & Qt.KeyboardModifier.AltModifier and key.key() in ARROWS:
            return True  # unaccepted, so that a box can be nudged while it is being named
        if overriding and key.key() in ARROWS[:2]:
            event.accept()
            return True
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._worker.request(self._project.tags.names, self._known.setStringList)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in LEAVING_KEYS:
            self.finished.emit()

    def start_typing(self) -> None:
        self.setFocus()
        self.end(False)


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
        self._box: Box | None = None
        self._saved: tuple[list[str], str] = ([], "")
        # What blind mode keeps out of sight, and typing must not replace.
        self._hidden_tags: list[str] = []
        self._hidden_note = ""
        self.box_caption = plain_label(role="muted", wrap=True)
        self.box_tag = TagField(session, "Tag of the box", "Tag the box (T)")
        self.box_panel = QWidget()
        self._box_grid = grid = QGridLayout(self.box_panel)
        grid.setContentsMargins(0, 0, 0, 6)
        grid.setSpacing(2)
        grid.addWidget(self.box_caption, 0, 0, 1, -1)
        grid.addWidget(self.box_tag, 1, 0)
        self.tags = TagField(session, "Tags of the clip", "Tags: wren, rain… (T)")
        self.note = named(NoteField(placeholderText="Note (O)"), "Note")
        self.note.setTabChangesFocus(True)
        self.note.setMinimumHeight(34)
        self.note.setMaximumHeight(58)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        for widget in (self.box_panel, self.tags, self.note):
            rows.addWidget(widget)
        for field in (self.box_tag, self.tags, self.note):
            field.editingFinished.connect(self.save)
            field.finished.connect(self.save)
            field.finished.connect(self.finished)
        session.clip_changed.connect(self._show_clip)
        session.annotations_changed.connect(self._follow_project)
        session.blind_changed.connect(self._show_clip)
        session.closing.connect(self.save)
        boxes.selection_changed.connect(self._show_box)
        boxes.drawn.connect(self.box_tag.start_typing)  # or its name would be taken for commands
        self._show_clip()
        self._show_box()

    def add_box_buttons(self, actions: list[QAction]) -> None:
        for column, action in enumerate(actions, 1):
            self._box_grid.addWidget(action_button(action), 1, column)

    def type_tag(self) -> None:
        if self._box:
            self.box_tag.start_typing()
            return
        if self.tags.text():
            self.tags.setText(self.tags.text().rstrip(", ") + ", ")
        self.tags.start_typing()

    def save(self) -> None:
        """To the clip and box that the text was typed for, which may no longer be on screen."""
        self._save_clip()
        self._save_box()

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

    def _save_box(self) -> None:
        tag = self.box_tag.text().strip()
        if self._box and tag != self._box.tag:
            self._box = replace(self._box, tag=tag)
            self._boxes.save(self._box, select=self._selected(self._box))

    def _selected(self, box: Box) -> bool:
        return self._boxes.selected is not None and self._boxes.selected.id == box.id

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

    def _show_box(self) -> None:
        same = self._box is not None and self._selected(self._box)
        if not same:
            self._save_box()
        self._box = box = self._boxes.selected
        if box:
            band = ""
            if box.low_hz is not None and box.high_hz is not None:
                band = f", {box.low_hz / 1000:.1f}–{box.high_hz / 1000:.1f} kHz"
            self.box_caption.setText(f"Box: {box.end - box.start:.2f} s{band}")
            if not (same and self.box_tag.hasFocus()):
                self.box_tag.setText(box.tag)
        elif self.box_tag.hasFocus():
            self.finished.emit()
        self.box_panel.setVisible(box is not None)
