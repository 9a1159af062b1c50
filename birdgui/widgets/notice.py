"""What stands in a page's middle when there is nothing to show: why, and what to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from birdgui.widgets.messages import plain_label
from birdgui.widgets.theme import styled


class Notice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = plain_label(role="heading", wrap=True)
        self.text = plain_label(role="muted", wrap=True)
        self.button = styled(QPushButton("Continue"), "primary")
        self.button.clicked.connect(self._act)
        self._action: Callable[[], object] | None = None
        rows = QVBoxLayout(self)
        rows.setContentsMargins(60, 0, 60, 0)
        rows.setSpacing(10)
        rows.addStretch()
        for label in (self.heading, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            rows.addWidget(label)
        rows.addWidget(self.button, 0, Qt.AlignmentFlag.AlignCenter)
        rows.addStretch()

    def say(
        self, heading: str, text: str, verb: str = "", action: Callable[[], object] | None = None
    ) -> None:
        self.heading.setText(heading)
        self.text.setText(text)
        self._action = action
        self.button.setVisible(action is not None)
        if verb:
            self.button.setText(verb)

    def _act(self) -> None:
        if self._action:
            self._action()
