"""The threshold, with the precision and recall that it gives."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QPushButton, QSpinBox

from birdcore.errors import BirdcoreError
from birdcore.project.targets import BIRD
from birdcore.results.validation.summary import Estimates
from birdcore.workflows.estimate import threshold_for, threshold_text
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
        self.check = QPushButton("Check a sample of its detections")
        self.check.hide()
        self._aimed = 0.0, ""  # the threshold that was last found, and how sure that is
        self.remark = plain_label(MEANING, "muted", wrap=True)
        fill_card(
            self,
            row(plain_label("Threshold", "heading"), None, self.value),
            self.remark,
            row(plain_label("Precision"), None, self.precision),
            row(plain_label("Recall"), None, self.recall),
            row(self.wanted, self.aim),
            self.check,
        )

    def show_estimates(self, estimates: Estimates) -> None:
        self._estimates = estimates
        self.check.setVisible(estimates.target != BIRD)
        for control in (self.wanted, self.aim):
            control.setEnabled(estimates.accuracy is not None)
        self.preview(estimates.threshold)

    def preview(self, threshold: float) -> None:
        self.value.blockSignals(True)
        self.value.setValue(threshold)
        self.value.blockSignals(False)
        self.remark.setText(self._aimed[1] if threshold == self._aimed[0] else MEANING)
        accuracy = self._estimates.accuracy if self._estimates else None
        figures = accuracy.at(threshold) if accuracy else (None, None)
        for label, interval in zip((self.precision, self.recall), figures, strict=True):
            unknown = "too few labels" if accuracy else "needs a labelled sample"
            label.setText(interval.as_percent() if interval else unknown)

    def _aim(self) -> None:
        assert self._estimates
        try:
            threshold = threshold_for(self._estimates, wanted := self.wanted.value() / 100)
            self._aimed = threshold, threshold_text(self._estimates, wanted)
            self.chosen.emit(threshold)
        except BirdcoreError as refusal:
            self.remark.setText(str(refusal))
