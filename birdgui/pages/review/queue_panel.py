"""The panel on the left: which queue, its filters, how many clips are left, and the table."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout

from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdcore.review.queues import count_left
from birdcore.wording import counted
from birdgui.pages.review.filters import FilterPopup, filters_in_use
from birdgui.pages.review.queue_table import QueueTable
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label
from birdgui.widgets.pickers import QueuePicker
from birdgui.widgets.tag_field import TagField
from birdgui.widgets.theme import set_icon, styled


class QueuePanel(QFrame):
    finished = Signal()  # the keys can go back to the review

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._counter = session.jobs.latest_worker("Counting")
        self.queues = QueuePicker(session)
        self.filter = set_icon(QPushButton(), "filter")
        self.filter.clicked.connect(self.show_filters)
        self.search = TagField(session, "Search tags and notes", "Search tags and notes (/)")
        self.search.setClearButtonEnabled(True)
        self.search.editingFinished.connect(self._search)
        self.search.textChanged.connect(lambda text: None if text else self._search())
        self.search.finished.connect(self.finished)
        self.left = plain_label(role="muted")
        self.refresh = styled(QPushButton("Refresh (F5)"), "link")
        self.refresh.setToolTip("There are new scores or clips. The list waits for you to ask.")
        self.refresh.clicked.connect(session.cursor.refresh)
        self.table = QueueTable(session)
        self._lay_out()
        session.queue_changed.connect(self._show_listing)
        session.labels_changed.connect(self._count)
        session.cursor.outdated_changed.connect(self._show_outdated)
        self._show_listing()
        self._show_outdated()

    def _lay_out(self) -> None:
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.queues, 1)
        top.addWidget(self.filter)
        bottom.addWidget(self.left, 1)
        bottom.addWidget(self.refresh)
        self.left.setMinimumHeight(self.refresh.sizeHint().height())
        for control in (self.filter, self.refresh):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        rows = QVBoxLayout(styled(self, "card"))
        rows.setContentsMargins(8, 10, 8, 4)
        rows.setSpacing(5)
        rows.addLayout(top)
        rows.addWidget(self.search)
        rows.addWidget(self.table, 1)
        rows.addLayout(bottom)

    def start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def show_filters(self) -> None:
        if self.filter.isEnabled():
            popup = FilterPopup(self._session, self)
            popup.move(self.queues.mapToGlobal(self.queues.rect().bottomLeft()))
            popup.show()
            popup.site.setFocus()

    def _search(self) -> None:
        """Among all clips: most queues leave out the labelled ones, which carry most tags."""
        listing, text = self._session.cursor.listing, self.search.text().strip()
        if text != listing.filter.tag:
            self._session.cursor.show(
                Listing(filter=replace(listing.filter, tag=text)), stay=not text
            )

    def _show_listing(self) -> None:
        listing = self._session.cursor.listing
        used = filters_in_use(listing.filter)
        self.filter.setText(f" {counted(used, 'filter')}" if used else " Filter")
        set_icon(
            styled(self.filter, "primary" if used else "plain"),
            "filter",
            "on_accent" if used else "text",
        )
        for control in (self.filter, self.search):
            control.setEnabled(listing.name != Order.VALIDATION)
        if not self.search.hasFocus():
            self.search.setText(listing.filter.tag)
        self._count()

    def _show_outdated(self) -> None:
        self.refresh.setVisible(self._session.cursor.outdated)

    def _count(self) -> None:
        session = self._session
        queue = (session.cursor.listing.name, session.queue, session.visible_labels)
        self._counter.request(partial(count_left, session.index, *queue), self._show_left)

    def _show_left(self, left: int) -> None:
        self.left.setText(f" {left:,} left of {counted(len(self._session.queue), 'clip')}")
