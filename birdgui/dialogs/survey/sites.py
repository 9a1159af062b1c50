"""The site editor: name, coordinates, time zone and a correction for the recorder's clock."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isnan
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QPushButton,
    QWidget,
)

from birdcore.errors import BirdcoreError
from birdcore.formats.deployments import parse_degrees
from birdcore.project.sites import Site, SiteOverview
from birdcore.project.zones import as_datetime, zone_at, zone_name
from birdcore.wording import counted
from birdcore.workflows.removal import remove_site
from birdcore.workflows.sites.deployments import import_deployments
from birdcore.workflows.sites.grouping import Grouping
from birdcore.workflows.sites.placing import other_groupings, regroup
from birdcore.workflows.sites.summary import extent
from birdgui.dialogs.survey.groupings import GroupingButtons
from birdgui.dialogs.survey.recordings import RecordingsDialog
from birdgui.dialogs.working import WorkingDialog
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, confirm, plain_label, tell
from birdgui.widgets.wording import time_origin

UNITS = {"hours": 3600, "minutes": 60, "seconds": 1}
MOST_PROBLEMS_SHOWN = 8
LARGEST_CORRECTION = 876_000  # a century in hours


class SitesDialog(WorkingDialog):
    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(session, parent, "Sites", "Save")
        self.resize(900, 560)
        self._overviews: list[SiteOverview] = []
        self._edited: list[Site] = []
        self._row = -1  # the site in the form

        self.list = QListWidget()
        self.list.setMaximumWidth(290)
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(4)
        self.list.setAccessibleName("Sites")
        self.name = QLineEdit()
        self.latitude = QLineEdit(
            placeholderText="""Such as 52.146 or 52°8'46"N; south is negative"""
        )
        self.longitude = QLineEdit(
            placeholderText="""Such as -1.761 or 1°45'40"W; west is negative"""
        )
        self.zone = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.zone.setAccessibleName("Time zone")
        self.zone.setPlaceholderText("Unknown")
        self.zone_for_all = QPushButton("Use for &all sites", autoDefault=False)
        self.correction = QDoubleSpinBox(minimum=-LARGEST_CORRECTION, maximum=LARGEST_CORRECTION)
        self.correction.setAccessibleName("Time to add to the recorder's clock")
        self.unit = QComboBox()
        self.unit.setAccessibleName("Unit of the clock correction")
        self.unit.addItems(list(UNITS))
        self.facts = plain_label(role="muted", wrap=True)
        self.preview = plain_label(wrap=True)
        self.groupings = GroupingButtons(self._regroup)
        self.table_button = button("&Import a table…", self._import)
        self.recordings = button("&Move, split or set the clock…", self._open_recordings)
        self.remove = button("&Remove the site", self._remove)
        self._form = self._lay_out()
        self.list.currentRowChanged.connect(self._switch)
        self.zone_for_all.clicked.connect(self._share_zone)
        for field in (self.name, self.latitude, self.longitude):
            field.textChanged.connect(self._take_edits)
        self.zone.currentTextChanged.connect(self._take_edits)
        self.correction.valueChanged.connect(self._take_edits)
        self.unit.currentIndexChanged.connect(self._take_edits)
        self.zone.addItems(_zone_names())
        if (completer := self.zone.completer()) and (line := self.zone.lineEdit()):
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            line.setPlaceholderText("From the coordinates. Or type a city, or UTC+01:00")
        self._load()

    def _load(self) -> None:
        project = self.session.project
        self.work(lambda _: (project.sites.overviews(), other_groupings(project)), self._loaded)

    def _lay_out(self) -> QWidget:
        panel = QWidget(enabled=False)
        form = QFormLayout(panel, horizontalSpacing=14, verticalSpacing=10)
        form.setContentsMargins(10, 0, 0, 0)
        form.addRow("&Name", self.name)
        form.addRow("", plain_label("Give two sites the same name to make them one.", "muted"))
        form.addRow("&Latitude", self.latitude)
        form.addRow("L&ongitude", self.longitude)
        form.addRow("Time zone", _beside(self.zone, self.zone_for_all))
        form.addRow("Add to the clock", _beside(self.correction, self.unit))
        form.addRow(self.preview)
        form.addRow(self.facts)
        form.addRow(row(self.recordings, self.remove, None))
        across = QHBoxLayout()
        across.addWidget(self.list)
        across.addWidget(panel, 1)
        self.body.addLayout(row(plain_label("Sites", "heading"), None, self.table_button))
        self.body.addWidget(self.groupings)
        self.body.addLayout(across)
        return panel

    def _loaded(self, loaded: tuple[list[SiteOverview], dict[Grouping, list[str]]]) -> None:
        self._overviews, others = loaded
        self._edited, place = [overview.site for overview in self._overviews], max(self._row, 0)
        self._row = -1
        self.groupings.offer(others)
        self.list.clear()
        self.list.addItems([_entry(one.site, one) for one in self._overviews])
        self.list.setCurrentRow(min(place, self.list.count() - 1))
        self._form.setEnabled(bool(self._edited))
        if not self._edited:
            self.facts.setText("Add a folder of recordings, and its sites appear here.")

    def _switch(self, place: int) -> None:
        if place < 0:
            return
        site = self._edited[place]
        self._row = -1  # filling the form is not an edit
        self.name.setText(site.name)
        for field, degrees in ((self.latitude, site.latitude), (self.longitude, site.longitude)):
            field.setText("" if degrees is None else repr(degrees))
        self.zone.setEditText(site.zone or "")
        unit = _unit_for(site.clock_correction)
        self.unit.setCurrentText(unit)
        self.correction.setValue(site.clock_correction / UNITS[unit])
        self.facts.setText(_facts(self._overviews[place]))
        self.preview.setText(_preview(self._overviews[place], site))
        self._row = place

    def _take_edits(self) -> None:
        """While the form has a mistake, it can be neither saved nor left for another site."""
        if self._row < 0:
            return
        try:
            site = self._site_in_form()
        except BirdcoreError as mistake:
            self.preview.setText(str(mistake))
            valid = False
        else:
            self._edited[self._row] = site
            self.list.item(self._row).setText(_entry(site, self._overviews[self._row]))
            self.preview.setText(_preview(self._overviews[self._row], site))
            valid = True
        for widget in (self.confirm, self.list, self.zone_for_all, self.recordings, self.remove):
            widget.setEnabled(valid)

    def _site_in_form(self) -> Site:
        zone = self.zone.currentText().strip()
        zone = zone and zone_name(zone)
        if not self.name.text().strip():
            raise BirdcoreError("A site needs a name.")
        latitude = parse_degrees(self.latitude.text(), "latitude")
        longitude = parse_degrees(self.longitude.text(), "longitude")
        if (latitude is None) != (longitude is None):
            raise BirdcoreError("Give both latitude and longitude, or neither.")
        correction = self.correction.value() * UNITS[self.unit.currentText()]
        name, site_id = self.name.text().strip(), self._edited[self._row].id
        return Site(site_id, name, latitude, longitude, zone or None, correction)

    def _share_zone(self) -> None:
        zone = self._edited[self._row].zone
        self._edited = [replace(site, zone=zone) for site in self._edited]
        preview = _preview(self._overviews[self._row], self._edited[self._row])
        self.preview.setText(f"{preview}\nEvery site will have this time zone once you save.")

    def accept(self) -> None:
        if save := self._saving():
            self.finish_with(lambda _: save(), lambda _: self.session.reload())

    def _saving(self) -> Callable[[], None] | None:
        """What stores the edits; None if the user thinks better of a merge."""
        was = {overview.site.id: overview.site for overview in self._overviews}
        # A site that keeps its name comes first, so that a merged site has its settings.
        sites = sorted(self._edited, key=lambda site: site.name != was[site.id].name)
        shared = [name for name, n in Counter(site.name for site in sites).items() if n > 1]
        question = (
            f"More than one site is called {', '.join(f'“{name}”' for name in shared)}. Make them "
            "one? It keeps the coordinates and zone of the site that had the name first."
        )
        if shared and not confirm(self, "Merge sites", question, "Merge"):
            return None
        changed = [site for site in sites if site != was[site.id] or site.name in shared]
        return partial(self.session.project.sites.save, changed)

    def _save_then(self, work: Callable[[], str | None], then: Callable[[], object]) -> None:
        if save := self._saving():
            self.change(lambda: save() or work(), then)

    def _regroup(self, by: Grouping) -> None:
        self._save_then(partial(regroup, self.session.project, by), self._load)

    def _remove(self) -> None:
        name = self._edited[self._row].name
        self._save_then(partial(remove_site, self.session.project, name), self._load)

    def _open_recordings(self) -> None:
        name = self._edited[self._row].name

        def show() -> None:
            dialog = RecordingsDialog(self.session, self, self.session.project.sites.find(name))
            dialog.finished.connect(self._load)
            dialog.open()

        self._save_then(lambda: None, show)

    def _import(self) -> None:
        title = "A table with the columns site, latitude and longitude"
        if not (path := QFileDialog.getOpenFileName(self, title, str(Path.home()))[0]):
            return
        problems: list[str] = []

        def work() -> str:
            done = import_deployments(self.session.project, path)
            problems.extend(done.problems)
            return done.text

        def show() -> None:
            self._load()
            if problems:
                listed = "\n".join(problems[:MOST_PROBLEMS_SHOWN])
                tell(self, "Sites", f"Rows that were not used: {len(problems):,}.\n\n{listed}")

        self._save_then(work, show)


