"""The offer to restore a project whose database is damaged."""

from pathlib import Path

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget

from birdcore.project.storage import backups, recovery
from birdgui.failures import explain
from birdgui.session.jobs import Jobs
from birdgui.widgets.messages import plain_label
from birdgui.widgets.theme import styled


def run(folder: Path, parent: QWidget | None) -> bool:
    """Whether the project was restored. It must not be open."""
    dialog = RestoreDialog(folder, parent)
    dialog.exec()
    dialog.deleteLater()
    return dialog.restored


class RestoreDialog(QDialog):
    def __init__(self, folder: Path, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Restore a backup")
        self.setMinimumWidth(520)
        self.restored = False
        self._folder = folder
        self._jobs = Jobs(self)
        self.heading = plain_label(f"The project “{folder.name}” is damaged", "heading", wrap=True)
        self.message = plain_label(_offer(folder), wrap=True)
        self.failure = plain_label(role="warning", wrap=True)
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setAccessibleName("Restoring")
        self._buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton("Restore", QDialogButtonBox.ButtonRole.AcceptRole)
        styled(self.confirm, "primary").setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(18, 16, 18, 14)
        layout.setSpacing(12)
        for widget in (self.heading, self.message, self.failure, self._bar, buttons):
            layout.addWidget(widget)
        self.failure.hide()
        self._bar.hide()

    def accept(self) -> None:
        if self.restored:
            super().accept()
            return
        self.failure.hide()
        self._show_busy(True)
        self._jobs.run(
            "Restore", lambda _: recovery.restore(self._folder), self._show_outcome, self._fail
        )

    def reject(self) -> None:
        if self._jobs.idle:  # a restore is short, and is not left half done
            super().reject()

    def _show_outcome(self, outcome: recovery.Restored) -> None:
        self.restored = True
        self._show_busy(False)
        how = "restored" if outcome.complete else "partly restored"
        self.heading.setText(f"The project “{self._folder.name}” has been {how}")
        self.message.setText(outcome.text)
        self.confirm.setText("Open the project")
        self._buttons.button(QDialogButtonBox.StandardButton.Cancel).hide()
        self.confirm.setFocus()

    def _fail(self, error: BaseException) -> None:
        self._show_busy(False)
        self.failure.setText(explain(error))
        self.failure.show()

    def _show_busy(self, busy: bool) -> None:
        self._bar.setVisible(busy)
        self._buttons.setEnabled(not busy)


def _offer(folder: Path) -> str:
    found = backups.list_backups(folder)
    source = f"the backup of {found[0].made:%Y-%m-%d %H:%M} and " if found else ""
    return (
        f"BirdGUI can rebuild it from {source}its journal of changes, which has your labels, boxes "
        "and notes up to the last one you made. The damaged file is kept, and your recordings are "
        "not touched.\n\nIf the project is open anywhere else, close it there first."
    )
