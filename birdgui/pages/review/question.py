"""The strip that asks each question of Confirm the list."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QVBoxLayout

from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label
from birdgui.widgets.theme import styled


class QuestionStrip(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, confirming = session, session.confirming
        self.question, self.hint = plain_label(role="heading"), plain_label(role="muted")
        words = QVBoxLayout()
        words.setSpacing(0)
        for label in (self.question, self.hint):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            words.addWidget(label)
        row = QHBoxLayout(styled(self, "banner"))
        row.setContentsMargins(12, 4, 6, 4)
        row.addLayout(words, 1)
        for text, hint, act in (
            ("‹", "Previous species (Ctrl+Left)", partial(confirming.step, -1)),
            ("Skip ›", "Next species (Ctrl+Right)", partial(confirming.step, 1)),
            ("Stop", "Back to the list", lambda: confirming.go_to(len(confirming.questions))),
        ):
            button = styled(QPushButton(text), "flat")
            button.setToolTip(hint)
            button.setAccessibleName(hint)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, act=act: act())
            row.addWidget(button)
        confirming.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        confirming = self._session.confirming
        self.setVisible(confirming.question is not None)
        if asked := confirming.question:
            self.question.setText(
                f"{self._session.title_of(asked.sound.name)} at {asked.site.name}?"
            )
            place = f"{confirming.place + 1:,} of {len(confirming.questions):,}"
            self.hint.setText(f"{place} · B or 1: yes · N: not in this clip · U: unsure")
