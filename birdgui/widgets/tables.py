"""The plain, read-only table that pages and dialogs list things in."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtWidgets import QTableView

from birdgui.widgets.messages import named, tooltip

Row = TypeVar("Row")


class RowsModel(QAbstractTableModel, Generic[Row]):
    """`cells` gives a row's texts, and `tip` what shows when it is pointed at."""

    def __init__(
        self,
        parent: QObject,
        titles: Iterable[str],
        cells: Callable[[Row], Sequence[str]],
        tip: Callable[[Row], str] = lambda _: "",
    ) -> None:
        super().__init__(parent)
        self.rows: Sequence[Row] = []
        self._titles, self._cells, self._tip = list(titles), cells, tip

    def show(self, rows: Sequence[Row]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def selected_in(self, table: QTableView) -> list[Row]:
        selection = table.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return [self.rows[place] for place in sorted(places)]

    def rowCount(self, parent: Any = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Any = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if is_title else None

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self._cells(self.rows[index.row()])[index.column()]
        is_tip = role == Qt.ItemDataRole.ToolTipRole
        return tooltip(self._tip(self.rows[index.row()])) if is_tip else None


def row_table(name: str, model: QAbstractItemModel, widths: Iterable[int]) -> QTableView:
    """One row is selected at a time, and the last column takes the spare width."""
    table = named(QTableView(showGrid=False, wordWrap=False), name)
    table.setModel(model)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    header = table.horizontalHeader()
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setHighlightSections(False)
    header.setStretchLastSection(True)
    for column, width in enumerate(widths):
        header.resizeSection(column, width)
    return table
