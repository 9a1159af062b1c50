"""Remove: take a folder, a site, a target or a stretch of time out, and bring it back."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from birdcore.formats.deployments import parse_moment
from birdcore.project.removals import Removal
from birdcore.project.sites import SiteOverview
from birdcore.project.targets import BIRD
from birdcore.project.zones import as_datetime
from birdcore.workflows import removal
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.tables import RowsModel, row_table

COLUMNS = {"Step": 520, "When": 0}
Loaded = tuple[list[Removal], list[SiteOverview], list[Path]]


class RemovedDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Remove or bring back", "Close")
        self.resize(780, 580)
        self.cancel.hide()
        self.folder, self.site, self.target, self.stretch_site = (
            named(QComboBox(), name) for name in ("Folder", "Site", "Target", "Site of the stretch")
        )
        self.folder.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.start, self.end = (
            named(QLineEdit(placeholderText="2024-05-01 14:00"), name) for name in ("From", "Until")
        )
        self.buttons = {
            "folder": button("Remove", self._remove_folder),
            "site": button("Remove", self._remove_site),
            "target": button("Remove", self._remove_target),
            "time": button("Remove", self._remove_time),
        }
        stretch = (self.stretch_site, self.start, plain_label("to"), self.end)
        form = QFormLayout(horizontalSpacing=14)
        for title, fields, (kind, its_button) in zip(
            ("A folder", "A site", "A target", "A stretch of time"),
            ([self.folder], [self.site], [self.target], stretch),
            self.buttons.items(),
            strict=True,
        ):
            form.addRow(title, line := row(*fields, named(its_button, f"Remove the {kind}")))
            line.setStretch(0, 1)
        self.model: RowsModel[Removal] = RowsModel(self, COLUMNS, _cells)
        self.table = row_table("What has been removed", self.model, COLUMNS.values())
        self.back = button("&Bring back", self._bring_back)
        promise = "It leaves every chart, estimate and export. Its labels and files are kept."
        self.body.addWidget(plain_label("Remove", "heading"))
        self.body.addWidget(plain_label(promise, "muted"))
        self.body.addLayout(form)
        self.body.addSpacing(8)
        self.body.addLayout(row(plain_label("Removed", "heading"), None, self.back))
        self.body.addWidget(self.table, 1)
        self._load()

    def _load(self) -> None:
        project = self.session.project

        def load(_: object) -> Loaded:
            folders = {
                one.root / Path(*Path(one.relative_path).parts[:-1][:depth])
                for one in {r.path.parent: r for r in project.recordings.all()}.values()
                for depth in range(3)
            }
            return removal.still_removed(project), project.sites.overviews(), sorted(folders)

        self.work(load, self._loaded)

    def _loaded(self, loaded: Loaded) -> None:
        steps, overviews, folders = loaded
        session, sites = self.session, [one.site.name for one in overviews]
        targets = [name for name in session.project.targets.names() if name != BIRD]
        for kind, picker, entries in (
            ("folder", self.folder, {str(one): str(one) for one in folders}),
            ("site", self.site, {name: name for name in sites}),
            ("target", self.target, {name: session.title_of(name) for name in targets}),
            ("time", self.stretch_site, {name: name for name in sites} | {"": "All sites"}),
        ):
            picker.clear()
            for key, text in entries.items():
                picker.addItem(text, key)
            self.buttons[kind].setEnabled(bool(entries))
        if overviews and overviews[0].dates and not self.start.text():
            first = as_datetime(overviews[0].first_start(overviews[0].site)[1])
            self.start.setText(f"{first:%Y-%m-%d %H:%M}")
        self.model.show(steps)
        self.table.selectRow(0)
        self.back.setEnabled(bool(steps))

    def _remove_folder(self) -> None:
        paths = [self.folder.currentData()]
        self.change(partial(removal.remove_paths, self.session.project, paths), self._load)

    def _remove_site(self) -> None:
        name = self.site.currentData()
        self.change(partial(removal.remove_site, self.session.project, name), self._load)

    def _remove_target(self) -> None:
        if (name := self.target.currentData()) == self.session.target:
            self.session.set_target(BIRD)
        self.change(partial(removal.remove_target, self.session.project, name), self._load)

    def _remove_time(self) -> None:
        project, site = self.session.project, self.stretch_site.currentData() or None
        start, end = self.start.text(), self.end.text()
        self.change(
            lambda: removal.remove_time(project, parse_moment(start), parse_moment(end), site),
            self._load,
        )

    def _bring_back(self) -> None:
        for step in self.model.selected_in(self.table):
            self.change(partial(removal.bring_back, self.session.project, step), self._load)


def _cells(step: Removal) -> tuple[str, str]:
    return step.description, f"{datetime.fromtimestamp(step.time):%d %b %Y, %H:%M}"
