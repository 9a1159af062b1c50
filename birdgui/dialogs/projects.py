"""Naming a project and choosing its place: a new one, or a copy of the open one."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from birdcore.errors import BirdcoreError
from birdcore.workflows.projects import folder_for, new_project, save_copy
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.theme import styled


class NameAndPlace(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        self.name = QLineEdit(name, placeholderText="Such as Fen survey 2024")
        self.place = named(QLineEdit(str(Path(documents))), "Place")
        self.setMinimumWidth(520)
        form = QFormLayout(self, horizontalSpacing=14)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Name", self.name)
        form.addRow("Place", row(self.place, button("&Choose…", self._choose)))

    def chosen(self) -> tuple[str, Path]:
        if not (place := Path(self.place.text().strip()).expanduser()).is_absolute():
            raise BirdcoreError("Choose the folder in which to keep it.")
        return self.name.text(), place

    def _choose(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Keep it in", self.place.text()):
            self.place.setText(str(Path(chosen)))


class NewProjectDialog(QDialog):
    created = Signal(Path)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("New project")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fields, self.failure = NameAndPlace(""), plain_label(role="warning", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.confirm = buttons.addButton("Create", QDialogButtonBox.ButtonRole.AcceptRole)
        styled(self.confirm, "primary").setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        advice = (
            "It holds labels and results; the audio stays where it is. Keep it on a local disk."
        )
        rows = QVBoxLayout(self)
        rows.setContentsMargins(18, 16, 18, 14)
        rows.setSpacing(10)
        for part in (plain_label("New project", "heading"), plain_label(advice, "muted")):
            rows.addWidget(part)
        for widget in (self.fields, self.failure, buttons):
            rows.addWidget(widget)
        self.failure.hide()

    def accept(self) -> None:
        try:
            folder = new_project(*self.fields.chosen())
        except BirdcoreError as error:
            self.failure.setText(str(error))
            self.failure.show()
            return
        super().accept()
        self.created.emit(folder)


class SaveCopyDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Save a copy", "Save")
        self.fields = NameAndPlace(f"{session.project.name} copy")
        advice = (
            "With every label, score and model, for a colleague or an archive. The audio is not "
            "copied: whoever has it can relink it."
        )
        self.body.addWidget(plain_label("Save a copy", "heading"))
        self.body.addWidget(plain_label(advice, "muted", wrap=True))
        self.body.addWidget(self.fields)

    def accept(self) -> None:
        session = self.session
        try:
            folder = folder_for(*self.fields.chosen())
        except BirdcoreError as error:
            self._fail(error)
            return
        self.finish_with(
            lambda _: save_copy(session.project, folder),
            lambda _: session.say(f"Saved a copy as {folder}"),
        )
