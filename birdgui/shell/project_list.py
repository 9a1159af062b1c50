"""Every project, to open, rename or forget."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QInputDialog, QVBoxLayout, QWidget

from birdcore.errors import BirdcoreError
from birdcore.project.project import Project
from birdcore.workflows.projects import rename
from birdgui.preferences import Preferences
from birdgui.shell.recent import RecentProject, all_projects, relist
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, plain_label, show_failure
from birdgui.widgets.tables import RowsModel, row_table

COLUMNS = {"Project": 200, "Recordings in": 300, "Kept in": 0}


class ProjectList(QDialog):
    chosen = Signal(Path)

    def __init__(self, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Projects")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 440)
        self._preferences = preferences
        self.model: RowsModel[RecentProject] = RowsModel(
            self, COLUMNS, lambda one: (one.name, one.place, one.folder), lambda one: one.folder
        )
        self.table = row_table("Projects", self.model, COLUMNS.values())
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.activated.connect(self._open)
        self.rename = button("&Rename…", self._rename)
        self.forget = button("&Forget", self._forget)
        self.open_button = button("&Open", self._open, "primary")
        note = plain_label("Forgetting takes it off this list, and deletes nothing.", "muted")
        rows = QVBoxLayout(self)
        rows.setContentsMargins(18, 16, 18, 14)
        rows.addWidget(plain_label("Projects", "heading"))
        rows.addWidget(self.table, 1)
        close = button("Close", self.reject)
        rows.addLayout(row(self.rename, self.forget, note, None, close, self.open_button))
        self._load()

    def _load(self) -> None:
        self.model.show(all_projects(self._preferences))
        self.table.selectRow(0)
        for one in (self.rename, self.forget, self.open_button):
            one.setEnabled(bool(self.model.rows))

    def _open(self) -> None:
        for one in self.model.selected_in(self.table):
            self.accept()
            self.chosen.emit(Path(one.folder))

    def _rename(self) -> None:
        for one in self.model.selected_in(self.table):
            name, accepted = QInputDialog.getText(self, "Rename", "Its new name:", text=one.name)
            if accepted:
                try:
                    with Project.open(one.folder) as project, project.database.impatient(1):
                        rename(project, name)
                        relist(self._preferences, one, project.name)
                except BirdcoreError as error:
                    show_failure(self, "Rename", error)
        self._load()

    def _forget(self) -> None:
        for one in self.model.selected_in(self.table):
            relist(self._preferences, one, None)
        self._load()