def _entry(site: Site, overview: SiteOverview) -> str:
    return f"{site.name}\n{extent(overview)}"


def _beside(wide: QWidget, narrow: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(8)
    row.addWidget(wide, 1)
    row.addWidget(narrow)
    return row


def _zone_names() -> list[str]:
    """Without the `Etc/GMT+5` names, whose sign is the opposite of what people expect."""
    places = (name for name in available_timezones() if "/" in name and name[:4] != "Etc/")
    return ["UTC", *sorted(places)]


def _unit_for(seconds: float) -> str:
    if abs(seconds) > LARGEST_CORRECTION * 60:
        return "hours"
    if abs(seconds) > LARGEST_CORRECTION and seconds % 3600:
        return "minutes"
    return next((unit for unit, size in UNITS.items() if seconds % size == 0), "seconds")


def _preview(overview: SiteOverview, site: Site) -> str:
    if overview.first_clock is None:
        return "No recording here has a start time, so the zone and the correction change nothing."
    utc, local = overview.first_start(site)
    if isnan(local):
        return "With this correction the recordings have no possible date."
    start = f"The first recording starts on {as_datetime(local):%d %b %Y at %H:%M:%S}"
    if site.position and not site.zone:
        return _preview(overview, replace(site, zone=zone_at(*site.position) or "UTC"))
    if site.zone:
        return f"{start} local time, which is {as_datetime(utc):%H:%M:%S} UTC."
    return f"{start} by the recorder's clock. Choose a time zone to get local time."


def _facts(overview: SiteOverview) -> str:
    lines = [
        f"{counted(count, 'recording')} with time {time_origin(source)}."
        for source, count in overview.time_sources.items()
    ]
    if overview.without_zone:
        lines.append(
            f"Times without a zone ({overview.without_zone:,}) are read in this site's zone. If "
            "the recorder ignored summer time, type its fixed offset, such as UTC+01:00."
        )
    return "\n".join([*lines, f"Folder: {overview.folder}"] if overview.folder else lines)
