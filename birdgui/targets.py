"""Choosing what is being detected, and naming something new."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QInputDialog

from birdcore.errors import BirdcoreError
from birdgui.messages import show_failure
from birdgui.session import Session

NEW = "New target…"


class TargetPicker(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Target")
        self.setToolTip("What you are looking for: any bird, or a sound of your own choosing")
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(self._choose)
        session.summary_changed.connect(self._fill)
        self._fill()

    def add_target(self) -> None:
        prompt = "Name the sound that you are after, such as Tawny owl or Chainsaw:"
        name, accepted = QInputDialog.getText(self, "New target", prompt)
        if accepted:
            try:
                self._session.set_target(self._session.project.targets.add(name).name)
            except BirdcoreError as error:
                show_failure(self, "New target", error)

    def _fill(self) -> None:
        entries = [*self._session.summary.targets, NEW]
        if entries != [self.itemText(place) for place in range(self.count())]:
            self.clear()
            self.addItems(entries)
        self.setCurrentText(self._session.target)

    def _choose(self, place: int) -> None:
        if place < self.count() - 1:
            self._session.set_target(self.itemText(place))
        else:
            self._fill()
            self.add_target()
