"""The status bar: running jobs on the left, passing remarks beside them, problems on the right."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QStatusBar,
    QWidget,
)

from birdcore.progress import Update
from birdgui.session.jobs import Job
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.theme import set_icon, styled
from birdgui.widgets.wording import time_left

REMARK_MS = 8000
BAR_STEPS = 1000


class JobProgress(QWidget):
    """A job's stage, how far it is, the time left and Cancel. It goes when the job ends."""

    def __init__(self, job: Job, *, counts: bool = True) -> None:
        super().__init__()
        self._job = job
        self._counts = counts
        self.text = plain_label(f"{job.title}…")
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setFixedWidth(120)
        self._bar.setAccessibleName(f"Progress of {job.title}")
        self.cancel = styled(QPushButton("Cancel"), "link")
        self.cancel.setAccessibleName(f"Cancel {job.title}")
        self.cancel.clicked.connect(self._cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 8, 0)
        # The button comes before the changing text, so that it stays put under the mouse.
        for widget in (self._bar, self.cancel, self.text):
            row.addWidget(widget)
        job.updated.connect(self._show)
        job.ended.connect(self.hide)
        job.ended.connect(self.deleteLater)

    def _show(self, update: Update) -> None:
        if self._job.cancelled:
            return
        words = update.stage
        if self._counts and update.total:
            words += f" {update.done:,} of {update.total:,}"
        elif self._counts and update.done:
            words += f": {update.done:,}"
        parts = (words, update.detail, time_left(update.seconds_left))
        self.text.setText(" · ".join(filter(None, parts)))
        self._bar.setMaximum(BAR_STEPS if update.total else 0)
        self._bar.setValue(BAR_STEPS * update.done // max(1, update.total))

    def _cancel(self) -> None:
        self._job.cancel()
        self.text.setText("Stopping…")
        self.cancel.setEnabled(False)


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.remark = plain_label(role="muted")
        self.remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.resume = styled(QPushButton("Resume scoring"), "link")
        self.problems = set_icon(styled(QPushButton(), "link"), "warning", "unsure")
        self._forget = QTimer(self, singleShot=True, interval=REMARK_MS)
        self._forget.timeout.connect(self._show_hint)
        content = QWidget()
        content.setMinimumHeight(26)
        self._row = QHBoxLayout(content)
        self._row.setContentsMargins(8, 0, 4, 0)
        self._row.addWidget(self.resume)
        self._row.addWidget(self.remark, 1)
        self._row.addWidget(self.problems)
        # As a permanent widget it is not blanked whenever a menu is open.
        self.addPermanentWidget(content, 1)
        self.setSizeGripEnabled(False)
        self.reset()

    def reset(self) -> None:
        for row in self.findChildren(JobProgress):
            row.deleteLater()
        self.set_hint("")
        self.resume.hide()
        self.problems.hide()

    def follow(self, job: Job) -> None:
        if not job.quiet:
            progress = JobProgress(job)
            self._row.insertWidget(self._row.indexOf(self.resume), progress)
            progress.show()

    def say(self, text: str) -> None:
        self.remark.setText(" ".join(text.split()))
        self.remark.setToolTip(tooltip(text))
        self._forget.start()

    def set_hint(self, text: str) -> None:
        """What shows while there is nothing to say."""
        self._hint = text
        if not self._forget.isActive():
            self._show_hint()

    def _show_hint(self) -> None:
        self.remark.setText(self._hint)
        self.remark.setToolTip("")

    def show_problems(self, count: int) -> None:
        self.problems.setText(
            "1 file has a problem" if count == 1 else f"{count:,} files have problems"
        )
        self.problems.setVisible(count > 0)
