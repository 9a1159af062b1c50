"""The drop-down list of queues."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdgui.session import Session
from birdgui.wording import QUEUE_TITLES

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
