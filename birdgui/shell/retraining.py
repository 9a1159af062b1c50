"""The strip that follows a retrain from the click to its outcome, while review goes on."""

from itertools import accumulate
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from birdcore.progress import Progress, Update
from birdgui.failures import explain
from birdgui.session.jobs import Job
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.shell.status import JobProgress
from birdgui.widgets.messages import named, plain_label
from birdgui.widgets.theme import colours, set_icon, styled

if TYPE_CHECKING:
    from birdcore.workflows.retrain import RetrainOutcome

SMOOTHING = 0.85
MOST_POINTS = 400


class LossCurve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.losses: list[float] = []
        self.setFixedSize(260, 42)
        self.setAccessibleName("Training loss over time")
        self.setToolTip("Loss: how wrong the model is on your labels. It should fall.")

    def add(self, loss: float) -> None:
        self.losses.append(loss)
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        smooth = list(accumulate(self.losses, lambda old, new: new + (old - new) * SMOOTHING))
        if not smooth:
            return
        shown = smooth[:: 1 + len(smooth) // MOST_POINTS]
        caption = f"loss {smooth[-1]:.3f}"
        wide = self.width() - self.fontMetrics().horizontalAdvance(caption) - 8
        step, tall = wide / max(20, len(shown) - 1), (self.height() - 4) / max(*shown, 1e-6)
        floor = self.height() - 2
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().faint))
            painter.drawLine(0, floor, wide, floor)
            painter.setPen(QColor(colours().muted))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), right, caption)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours().accent), 1.8))
            painter.drawPolyline([QPointF(n * step, floor - v * tall) for n, v in enumerate(shown)])


class RetrainPanel(QFrame):
    state_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.job: Job | None = None
        self._session = session
        self.heading = plain_label(role="heading")
        self.outcome = plain_label(wrap=True)
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.loss = LossCurve()
        self.compare = QPushButton("Compare models")
        self.compare.clicked.connect(lambda: session.show_page(Page.MODELS))
        self.dismiss = set_icon(styled(named(QToolButton(), "Dismiss"), "flat"), "close")
        self.dismiss.clicked.connect(self.hide)
        self._words = QVBoxLayout()
        self._words.setSpacing(0)
        self._words.addWidget(self.heading)
        self._words.addWidget(self.outcome)
        row = QHBoxLayout(styled(self, "banner"))
        row.setContentsMargins(14, 6, 8, 6)
        row.setSpacing(14)
        row.addLayout(self._words, 1)
        for widget in (self.loss, self.compare, self.dismiss):
            row.addWidget(widget)
        self.hide()

    def start(self, **options: Any) -> None:
        """`options` are those of `birdcore.workflows.retrain.retrain`."""
        if self.job:
            return
        project, target = self._session.project, self._session.target

        def work(progress: Progress) -> "RetrainOutcome | str":
            from birdcore.workflows.retrain import retrain
            from birdcore.workflows.retrain.run import missing_labels

            missing = missing_labels(project, target)
            return missing or retrain(project, target, progress=progress, **options)

        self.job = self._session.jobs.run("Retraining", work, self._done, self._failed, quiet=True)
        self.job.updated.connect(self._plot)
        self.job.ended.connect(self._ended)
        self._words.addWidget(JobProgress(self.job, counts=False), 0, Qt.AlignmentFlag.AlignLeft)
        self.heading.setText(
            f"Training a model for {self._session.target_title}. You can go on reviewing."
        )
        self.loss.losses.clear()
        self.outcome.clear()
        for widget in (self.outcome, self.loss, self.compare, self.dismiss):
            widget.hide()
        self.show()
        self.state_changed.emit()

    def _plot(self, update: Update) -> None:
        if update.loss is not None:
            self.loss.add(update.loss)

    def _done(self, outcome: "RetrainOutcome | str") -> None:
        if isinstance(outcome, str):
            self._conclude("More labels are needed", outcome)
            return
        folds = [
            f"Fold {number}: accuracy {fold.accuracy:.1%}, AUC {fold.auc:.3f}"
            for number, fold in enumerate(outcome.fold_results, 1)
        ]
        lines = filter(None, [outcome.explanation, " · ".join(folds)])
        self._conclude(f"Training finished: {outcome.model_name}", "\n".join(lines))
        self.compare.show()
        if outcome.activated:
            self._session.rescore()

    def _failed(self, error: BaseException) -> None:
        self._conclude("Training failed. Your labels and model are as they were.", explain(error))

    def _ended(self) -> None:
        self.job = None
        if not self.outcome.text():
            self._conclude("Training was cancelled", "Your labels and model are as they were.")
        self._session.reload()
        self.state_changed.emit()

    def _conclude(self, heading: str, text: str) -> None:
        self.heading.setText(heading)
        self.outcome.setText(text)
        self.outcome.show()
        self.dismiss.show()
