"""A page that works out what it shows only while it is on screen, and the cards it is made of."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from birdgui.widgets.theme import styled


class LivePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._outdated = True

    def refresh(self) -> None:
        raise NotImplementedError

    def outdate(self) -> None:
        self._outdated = not self.isVisible()
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._outdated:
            self.outdate()


def row(*parts: QWidget | None) -> QHBoxLayout:
    """Widgets side by side; None is the space that stretches."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addStretch() if part is None else layout.addWidget(part)
    return layout


def fill_card(card: QFrame, *parts: QWidget | QLayout) -> QFrame:
    layout = QVBoxLayout(styled(card, "card"))
    layout.setContentsMargins(14, 12, 14, 12)
    for part in parts:
        layout.addLayout(part) if isinstance(part, QLayout) else layout.addWidget(part)
    return card


def scrolling(content: QWidget, name: str) -> QScrollArea:
    area = QScrollArea()
    area.setAccessibleName(name)
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    return area
