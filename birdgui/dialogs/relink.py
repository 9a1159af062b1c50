"""Relink: point at the folder to which audio has moved."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from birdcore.workflows.scan.relink import RelinkSummary, relink
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label


class RelinkDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Relink moved audio", "Choose a folder…")
        self.setMinimumWidth(520)
        how = (
            "Choose the folder or drive where the recordings are now. They are recognised by "
            "their sound, even if they have been renamed, and keep their labels and scores."
        )
        self.outcome = plain_label(role="banner", wrap=True)
        self.body.addWidget(plain_label("Find recordings that have moved", "heading"))
        self.body.addWidget(plain_label(how, wrap=True))
        self.body.addWidget(self.outcome)
        self.body.addStretch()
        self.outcome.hide()

    def accept(self) -> None:
        title = "Where are the recordings now?"
        if folder := QFileDialog.getExistingDirectory(self, title, str(Path.home())):
            project = self.session.project
            self.outcome.hide()
            self.work(lambda progress: relink(project, [folder], progress=progress), self._report)

    def _report(self, summary: RelinkSummary) -> None:
        self.session.reload()
        self.session.rescore()
        self.session.say(summary.text)
        if not summary.still_missing:
            self.done(self.DialogCode.Accepted)
            return
        self.outcome.setText(f"{summary.text} Choose another folder to look for them there.")
        self.outcome.show()
        self.resize(self.width(), self.heightForWidth(self.width()))
