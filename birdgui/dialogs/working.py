"""A dialog that stays open, and can be cancelled, while its work runs on another thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from birdcore.progress import Progress, Update
from birdgui.failures import explain
from birdgui.session.jobs import Job, OnDone
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label
from birdgui.widgets.theme import styled
from birdgui.widgets.wording import time_left

Work = Callable[[Progress], Any]


class WorkingDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget | None, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session = session
        self._job: Job | None = None
        self._content = QWidget()
        self.body = QVBoxLayout(self._content)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(10)
        self.failure = plain_label(role="warning", wrap=True)
        self._stage = plain_label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(160)
        self._bar.setAccessibleName("Progress")
        buttons = QDialogButtonBox()
        self.cancel = buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.cancel.setAutoDefault(False)
        self.confirm = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        styled(self.confirm, "primary").setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        bottom = QHBoxLayout()
        for widget in (self._bar, self._stage, buttons):
            bottom.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.addWidget(self._content, 1)
        layout.addWidget(self.failure)
        layout.addLayout(bottom)
        self.failure.hide()
        self._show_busy(False)

    def work(self, work: Work, on_done: OnDone) -> None:
        """Start `work` in place of any that is running. A failure is shown in the dialog."""
        self._drop_job()
        self.failure.hide()

        def deliver(callback: OnDone, outcome: object) -> None:
            if self._job is job:
                callback(outcome)

        title = self.windowTitle()
        outcomes = partial(deliver, on_done), partial(deliver, self._fail)
        self._job = job = self.session.jobs.run(title, work, *outcomes, quiet=True)
        job.updated.connect(self._show_progress)
        job.ended.connect(self._job_ended)
        self._show_busy(True)

    def change(self, work: Callable[[], str | None], then: Callable[[], object]) -> None:
        """Change the project and stay open. What `work` returns is said in the status bar."""

        def changed(outcome: str | None) -> None:
            if outcome:
                self.session.say(outcome)
            self.session.rescore()
            self.session.jobs.post(then)  # once this job has ended

        self.work(lambda _: work(), changed)
        self._content.setEnabled(False)

    def finish_with(self, work: Work, on_done: OnDone) -> None:
        """Run what the dialog is for, and close if it succeeds."""

        def succeed(outcome: object) -> None:
            self._job = None
            self.done(QDialog.DialogCode.Accepted)
            on_done(outcome)

        self.work(work, succeed)
        self._content.setEnabled(False)
        self.confirm.setEnabled(False)

    def reject(self) -> None:
        if self._job and not self._content.isEnabled():
            self._job.cancel()  # it may be too late, so stay until the work says how it ended
            return
        self._drop_job()
        super().reject()

    def _drop_job(self) -> None:
        if self._job:
            self._job.cancel()
            self._job.ended.disconnect(self._job_ended)
            self._job = None

    def _job_ended(self) -> None:
        self._job = None
        self._show_busy(False)
        if not self._content.isEnabled():
            self._content.setEnabled(True)
            self.confirm.setEnabled(True)

    def _fail(self, error: Any) -> None:
        self.failure.setText(explain(error))
        self.failure.show()

    def _show_busy(self, busy: bool) -> None:
        self._bar.setRange(0, 0)
        self._bar.setVisible(busy)
        self._stage.clear()

    def _show_progress(self, update: Update) -> None:
        if self._job:
            self._bar.setRange(0, update.total)
            self._bar.setValue(update.done)
            self._stage.setText(f"{update.stage}  {time_left(update.seconds_left)}")
