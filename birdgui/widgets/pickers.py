"""Choosing a queue, a target or a species."""

from functools import partial
from typing import cast

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QInputDialog, QLineEdit, QStyledItemDelegate

from birdcore.errors import BirdcoreError
from birdcore.review.listing import Listing
from birdcore.review.orders import QUEUE_TITLES, Order
from birdcore.review.species import choices_of_target
from birdgui.session.session import Session
from birdgui.widgets.messages import show_failure
from birdgui.widgets.theme import set_icon, styled

ORDERS = list(QUEUE_TITLES)


class QueuePicker(QComboBox):
    """Clips that came from elsewhere, such as Find similar, are a last entry while they show."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._cursor = session.cursor
        self.setAccessibleName("Queue")
        self.setToolTip("Which clips to review (Q)")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItems(list(QUEUE_TITLES.values()))
        self.activated.connect(self._choose)
        session.queue_changed.connect(self._show_listing)
        self._show_listing()

    def _choose(self, place: int) -> None:
        if place == len(ORDERS):
            return
        order = ORDERS[place]
        if order == Order.VALIDATION:  # part of a sample would not be a fair sample
            self._cursor.show(Listing(order))
        else:
            self._cursor.show(Listing(order, self._cursor.listing.filter), stay=order == Order.TIME)

    def _show_listing(self) -> None:
        listing = self._cursor.listing
        self.removeItem(len(ORDERS))
        if listing.given is None:
            self.setCurrentIndex(ORDERS.index(Order(listing.name)))
        else:
            self.addItem(listing.title)
            self.setCurrentIndex(len(ORDERS))


_PLACING = (QEvent.Type.Show, QEvent.Type.Move)
_OWN_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Escape)


class SpeciesCompleter(QCompleter):
    """Matches any part of a common or scientific name. What has been heard here comes first."""

    def __init__(self, session: Session, field: QLineEdit, *, with_own_targets: bool) -> None:
        super().__init__(field)
        self._session, self._with_own_targets = session, with_own_targets
        self._worker = session.jobs.latest_worker("Listing the species")
        self._keys: dict[str, str] = {}  # by the text shown
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setMaxVisibleItems(12)
        self._field = field
        field.setCompleter(self)
        if popup := self.popup():
            popup.setMinimumWidth(380)
            popup.setItemDelegate(QStyledItemDelegate(popup))  # Qt's own ignores the theme
            styled(popup, "choices")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt takes the list to be as narrow as its field, and lets it run off the screen.
        if event.type() in _PLACING and (popup := self.popup()) and watched is popup:
            edge = popup.screen().availableGeometry().right() - popup.width()
            if popup.x() > edge:
                popup.move(edge, popup.y())
        return super().eventFilter(watched, event)

    def load(self) -> None:
        index, summary = self._session.index, self._session.summary
        own = summary.targets if self._with_own_targets else []
        self._worker.request(partial(choices_of_target, index, summary.names, own), self._fill)

    def key_of(self, text: str) -> str | None:
        """The target that a text names, or else the first that it is part of."""
        if text in self._keys:
            return self._keys[text]
        if found := self._session.project.targets.find(text):
            return found.name
        part = text.strip().casefold()
        return next((key for shown, key in self._keys.items() if part in shown.casefold()), None)

    def _fill(self, keys: dict[str, str]) -> None:
        if list(keys) != list(self._keys):
            self._keys = keys
            self._texts.setStringList(list(keys))
            if self._field.hasFocus() and (self._with_own_targets or self._field.text()):
                self.setCompletionPrefix(self._field.text())
                self.complete()


class SpeciesField(QLineEdit):
    """A search for one species or target. Enter takes what is typed, or the first that matches."""

    chosen = Signal(str)
    finished = Signal()

    def __init__(self, session: Session, name: str, *, with_own_targets: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._session = session
        self.choices = SpeciesCompleter(session, self, with_own_targets=with_own_targets)
        self.choices.activated.connect(self._choose_soon)
        self.returnPressed.connect(self._choose)

    def event(self, event: QEvent) -> bool:
        # Up and Down choose among completions here, instead of changing the clip.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and cast(QKeyEvent, event).key() in _OWN_KEYS
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.choices.load()
        super().focusInEvent(event)

    def _choose_soon(self) -> None:
        self._session.jobs.post(self._choose)  # after a click; Enter has chosen by then

    def _choose(self) -> None:
        if not self.hasFocus() and not self.isModified():
            return
        if not (text := self.text().strip()):
            self.finished.emit()
        elif key := self.choices.key_of(text):
            if popup := self.choices.popup():
                popup.hide()
            self.clear()
            self.chosen.emit(key)
            self.finished.emit()
        else:
            self._session.say(f"Nothing is called “{text}”. For a sound of your own, press Ctrl+N.")


class TargetPicker(SpeciesField):
    """It shows the target until it is used."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Target", with_own_targets=True)
        self.setToolTip("What you are looking for: any bird, a species, or your own sound (Ctrl+T)")
        self.setPlaceholderText("Search…")
        self.setFixedWidth(210)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        listing = set_icon(QAction("List the targets", self), "down", "muted")
        listing.triggered.connect(self.start_search)
        self.addAction(listing, QLineEdit.ActionPosition.TrailingPosition)
        self.chosen.connect(session.set_target)
        self.finished.connect(self.clearFocus)
        self.finished.connect(self._show_target)
        session.summary_changed.connect(self._show_target)
        self._show_target()

    def start_search(self) -> None:
        self.setFocus()
        self.clear()
        self.choices.setCompletionPrefix("")
        self.choices.complete()

    def add_target(self) -> None:
        prompt = "Name the sound that you are after, such as Chainsaw or Nightjar wing-clap:"
        name, accepted = QInputDialog.getText(self, "New target", prompt)
        if accepted:
            try:
                with self._session.project.database.impatient(1):
                    target = self._session.project.targets.add(name)
                self._session.set_target(target.name)
            except BirdcoreError as error:
                show_failure(self, "New target", error)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.text() == self._session.target_title:
            self.start_search()
        else:
            super().mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._show_target()

    def _show_target(self) -> None:
        if not self.hasFocus():
            self.setText(self._session.target_title)
            self.setCursorPosition(0)
