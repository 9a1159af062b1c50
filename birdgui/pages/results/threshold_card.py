"""The threshold, with the precision and recall that it gives."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QPushButton, QSpinBox

from birdcore.errors import BirdcoreError
from birdcore.results.validation.summary import Estimates
from birdcore.workflows.estimate import threshold_for
from birdgui.pages.results.threshold_view import STEP
from birdgui.widgets.live_page import fill_card, row
from birdgui.widgets.messages import plain_label, tooltip

MEANING = "The model's verdict is yes from this probability up. Your labels always override it."


class ThresholdCard(QFrame):
    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._estimates: Estimates | None = None
        self.value = QDoubleSpinBox(maximum=1, singleStep=STEP)
        self.value.setKeyboardTracking(False)
        self.value.setAccessibleName("Threshold")
        self.value.valueChanged.connect(self.chosen)
        self.precision, self.recall = plain_label(), plain_label()
        self.precision.setToolTip(tooltip("The share of the model's detections that are right"))
        self.recall.setToolTip(tooltip("The share of clips with the target that the model finds"))
        self.wanted = QSpinBox(minimum=1, maximum=100, value=90, suffix="% precision")
        self.wanted.setAccessibleName("Wanted precision")
        self.aim = QPushButton("Find the threshold")
        self.aim.clicked.connect(self._aim)
        self.remark = plain_label(MEANING, "muted", wrap=True)
        fill_card(
            self,
            row(plain_label("Threshold", "heading"), None, self.value),
            self.remark,
            row(plain_label("Precision"), None, self.precision),
            row(plain_label("Recall"), None, self.recall),
            row(self.wanted, self.aim),
        )

    def show_estimates(self, estimates: Estimates) -> None:
        self._estimates = estimates
        for control in (self.wanted, self.aim):
            control.setEnabled(estimates.accuracy is not None)
        self.preview(estimates.threshold)

    def preview(self, threshold: float) -> None:
        self.value.blockSignals(True)
        self.value.setValue(threshold)
        self.value.blockSignals(False)
        self.remark.setText(MEANING)
        accuracy = self._estimates.accuracy if self._estimates else None
        figures = accuracy.at(threshold) if accuracy else (None, None)
        for label, interval in zip((self.precision, self.recall), figures, strict=True):
            unknown = "too few labels" if accuracy else "needs a labelled sample"
            label.setText(interval.as_percent() if interval else unknown)

    def _aim(self) -> None:
        assert self._estimates
        try:
            self.chosen.emit(threshold_for(self._estimates, self.wanted.value() / 100))
        except BirdcoreError as refusal:
            self.remark.setText(str(refusal))
