"""A field for names, which completes those in use."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QCompleter,
    QLineEdit,
)

from birdcore.project.clips import ClipIndex
from birdcore.review.species import choices_of_target
from birdgui.session.session import Session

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

    def __init__(
        self, session: Session, name: str, hint: str, *, with_species: bool = False
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(hint)
        self._session, self._with_species = session, with_species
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
            names = self._session.summary.names if self._with_species else None
            self._worker.request(partial(_choices, self._session.index, names), self._offer)
        super().focusInEvent(event)

    def _offer(self, choices: list[str]) -> None:
        if choices != self._known.stringList():
            self._known.setStringList(choices)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in LEAVING_KEYS:
            self.finished.emit()

    def start_typing(self) -> None:
        self.setFocus()
        self.end(False)


def _choices(index: ClipIndex, names: Mapping[str, str] | None) -> list[str]:
    """Names in use and then, given their `names`, species: those heard here first."""
    species = [] if names is None else choices_of_target(index, names, [])
    return list(
        dict.fromkeys([*index.project.tags.names(), *(one.partition("  ·")[0] for one in species)])
    )
