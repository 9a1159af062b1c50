"""The drop-down lists of queues and of targets."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QInputDialog

from birdcore.errors import BirdcoreError
from birdcore.review.listing import Listing
from birdcore.review.orders import QUEUE_TITLES, Order
from birdgui.session.session import Session
from birdgui.widgets.messages import show_failure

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


NEW = "New target…"


class TargetPicker(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Target")
        self.setToolTip("What you are looking for: any bird, or a sound of your own choosing")
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(self._choose)
        session.summary_changed.connect(self._fill)
        self._fill()

    def add_target(self) -> None:
        prompt = "Name the sound that you are after, such as Tawny owl or Chainsaw:"
        name, accepted = QInputDialog.getText(self, "New target", prompt)
        if accepted:
            try:
                with self._session.project.database.impatient(1):
                    target = self._session.project.targets.add(name)
                self._session.set_target(target.name)
            except BirdcoreError as error:
                show_failure(self, "New target", error)

    def _fill(self) -> None:
        entries = [*self._session.summary.targets, NEW]
        if entries != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(entries)
        self.setCurrentText(self._session.target)

    def _choose(self, place: int) -> None:
        if place < self.count() - 1:
            self._session.set_target(self.itemText(place))
        else:
            self._fill()
            self.add_target()
