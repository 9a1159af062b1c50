"""The queue as a table. Only the rows on screen are ever worked out."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QTableView

from birdcore.project.label import Label
from birdcore.review.listing import SortKey
from birdcore.review.orders import Order
from birdgui.session.session import Session
from birdgui.widgets.commands import command
from birdgui.widgets.messages import tooltip
from birdgui.widgets.theme import colours, events, styled
from birdgui.widgets.wording import (
    clip_time,
    label_colour,
    likeliest_species,
    marked_title,
    position,
    site_name,
)

COLUMNS: dict[str, SortKey | None] = {
    "Clip": "time",
    "Site": "site",
    "Prob.": "probability",
    "Species": None,
    "Label": "label",
    "File": None,
}
WIDEST_TEXTS = (
    "28 May 00:00:00",
    "Site",
    "(0.00) ",
    "Sardinian Wa",
    "(✓ Present)",
    "S4A00001_20240501_053000.wav",
)
SITE, SPECIES, LABEL, FILE = 1, 3, 4, 5
OPTIONAL = ("Year", "Site", "Species", "File")
LONGEST_SITE = 260  # pixels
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
        self.shown: set[str] = set()  # of the optional columns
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
            return list(COLUMNS)[section]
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
        name = clip_time(session, int(row), with_year="Year" in self.shown)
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
        label = Label(session.visible_labels[row])
        recordings = session.project.recordings
        return [
            Cell(name, theme.faint if index.missing[row] else theme.text),
            Cell(site_name(session, int(row)), theme.muted),
            probability,
            Cell(likeliest_species(session, int(row)), theme.text),
            Cell(
                marked_title(label, session.target, index.accepted[row] and not session.blind),
                label_colour(label),
            ),
            Cell(
                recordings.get(index.recording_id[row]).path.name if "File" in self.shown else "",
                theme.muted,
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
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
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
        self.columns_menu = QMenu("Columns of the clip list", self)
        header.setToolTip("Right-click to choose the columns")
        header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header.customContextMenuRequested.connect(
            lambda at: self.columns_menu.popup(header.mapToGlobal(at))
        )
        for title in OPTIONAL:
            command(self.columns_menu, title, partial(self._toggle, title)).setCheckable(True)
        self.pressed.connect(lambda cell: session.cursor.go_to_position(cell.row()))
        session.queue_changed.connect(self._reset)
        session.clip_changed.connect(self._follow)
        session.species_changed.connect(self._share_out_width)
        session.clips_changed.connect(self._share_out_width)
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
        elided, at_end = self.fontMetrics().elidedText, Qt.TextElideMode.ElideRight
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
                        painter.drawText(left, top + baseline, elided(text, at_end, width))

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

    def _toggle(self, title: str) -> None:
        self._session.preferences.clip_columns = ",".join(
            ["chosen", *sorted(self.clips.shown ^ {title})]
        )
        self._share_out_width()
        self._redraw()

    def _share_out_width(self) -> None:
        """A site's name is shown whole, and until the user chooses, only if there is room."""
        session, header, wide = (
            self._session,
            self.horizontalHeader(),
            self.fontMetrics().horizontalAdvance,
        )
        widths = [wide(text) + 12 for text in WIDEST_TEXTS]
        sites = (wide(site.name) + 12 for site in session.summary.sites.values())
        widths[SITE] = min(max(widths[SITE], *sites, 0), LONGEST_SITE)
        if chosen := session.preferences.clip_columns:
            shown = set(chosen.split(",")[1:])
        else:
            shown = {"Species"} if session.summary.species_model else set()
            needed = sum(widths[:FILE]) - widths[SPECIES] * (not shown)
            shown |= {"Site"} if needed <= self.viewport().width() or not shown else set()
        self.clips.shown = shown
        widths[0] += wide(" 2024") * ("Year" in shown)
        for action in self.columns_menu.actions():
            action.setChecked(action.text() in shown)
        visible = [title in shown or title not in OPTIONAL for title in COLUMNS]
        spare = self.viewport().width() - sum(
            w for w, is_in in zip(widths, visible, strict=True) if is_in
        )
        widths[SPECIES if "Species" in shown else 0] += max(spare, 0)
        widths[LABEL] = max(widths[LABEL] + min(spare, 0), wide("✕ No bird") + PADDING)
        for column, width in enumerate(widths):
            self.setColumnHidden(column, not visible[column])
            header.resizeSection(column, width)

    def _redraw(self) -> None:
        self.clips.cells.cache_clear()
        self.viewport().update()

    def _follow(self) -> None:
        cursor, before = self._session.cursor, self.marked
        self.marked = None if cursor.visiting or not cursor.clip else cursor.position
        if self.marked is not None:
            self.setCurrentIndex(self.clips.index(self.marked, 0))
            column, across = max(self.columnAt(0), 0), self.horizontalScrollBar().value()
            for row in (max(0, self.marked - 1), self.marked + ROWS_AHEAD, self.marked):
                self.scrollTo(self.clips.index(min(row, self.clips.rowCount() - 1), column))
            self.horizontalScrollBar().setValue(across)
        for row in (row for row in (before, self.marked) if row is not None):
            self.viewport().update(
                0, self.rowViewportPosition(row), self.width(), self.rowHeight(row)
            )

    def _sort(self, column: int) -> None:
        """One way, then the other, then back to the queue's own order."""
        session, key = self._session, list(COLUMNS.values())[column]
        listing = session.cursor.listing
        if key is None:
            session.say("For one species, make it the target (Ctrl+T). Files are under Recordings.")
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
        column = list(COLUMNS.values()).index(listing.sort) if listing.sort else -1
        self.horizontalHeader().setSortIndicator(column, order)
