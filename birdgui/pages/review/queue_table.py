"""The queue as a table. Only the rows on screen are ever worked out."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from birdcore.project.label import Label
from birdcore.project.zones import as_datetime
from birdcore.review.listing import SortKey
from birdcore.review.orders import Order
from birdgui.session.session import Session
from birdgui.widgets.messages import tooltip
from birdgui.widgets.theme import colours, events, styled
from birdgui.widgets.wording import label_colour, likeliest_species, marked_title, position

COLUMNS: dict[SortKey | None, str] = {
    "time": "Clip",
    "site": "Site",
    "probability": "Prob.",
    None: "Species",
    "label": "Label",
}
WIDEST_TEXTS = ("28 May 00:00:00", "Marshland", "(0.00) ", "Warbler", "(✓ Present)")
SPECIES_COLUMN = 3
ROOM_FOR_ALL = 480
ROWS_AHEAD = 3
PADDING = 7
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class Cell(NamedTuple):
    text: str
    colour: str


class QueueTableModel(QAbstractTableModel):
    def __init__(self, session: Session, parent: QTableView) -> None:
        super().__init__(parent)
        self._session = session
        self._queue = session.queue
        self.cells = lru_cache(maxsize=256)(self._cells)

    def reset(self) -> None:
        self.beginResetModel()
        self._queue = self._session.queue
        self.cells.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return len(self._queue)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return list(COLUMNS.values())[section]
        return None

    def data(self, cell: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.cells(cell.row())[cell.column()].text
        if role == Role.ToolTipRole:
            clip = self._session.project.clip(self._queue[cell.row()])
            older = self.cells(cell.row())[2].text.startswith("(")
            note = "\nThe probability in brackets is from an older model." if older else ""
            return tooltip(f"{clip.path}\nat {position(clip.start_seconds)}{note}")
        return None

    def _cells(self, place: int) -> list[Cell]:
        session, index, theme = self._session, self._session.index, colours()
        row = index.rows(self._queue[place])
        if math.isnan(index.local[row]):
            recording = session.project.recordings.get(index.recording_id[row])
            name = recording.path.stem
            if recording.clip_count > 1:
                name += f" {position(index.start[row] / index.rate[row])}"
        else:
            moment = as_datetime(index.local[row])
            name = f"{moment.day} {moment:%b %H:%M:%S}"
        probability = Cell("", theme.muted)
        if index.model_id[row] and not session.hides_score(index.clip_id[row]):
            text, current = (
                f"{index.probability[row]:.2f}",
                index.model_id[row] == index.active_model_id,
            )
            strong = current and index.probability[row] >= index.threshold
            probability = Cell(
                text if current else f"({text})", theme.accent if strong else theme.muted
            )
        site, label = (
            session.summary.sites.get(index.site_id[row]),
            Label(session.visible_labels[row]),
        )
        return [
            Cell(name, theme.faint if index.missing[row] else theme.text),
            Cell(site.name if site else "", theme.muted),
            probability,
            Cell(likeliest_species(session, int(row)), theme.text),
            Cell(
                marked_title(label, session.target, index.accepted[row] and not session.blind),
                label_colour(label),
            ),
        ]


class QueueTable(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.marked: int | None = None  # the row of the clip on screen
        self.clips = QueueTableModel(session, self)
        self.setModel(self.clips)
        styled(self, "flat").setAccessibleName("Clips in the queue")
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAutoScroll(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(self._sort)
        self.pressed.connect(lambda cell: session.cursor.go_to_position(cell.row()))
        session.queue_changed.connect(self._reset)
        session.clip_changed.connect(self._follow)
        session.species_changed.connect(self._share_out_width)
        for signal in (
            session.labels_changed,
            session.summary_changed,
            session.blind_changed,
            events.changed,
        ):
            signal.connect(self._redraw)
        self._reset()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, and searching a million rows would freeze the window."""

    def paintEvent(self, event: QPaintEvent) -> None:
        """One call into Python, where the stock painting would make a dozen for each cell."""
        first, height = self.rowAt(event.rect().top()), self.verticalHeader().defaultSectionSize()
        if first < 0:
            return
        last = min(first + event.rect().height() // height + 2, self.clips.rowCount())
        columns = [
            (self.columnViewportPosition(column) + PADDING, self.columnWidth(column) - PADDING)
            for column in range(len(COLUMNS))
        ]
        elided, middle = self.fontMetrics().elidedText, Qt.TextElideMode.ElideMiddle
        baseline = (height - self.fontMetrics().height()) // 2 + self.fontMetrics().ascent()
        with QPainter(self.viewport()) as painter:
            for row in range(first, last):
                top = self.rowViewportPosition(row)
                if row == self.marked:
                    painter.fillRect(0, top, self.width(), height, QColor(colours().selection))
                    painter.fillRect(0, top, 3, height, QColor(colours().accent))
                for (left, width), (text, colour) in zip(
                    columns, self.clips.cells(row), strict=True
                ):
                    if text and width > 0:
                        painter.setPen(QColor(colour))
                        painter.drawText(left, top + baseline, elided(text, middle, width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_out_width()
        self._follow()

    def _reset(self) -> None:
        self.clips.reset()
        self._share_out_width()
        self._show_sort()
        self.updateGeometries()
        self._follow()

    def _share_out_width(self) -> None:
        """Spare width goes to species, or sites, or file names where those stand in for times."""
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode
        spare = 0 if np.isnan(self._session.index.local).any() else 1
        named = self._session.summary.species_model is not None
        self.setColumnHidden(SPECIES_COLUMN, not named)
        # The site is in the panel on the right, and the list has no room for both.
        self.setColumnHidden(1, named and self.width() < ROOM_FOR_ALL)
        spare = SPECIES_COLUMN if named else spare
        for column, widest in enumerate(WIDEST_TEXTS):
            header.setSectionResizeMode(column, mode.Stretch if column == spare else mode.Fixed)
            if column != spare:
                header.resizeSection(column, self.fontMetrics().horizontalAdvance(widest) + 12)

    def _redraw(self) -> None:
        self.clips.cells.cache_clear()
        self.viewport().update()

    def _follow(self) -> None:
        cursor, before = self._session.cursor, self.marked
        self.marked = None if cursor.visiting or not cursor.clip else cursor.position
        if self.marked is not None:
            self.setCurrentIndex(self.clips.index(self.marked, 0))
            for row in (max(0, self.marked - 1), self.marked + ROWS_AHEAD, self.marked):
                self.scrollTo(self.clips.index(min(row, self.clips.rowCount() - 1), 0))
        for row in (row for row in (before, self.marked) if row is not None):
            self.viewport().update(
                0, self.rowViewportPosition(row), self.width(), self.rowHeight(row)
            )

    def _sort(self, column: int) -> None:
        """One way, then the other, then back to the queue's own order."""
        session, key = self._session, list(COLUMNS)[column]
        listing = session.cursor.listing
        if key is None:
            session.say("To list one species, make it the target (Ctrl+T).")
        elif listing.name == Order.VALIDATION:
            session.say("A validation sample is reviewed in its own random order.")
        elif session.blind and key in ("probability", "label"):
            session.say("That order would give away what blind mode hides.")
        elif listing.sort != key:
            session.cursor.show(replace(listing, sort=key, descending=key == "probability"))
        elif listing.descending == (key == "probability"):
            session.cursor.show(replace(listing, descending=not listing.descending))
        else:
            session.cursor.show(replace(listing, sort=None), stay=True)
        self._show_sort()

    def _show_sort(self) -> None:
        listing = self._session.cursor.listing
        order = Qt.SortOrder.DescendingOrder if listing.descending else Qt.SortOrder.AscendingOrder
        column = list(COLUMNS).index(listing.sort) if listing.sort else -1
        self.horizontalHeader().setSortIndicator(column, order)
