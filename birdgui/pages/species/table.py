"""The species list as a table, with a row for each species."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import isnan
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor, QFont

from birdcore.results.activity.sun import as_date
from birdcore.species.names import Sound
from birdcore.wording import date_range
from birdcore.workflows.species.listing import SpeciesAtSite
from birdgui.widgets.messages import tooltip
from birdgui.widgets.theme import colours

COLUMNS = {
    "Species": 230,
    "Scientific name": 190,
    "Detections": 100,
    "Best score": 90,
    "Confirmed": 140,
    "Validated": 90,
    "Days": 60,
    "First and last": 210,
    "Sites": 0,
}
HINTS = {
    "Detections": "Clips of about 10 s: those labelled, and those at or above the threshold",
    "Validated": "Whether a sample has shown how many of its unchecked detections are right",
    "Best score": "The model's score ranks clips. It is not the chance of being right",
}
Role = Qt.ItemDataRole


class Line(NamedTuple):
    """Its first fields are what the columns sort by."""

    title: str
    name: str
    detections: int
    best: float
    confirmed_sites: int
    validated: bool
    days: int
    dates: tuple[int, ...]
    sites: int
    sound: Sound
    at: list[SpeciesAtSite]


def lines_of(table: Iterable[SpeciesAtSite], title_of: Callable[[Sound], str]) -> list[Line]:
    grouped = defaultdict(list)
    for one in table:
        grouped[one.sound].append(one)
    return [
        Line(
            title_of(sound),
            sound.name,
            sum(one.detections for one in at),
            max((one.best_probability for one in at if not isnan(one.best_probability)), default=0),
            sum(one.confirmed > 0 for one in at),
            at[0].validated,
            len(days := set().union(*(one.days for one in at))),
            (min(days), max(days)) if days else (),
            len(at),
            sound,
            at,
        )
        for sound, at in grouped.items()
    ]


class SpeciesTable(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lines: list[Line] = []
        self.sensitive: set[str] = set()
        self._order = 2, Qt.SortOrder.DescendingOrder

    def show(self, lines: list[Line]) -> None:
        column, order = self._order
        self.beginResetModel()
        descending = order == Qt.SortOrder.DescendingOrder
        self.lines = sorted(lines, key=lambda line: (line[column], line.best), reverse=descending)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.show(self.lines)

    def rowCount(self, parent: Any = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Any = QModelIndex()) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        name = list(COLUMNS)[section] if orientation == Qt.Orientation.Horizontal else None
        return (
            name
            if role == Role.DisplayRole
            else HINTS.get(name or "")
            if role == Role.ToolTipRole
            else None
        )

    def data(self, cell: Any, role: int = Role.DisplayRole) -> Any:
        line, column = self.lines[cell.row()], cell.column()
        if role == Role.DisplayRole:
            return _text(line, column) + "  · sensitive" * (
                not column and line.name in self.sensitive
            )
        if role == Role.ToolTipRole:
            return tooltip(_text(line, column))
        if role == Role.ForegroundRole and column in (1, 4):
            return QColor(
                colours().present if column == 4 and line.confirmed_sites else colours().muted
            )
        if role == Role.FontRole and column == 1:
            font = QFont()
            font.setItalic(True)
            return font
        return None


def _text(line: Line, column: int) -> str:
    unexpected = all(one.expected is False for one in line.at)
    remark = "  ⚑ unexpected" if unexpected else "" if line.sound.is_bird else "  · not a bird"
    everywhere = line.confirmed_sites == line.sites
    confirmed = "✓ Yes" if everywhere else f"✓ At {line.confirmed_sites} of {line.sites} sites"
    sites = (
        one.site.name + " ✓" * bool(one.confirmed) + " ⚑" * (one.expected is False)
        for one in line.at
    )
    return (
        line.title + remark,
        line.name if line.name != line.title else "",
        f"{line.detections:,}",
        f"{line.best:.2f}" if line.best else "–",
        confirmed if line.confirmed_sites else "Not yet",
        "✓ Yes" if line.validated else "No",
        str(line.days),
        date_range(*map(as_date, line.dates)) if line.dates else "",
        ", ".join(sites) if column == len(COLUMNS) - 1 else "",
    )[column]
