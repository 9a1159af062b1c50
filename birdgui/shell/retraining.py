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
MOST_NAMED = 6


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
        """Every target with new labels; or, with the `options` of `retrain`, the current one."""
        if self.job:
            return
        project, target = self._session.project, self._session.target

        def work(progress: Progress) -> "list[RetrainOutcome] | str":
            from birdcore.workflows.retrain import retrain, retrain_all
            from birdcore.workflows.retrain.labels import TooFewLabels

            try:
                if options:
                    return [retrain(project, target, progress=progress, **options)]
                return retrain_all(project, target, progress=progress)
            except TooFewLabels as missing:
                return str(missing)

        self.job = self._session.jobs.run("Retraining", work, self._done, self._failed, quiet=True)
        self.job.updated.connect(self._plot)
        self.job.ended.connect(self._ended)
        self._words.addWidget(JobProgress(self.job, counts=False), 0, Qt.AlignmentFlag.AlignLeft)
        self.heading.setText("Learning from your labels. You can go on reviewing.")
        self.loss.losses.clear()
        self.outcome.clear()
        for widget in (self.outcome, self.loss, self.compare, self.dismiss):
            widget.hide()
        self.show()
        self.state_changed.emit()

    def _plot(self, update: Update) -> None:
        if update.loss is not None:
            self.loss.add(update.loss)

    def _done(self, outcomes: "list[RetrainOutcome] | str") -> None:
        if isinstance(outcomes, str):
            self._conclude("More labels are needed", outcomes)
            return
        outcome, title = outcomes[0], self._session.title_of
        folds = [
            f"Fold {number}: accuracy {fold.accuracy:.1%}, AUC {fold.auc:.3f}"
            for number, fold in enumerate(outcome.fold_results, 1)
        ]
        lines = [outcome.explanation, " · ".join(folds)]
        for words, used in (("Also retrained, and in use", True), ("Old model kept", False)):
            if names := [title(one.target) for one in outcomes[1:] if one.activated == used]:
                more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
                lines.append(f"{words}: {', '.join(names[:MOST_NAMED])}{more}.")
        heading = f"Training finished: {outcome.model_name}, for {title(outcome.target)}"
        self._conclude(heading, "\n".join(filter(None, lines)))
        self.compare.show()
        if any(one.activated for one in outcomes):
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
