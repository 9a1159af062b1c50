"""One site's recordings: move some to another site, remove some, or set their clock."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QTableView, QWidget

from birdcore.formats.deployments import parse_moment
from birdcore.project.recording import Recording
from birdcore.project.sites import Site
from birdcore.wording import counted
from birdcore.workflows.removal import remove_recordings
from birdcore.workflows.sites.clocks import set_start
from birdcore.workflows.sites.placing import move_recordings
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.tables import RowsModel, row_table

COLUMNS = {"File": 380, "Start, by the recorder": 170, "Recorder": 0}


class RecordingsDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None, site: Site) -> None:
        super().__init__(session, parent, f"Recordings of {site.name}", "Close")
        self.resize(860, 560)
        self.cancel.hide()
        self._site, self._all = site, list[Recording]()
        self.search = named(
            QLineEdit(placeholderText="Search names, dates and recorders"), "Search"
        )
        self.search.setMinimumWidth(280)
        self.model = RowsModel(self, COLUMNS, _cells, lambda one: str(one.path))
        self.table = row_table("Recordings", self.model, COLUMNS.values())
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.chosen = plain_label(role="muted")
        self.destination = named(QComboBox(editable=True), "Site to move them to")
        self.destination.setMinimumWidth(240)
        self.start = named(QLineEdit(placeholderText="2024-05-01 05:00"), "Start of the first")
        self.move_button = button("&Move", self._move)
        self.remove = button("&Remove them", self._remove)
        self.set_clock = button("&Set the clock", self._set_clock)
        self._clock_row = QWidget()
        began = plain_label("The clock was never set. The first of them began at")
        self._clock_row.setLayout(clock := row(began, self.start, self.set_clock, None))
        clock.setContentsMargins(0, 0, 0, 0)
        self.body.addLayout(row(plain_label(site.name, "heading"), None, self.search))
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.chosen)
        to = plain_label("To another site, or a new one")
        self.body.addLayout(row(to, self.destination, self.move_button, None, self.remove))
        self.body.addWidget(self._clock_row)
        self.search.textChanged.connect(self._filter)
        self.table.selectionModel().selectionChanged.connect(self._show_choice)
        self._load()

    def _load(self) -> None:
        project, site = self.session.project, self._site

        def load(_: object) -> tuple[list[Recording], list[str]]:
            its = [one for one in project.recordings.all() if one.site_id == site.id]
            its.sort(key=lambda one: _cells(one)[1::-1])
            return its, [one.site.name for one in project.sites.overviews() if one.site != site]

        self.work(load, self._loaded)

    def _loaded(self, loaded: tuple[list[Recording], list[str]]) -> None:
        self._all, names = loaded
        self.destination.clear()
        self.destination.addItems(names)
        self.destination.setEditText("")
        self._filter()

    def _filter(self) -> None:
        words = self.search.text().casefold()
        self.model.show([one for one in self._all if words in " ".join(_cells(one)).casefold()])
        if words:
            self.table.selectAll()
        self._show_choice()

    def _show_choice(self) -> None:
        chosen = self.model.selected_in(self.table)
        hint = "Select recordings, with Shift for a run of them, or search."
        self.chosen.setText(f"{counted(len(chosen), 'recording')} selected" if chosen else hint)
        for one in (self.move_button, self.remove):
            one.setEnabled(bool(chosen))
        self._clock_row.setVisible(any(one.unset_clock is not None for one in self._all))

    def _with_chosen(self, work: Callable[[list[Recording]], str]) -> None:
        chosen = self.model.selected_in(self.table) or list(self.model.rows)
        self.change(partial(work, chosen), self._load)

    def _move(self) -> None:
        project, name = self.session.project, self.destination.currentText()
        self._with_chosen(lambda its: f"Moved to {move_recordings(project, its, name).name}.")

    def _remove(self) -> None:
        self._with_chosen(partial(remove_recordings, self.session.project))

    def _set_clock(self) -> None:
        project, text = self.session.project, self.start.text()
        self._with_chosen(
            lambda its: (
                f"Gave {counted(set_start(project, its, parse_moment(text)), 'recording')} a time."
            )
        )


def _cells(one: Recording) -> tuple[str, str, str]:
    start = f"{one.start_time:%Y-%m-%d %H:%M:%S}" if one.start_time else "no time"
    return one.relative_path, start, one.recorder or ""
