"""Renaming or merging the names of boxes and tags, across the project."""

from PySide6.QtWidgets import QTableView, QWidget

from birdcore.workflows.boxes import naming
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, plain_label
from birdgui.widgets.tables import RowsModel, row_table
from birdgui.widgets.tag_field import TagField

COLUMNS = {"Name": 380, "Boxes and tags": 0}


class NamesDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Rename or merge names", "Close")
        self.resize(620, 520)
        self.cancel.hide()
        self.model: RowsModel[tuple[str, int]] = RowsModel(
            self, COLUMNS, lambda one: (one[0], f"{one[1]:,}")
        )
        self.table = row_table("Names", self.model, COLUMNS.values())
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.name = TagField(session, "New name", "A new name, or one in use", with_species=True)
        self.rename = button("&Rename", self._rename)
        self.confirm.setDefault(False)
        self.confirm.setAutoDefault(False)
        self.name.finished.connect(self._rename)
        how = (
            "Select one name or several. The labels that their boxes gave follow, "
            "and Ctrl+Z undoes it all."
        )
        self.body.addWidget(plain_label("Rename or merge names", "heading"))
        self.body.addWidget(plain_label(how, "muted", wrap=True))
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self.name, self.rename))
        self._load()

    def _load(self) -> None:
        project = self.session.project
        self.work(
            lambda _: sorted(
                naming.names_in_use(project).items(), key=lambda one: one[0].casefold()
            ),
            self.model.show,
        )

    def _rename(self) -> None:
        session, new = self.session, self.name.text()
        if old := [name for name, _ in self.model.selected_in(self.table)]:
            project, who = session.project, session.annotator
            self.change(
                lambda: f"Renamed: {naming.rename(project, old, new, annotator=who):,}.", self._load
            )
