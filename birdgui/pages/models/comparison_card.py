"""Two models side by side: their figures and their curves."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QPushButton

from birdcore.results.comparison import Comparison, Performance, precision_recall_chart, roc_chart
from birdcore.wording import counted
from birdgui.session.jobs import Jobs
from birdgui.widgets.chart_view import ChartView
from birdgui.widgets.live_page import fill_card, row
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.theme import styled

COLUMNS = {
    "Model": "",
    "AUC (95% interval)": "How well it ranks clips: 1 is perfect, and 0.5 is guessing",
    "Found": "Clips with the target, at or above the threshold",
    "Missed": "Clips with the target, below the threshold",
    "False alarms": "Clips without the target, at or above the threshold",
    "Rightly rejected": "Clips without the target, below the threshold",
}


class ComparisonCard(QFrame):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.comparison: Comparison | None = None
        self.against = QComboBox()
        self.against.setAccessibleName("Model to compare with")
        self.against.setFixedWidth(220)
        self._against_label = plain_label("Compare with")
        self.basis = plain_label(role="muted", wrap=True)

        table = QGridLayout()
        table.setHorizontalSpacing(22)
        table.setColumnStretch(len(COLUMNS), 1)
        self.cells = [[plain_label() for _ in COLUMNS] for _ in range(2)]
        self._headings = [plain_label(name, "section") for name in COLUMNS]
        for heading, hint in zip(self._headings, COLUMNS.values(), strict=True):
            heading.setToolTip(tooltip(hint))
        for line, labels in enumerate([self._headings, *self.cells]):
            labels[0].setMaximumWidth(220)
            table.addWidget(labels[0], line, 0)
            for column, label in enumerate(labels[1:], 1):
                table.addWidget(label, line, column, Qt.AlignmentFlag.AlignRight)

        self.roc = ChartView(jobs, "ROC curves")
        self.precision_recall = ChartView(jobs, "Precision-recall curves")
        self.changed = QPushButton()
        self.all_changed = styled(QPushButton("Find changed verdicts in the whole project"), "link")
        self.all_changed.setToolTip(tooltip("Scores every clip with the other model too"))
        fill_card(
            self,
            row(plain_label("Accuracy", "heading"), None, self._against_label, self.against),
            self.basis,
            table,
            row(self.roc, self.precision_recall),
            row(self.changed, self.all_changed, None),
        )
        self.offer([], None)
        self.show_message("")

    def offer(self, names: list[str], chosen: str | None) -> None:
        """The models that can be compared with."""
        self.against.clear()
        self.against.addItems(names)
        self.against.setCurrentText(chosen or "")
        for widget in (self.against, self._against_label, self.all_changed):
            widget.setVisible(bool(names))

    def show_message(self, message: str) -> None:
        self.comparison = None
        self.basis.setText(message)
        self._fill([])
        self.changed.hide()
        for view in (self.roc, self.precision_recall):
            view.show_message("")

    def show_comparison(self, comparison: Comparison) -> None:
        self.comparison = comparison
        threshold = f" Verdicts are at the threshold of {comparison.new.threshold:g}."
        self.basis.setText(comparison.basis + threshold * bool(len(comparison.clip_ids)))
        self._fill(comparison.models if len(comparison.clip_ids) else [])
        self.roc.show_chart(partial(roc_chart, comparison))
        self.precision_recall.show_chart(partial(precision_recall_chart, comparison))
        changed = len(comparison.changed)
        text = f"Review the {counted(changed, 'clip')} whose verdict changed"
        self.changed.setText(text if changed else "No verdict on these clips changed")
        self.changed.setEnabled(changed > 0)
        self.changed.setVisible(comparison.old is not None and len(comparison.clip_ids) > 0)

    def _fill(self, models: list[Performance]) -> None:
        for heading in self._headings:
            heading.setVisible(bool(models))
        for line, labels in enumerate(self.cells):
            texts = _texts(models[line]) if line < len(models) else [""] * len(COLUMNS)
            for label, text in zip(labels, texts, strict=True):
                label.setText(text)
                label.setVisible(bool(text))


def _texts(one: Performance) -> list[str]:
    return [one.model, one.auc.as_decimal() if one.auc else "–", *(f"{n:,}" for n in one.confusion)]
