"""The list of recordings, by site and day. A branch is filled when it is opened."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from birdcore.wording import duration
from birdcore.workflows.viewing.shelf import Shelf, Shelved
from birdgui.session.session import Session
from birdgui.widgets.messages import tooltip
from birdgui.widgets.theme import styled

MOST_FOUND = 500
KEY = Qt.ItemDataRole.UserRole  # a recording's id; or a site's, with a day or without


class RecordingTree(QTreeWidget):
    chosen = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        styled(self, "flat").setAccessibleName("Recordings")
        self.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("000.0 h") + 14)
        self._session, self._search = session, ""
        self.shelf: Shelf | None = None
        self._items: dict[object, QTreeWidgetItem] = {}
        self._keys: dict[int, object] = {}  # by the number that an item holds
        self.itemExpanded.connect(self._fill)
        self.currentItemChanged.connect(self._choose)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def show_shelf(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.search(self._search)

    def search(self, text: str) -> None:
        self._search = text = text.strip()
        opened = [key for key, item in self._items.items() if item.isExpanded()]
        self.blockSignals(True)
        self.clear()
        self.blockSignals(False)
        self._items, self._keys = {}, {}
        if self.shelf is None:
            return
        root, found = self.invisibleRootItem(), self.shelf.search(text) if text else []
        for site in self._session.summary.sites.values():
            its = (
                [one for one in found[:MOST_FOUND] if one.site_id == site.id]
                if text
                else self.shelf.by_site.get(site.id)
            )
            if its:
                item = self._add(root, (site.id,), site.name, its)
                for one in its if text else ():
                    self._add(item, one.id, one.name, [one])
                item.setExpanded(bool(text))
        if len(found) > MOST_FOUND or (text and not found):
            QTreeWidgetItem(
                root, [f"{len(found) - MOST_FOUND:,} more" if found else "No name has that"]
            )
        for key in opened:
            if key in self._items:
                self._items[key].setExpanded(True)

    def reveal(self, recording_id: int) -> None:
        if self.shelf and (one := self.shelf.by_id.get(recording_id)):
            for key in ((one.site_id,), (one.site_id, one.time and one.time.date())):
                if key in self._items:
                    self._fill(self._items[key])
            if item := self._items.get(one.id):
                self.blockSignals(True)
                self.setCurrentItem(item)
                self.blockSignals(False)

    def _add(
        self, parent: QTreeWidgetItem, key: object, text: str, its: list[Shelved]
    ) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [text, duration(sum(one.seconds for one in its) / 3600)])
        item.setData(0, KEY, len(self._keys))
        item.setToolTip(0, tooltip(text))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if isinstance(key, tuple):
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        self._items[key], self._keys[len(self._keys)] = item, key
        return item

    def _fill(self, item: QTreeWidgetItem) -> None:
        key = self._keys.get(item.data(0, KEY))
        if item.childCount() or not isinstance(key, tuple) or self.shelf is None:
            return
        days = self.shelf.days(key[0])
        if len(key) == 1:
            for day, its in days.items():
                self._add(
                    item, (*key, day), f"{day:%a} {day.day} {day:%b %Y}" if day else "No date", its
                )
        for one in days[key[1]] if len(key) == 2 else ():
            self._add(item, one.id, one.name, [one])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item and isinstance(key := self._keys.get(item.data(0, KEY)), int):
            self.chosen.emit(key)
