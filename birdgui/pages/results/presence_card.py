"""The estimate of presence, and the validation sample that it comes from."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QPushButton, QSpinBox, QVBoxLayout, QWidget

from birdcore.results.validation.sample import default_size
from birdcore.results.validation.summary import MARGINS, Estimates
from birdcore.wording import counted
from birdgui.widgets.live_page import fill_card, row
from birdgui.widgets.messages import plain_label
from birdgui.widgets.theme import styled


class PresenceCard(QFrame):
    draw_wanted = Signal(int)  # how many more clips
    review_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._estimates: Estimates | None = None
        self.figure = plain_label(role="figure")
        self.meaning = plain_label(wrap=True)
        self.status = plain_label("Working it out…", "muted", wrap=True)
        self.notes = plain_label(role="warning", wrap=True)
        self.review = styled(QPushButton(), "primary")
        self.review.clicked.connect(self.review_wanted)

        self.margin = QComboBox()
        self.margin.setAccessibleName("Wanted margin of error")
        for margin in MARGINS:
            self.margin.addItem(f"± {margin:.1%}".replace(".0", ""), margin)
        self.margin.setCurrentIndex(MARGINS.index(0.03))
        self.margin.activated.connect(self._show_needed)
        self.needed = plain_label(role="muted", wrap=True)
        self._planner = QWidget()
        planner = QVBoxLayout(self._planner)
        planner.setContentsMargins(0, 4, 0, 0)
        planner.addLayout(row(plain_label("Wanted margin"), None, self.margin))
        planner.addWidget(self.needed)

        self.amount = QSpinBox(suffix=" clips", singleStep=50, minimum=1)
        self.amount.setAccessibleName("Number of clips to draw")
        self.draw = QPushButton()
        self.draw.clicked.connect(lambda: self.draw_wanted.emit(self.amount.value()))
        later = self.figure, self.meaning, self.notes, self.review, self._planner
        for widget in (*later, self.amount, self.draw):
            widget.hide()
        heading = plain_label("Presence", "heading")
        words = self.figure, self.meaning, self.status, self.notes
        fill_card(self, heading, *words, self.review, self._planner, row(self.amount, self.draw))

    def show_estimates(self, estimates: Estimates) -> None:
        before, self._estimates, presence = self._estimates, estimates, estimates.presence
        if presence:
            self.figure.setText(f"{presence.estimate:.1%}")
            self.meaning.setText(
                f"of clips have {estimates.sound}\n"
                f"95% interval: {presence.low:.1%} to {presence.high:.1%}"
            )
        for widget in (self.figure, self.meaning, self._planner):
            widget.setVisible(presence is not None)
        invitation = " Draw a random sample and label it without seeing the model's scores."
        self.status.setText(estimates.status + ("" if estimates.sampled else invitation))
        self.notes.setText("\n\n".join(estimates.notes))
        self.notes.setVisible(bool(estimates.notes))
        self.review.setText(f"Review the sample ({estimates.waiting:,} left)")
        self.review.setVisible(estimates.waiting > 0)

        undrawn = estimates.clips - estimates.sampled
        self.draw.setText("Enlarge the sample" if estimates.sampled else "Draw a sample")
        styled(self.draw, "" if estimates.sampled else "primary")
        for control in (self.amount, self.draw):
            control.setEnabled(True)
            control.setVisible(undrawn > 0)
        self.amount.setMaximum(max(1, undrawn))
        # A number that the user has typed survives a refresh that changes nothing about it.
        if before is None or _progress(before) != _progress(estimates):
            self.amount.setValue(100 if estimates.sampled else default_size(undrawn))
            self._show_needed()

    def _show_needed(self) -> None:
        if not self._estimates or not self._estimates.presence:
            return
        more, waiting = (
            self._estimates.labels_needed[self.margin.currentData()],
            self._estimates.waiting,
        )
        if not more:
            self.needed.setText("The estimate is already that precise.")
            return
        advice = f"That takes about {counted(more, 'more label')}"
        if more > waiting:
            self.amount.setValue(more - waiting)
        self.needed.setText(advice + (", which the sample holds." if more <= waiting else "."))


def _progress(estimates: Estimates) -> tuple[object, ...]:
    return estimates.target, estimates.clips, estimates.sampled, estimates.labels_needed
