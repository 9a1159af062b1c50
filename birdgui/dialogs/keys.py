"""The sheet of keys, read from the menus so that it cannot fall out of date."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QMenu,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from birdgui.widgets.commands import ONE_OF_MANY
from birdgui.widgets.messages import plain_label

COLUMNS = 4
MOUSE = [
    ("Click", "Play from there, or select a box"),
    ("Drag", "Draw, move or resize a box"),
    ("Wheel", "Zoom in time; with Ctrl, frequency"),
    ("Right drag", "Pan"),
]


def shortcuts(menu: QMenu) -> Iterator[tuple[str, str]]:
    """Each key, and what it does."""
    for action in (each for inner in [menu, *menu.findChildren(QMenu)] for each in inner.actions()):
        keys = [key.toString(QKeySequence.SequenceFormat.NativeText) for key in action.shortcuts()]
        if (line := action.property(ONE_OF_MANY)) is not None:
            yield from [line.partition("|")[::2]] * bool(line)
        elif keys:
            yield " or ".join(keys), action.text().replace("&", "").partition(":")[0].rstrip("…")


class KeysDialog(QDialog):
    def __init__(self, menus: list[QMenu], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        sections = {menu.menuAction().iconText(): list(shortcuts(menu)) for menu in menus}
        sections["Mouse on the spectrogram"] = MOUSE
        sheet = QWidget()
        across = QHBoxLayout(sheet)
        across.setSpacing(18)
        columns = [QGridLayout() for _ in range(COLUMNS)]
        for title, rows in sorted(sections.items(), key=lambda section: -len(section[1])):
            if rows:
                _add_section(min(columns, key=QGridLayout.rowCount), title, rows)
        for column in columns:
            column.setVerticalSpacing(3)
            column.setHorizontalSpacing(8)
            column.setRowStretch(column.rowCount(), 1)
            across.addLayout(column)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Keys")
        scroller.setWidget(sheet)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(scroller)
        layout.addWidget(buttons)
        wanted = sheet.sizeHint()
        self.resize(wanted.width() + 50, min(wanted.height() + 80, parent.height() - 40))


def _add_section(column: QGridLayout, title: str, rows: list[tuple[str, str]]) -> None:
    heading = plain_label(title, "section")
    heading.setContentsMargins(0, 8, 0, 0)
    column.addWidget(heading, column.rowCount(), 0, 1, 2)
    for keys, meaning in rows:
        row = column.rowCount()
        column.addWidget(plain_label(keys, "badge"), row, 0, Qt.AlignmentFlag.AlignLeft)
        column.addWidget(plain_label(meaning), row, 1)
