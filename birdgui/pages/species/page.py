"""The Species page: what was heard where, and the way to confirm it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QTableView,
    QVBoxLayout,
)

from birdcore.project.clips import ClipIndex
from birdcore.results.charts.community import accumulation, daily_cycles, richness
from birdcore.results.community.sightings import Community
from birdcore.review.filters import ClipFilter, within
from birdcore.species.names import Sound
from birdcore.workflows.species.community import community_of
from birdcore.workflows.species.listing import Question, SpeciesAtSite, SpeciesList
from birdcore.workflows.species.table import caveats, save_species, unplaced_sites
from birdgui.pages.species.charts import ChartPanel, ComparePanel
from birdgui.pages.species.matrix import MatrixView, review_species
from birdgui.pages.species.table import COLUMNS, SpeciesTable, lines_of
from birdgui.pages.species.validation import ValidationPanel
from birdgui.session.session import Session
from birdgui.widgets import saving
from birdgui.widgets.live_page import LivePage, fill_card, row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.notice import Notice
from birdgui.widgets.scope import session_scope
from birdgui.widgets.tables import row_table
from birdgui.widgets.theme import styled

MILLISECONDS_BETWEEN_REDRAWS = 2000  # while naming goes on
INVITATION = (
    "BirdNET knows about 6,400 birds. BirdGUI runs it over your recordings in the background, "
    "and then shows you the few clips that confirm each species at each site."
)


Panel = MatrixView | ChartPanel | ValidationPanel
VIEWS: dict[str, Callable[[Session], Panel] | None] = {
    "List": None,
    "By site": MatrixView,
    "Richness": lambda session: ChartPanel(session, "Richness", richness),
    "Accumulation": lambda session: ChartPanel(session, "Accumulation", accumulation),
    "Daily cycles": lambda session: ChartPanel(session, "Daily cycles", daily_cycles),
    "Compare": ComparePanel,
    "Validate": ValidationPanel,
}


class Found(NamedTuple):
    listed: SpeciesList
    table: list[SpeciesAtSite]
    community: Community
    caveats: list[str]
    needs_coordinates: bool
    can_name: bool


class SpeciesPage(LivePage):
    naming_wanted = Signal()
    sites_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._worker = session.jobs.latest_worker("Listing the species")
        self._asker = session.jobs.latest_worker("Confirm the list")
        self._found: Found | None = None
        self._shown: list[SpeciesAtSite] = []
        self.heading, self.caveats = plain_label(role="heading"), plain_label(wrap=True)
        self.site = named(QComboBox(), "Site")
        self.site.setFixedWidth(190)
        self.search = named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search the list"
        )
        self.search.setFixedWidth(190)
        self.others = QCheckBox("Also unexpected birds and other sounds")
        self.coordinates = QPushButton("Give coordinates…")
        self.name_them = QPushButton("Name the species")
        self.save = QPushButton("Save the list…")
        self.confirm = styled(QPushButton("Confirm the list"), "primary")
        self.model = SpeciesTable(self)
        self.table = self._table()
        self.scope = session_scope(session)
        self.sensitive = QCheckBox("Sensitive")
        self.sensitive.setToolTip(
            "Keeps this species' sites out of the report, Darwin Core and eBird"
        )
        self.save_figure = button("Save this figure…", self._save_figure)
        self.save_report = button("Save report…", lambda: saving.save_report(session, self))
        self.tabs = named(QTabBar(expanding=False), "Views")
        for title in VIEWS:
            self.tabs.addTab(title)
        self._views, self._panels = QStackedWidget(), dict[str, Panel]()
        self.notice = Notice()
        self._banner = styled(QFrame(), "banner")
        self._stack = QStackedWidget()
        self._lay_out()
        self.setFocusProxy(self.table)
        self.site.activated.connect(self._show_list)
        self.search.textChanged.connect(self._show_list)
        self.others.toggled.connect(self.outdate)
        self.tabs.currentChanged.connect(self._show_view)
        self.sensitive.clicked.connect(self._set_sensitive)
        self.table.selectionModel().currentRowChanged.connect(self._show_sensitive)
        self.coordinates.clicked.connect(self.sites_wanted)
        self.name_them.clicked.connect(self.naming_wanted)
        self.save.clicked.connect(self._save)
        self.confirm.clicked.connect(self._confirm)
        self.table.activated.connect(self._review)
        self._pause = QTimer(self, singleShot=True, interval=MILLISECONDS_BETWEEN_REDRAWS)
        self._pause.timeout.connect(self.outdate)
        session.species_changed.connect(self._outdate_soon)
        for changed in (
            session.labels_changed,
            session.annotations_changed,
            session.clips_changed,
            session.models_changed,
            session.scoring.ended,
            session.scope_changed,
        ):
            changed.connect(self.outdate)

    def refresh(self) -> None:
        session, everything = self._session, self.others.isChecked()
        choices = session.scope, everything, session.preferences.species_language
        self._worker.request(partial(_find, session.index, *choices), self._show)

    @property
    def panel(self) -> Panel | None:
        """The view that is showing, made when first wanted; None for the list."""
        title, session = self.tabs.tabText(self.tabs.currentIndex()), self._session
        if title not in self._panels and (make := VIEWS[title]):
            self._panels[title] = make(session)
            self._views.addWidget(self._panels[title])
        return self._panels.get(title)

    def _show_view(self) -> None:
        panel, found = self.panel, self._found
        self._views.setCurrentWidget(panel or self.table)
        for widget in (self.site, self.search, self.sensitive, self.save, self._hint):
            widget.setVisible(panel is None)
        self.scope.setVisible(not isinstance(panel, ComparePanel))
        self.save_figure.setVisible(isinstance(panel, ChartPanel | MatrixView))
        if found and isinstance(panel, ValidationPanel):
            panel.show_evidence(found.listed.evidence, found.community)
        elif found and isinstance(panel, ChartPanel | MatrixView):
            panel.show_community(found.community)

    def _save_figure(self) -> None:
        if isinstance(panel := self.panel, ChartPanel | MatrixView):
            saving.save_figure(self._session, self, panel.chart)

    def _current(self) -> str | None:
        current = self.table.currentIndex()
        return self.model.lines[current.row()].name if current.isValid() else None

    def _show_sensitive(self) -> None:
        self.sensitive.setEnabled(self._current() is not None)
        self.sensitive.setChecked(self._current() in self.model.sensitive)

    def _set_sensitive(self, sensitive: bool) -> None:
        store = partial(
            self._session.project.targets.set_sensitive, self._current() or "", sensitive
        )
        self._session.jobs.run("Sensitive species", lambda _: store(), lambda _: self.outdate())

    def _table(self) -> QTableView:
        table = styled(row_table("Species", self.model, COLUMNS.values()), "flat")
        table.horizontalHeader().setSortIndicator(2, Qt.SortOrder.DescendingOrder)
        table.setSortingEnabled(True)
        return table

    def _lay_out(self) -> None:
        banner = QHBoxLayout(self._banner)
        banner.setContentsMargins(12, 6, 6, 6)
        banner.addWidget(self.caveats, 1)
        banner.addWidget(self.coordinates)
        banner.addWidget(self.name_them)
        self._views.addWidget(self.table)
        self._hint = plain_label("Double-click a species to review its clips.", "muted")
        self._list = fill_card(
            QFrame(),
            row(self.heading, None, self.others, self.scope),
            self._banner,
            row(self.tabs, None, self.site, self.search),
            self._views,
            row(
                self.sensitive,
                self._hint,
                self.save_figure,
                None,
                self.save,
                self.save_report,
                self.confirm,
            ),
        )
        self.notice.say("", "Working it out…")
        self._stack.addWidget(self.notice)
        self._stack.addWidget(self._list)
        QVBoxLayout(self).addWidget(self._stack)

    def _outdate_soon(self) -> None:
        if not self.isVisible() or not self._shown:
            self.outdate()
        elif not self._pause.isActive():
            self._pause.start()

    def _show(self, found: Found) -> None:
        self._found, chosen = found, self.site.currentData()
        self.site.clear()
        self.site.addItem("All sites", None)
        for site in self._session.summary.sites.values():
            self.site.addItem(site.name, site.id)
        self.site.setCurrentIndex(max(self.site.findData(chosen), 0))
        self.caveats.setText("\n".join(found.caveats))
        self.coordinates.setVisible(found.needs_coordinates)
        self.name_them.setVisible(not found.can_name)
        self._banner.setVisible(bool(found.caveats))
        self.notice.say(
            "Which species are in your recordings?",
            INVITATION,
            "Name the species",
            self.naming_wanted.emit,
        )
        has_list = found.table or found.can_name or self._session.scope != ClipFilter()
        self._stack.setCurrentWidget(self._list if has_list else self.notice)
        self.model.sensitive = self._session.project.targets.sensitive()
        self._show_list()
        self._show_view()

    def _show_list(self) -> None:
        if self._found is None:
            return
        site_id, words = self.site.currentData(), self.search.text().strip().casefold()
        here = [one for one in self._found.table if site_id in (None, one.site.id)]
        if words:
            here = [
                one
                for one in here
                if words in f"{self._title(one.sound)} {one.sound.name}".casefold()
            ]
        self._shown = [one for one in here if one.usual or self.others.isChecked()]
        selected = self._current()
        self.model.show(lines := lines_of(self._shown, self._title))
        self.table.selectRow(
            next((n for n, one in enumerate(self.model.lines) if one.name == selected), -1)
        )
        self._show_sensitive()
        confirmed = sum(line.confirmed_sites > 0 for line in lines)
        faint = sum(not line.detections for line in lines)
        counts = f"{len(lines) - faint:,} species, {confirmed:,} confirmed"
        counts += f", and {faint:,} below the threshold" * bool(faint)
        self.heading.setText(counts if lines else "No species yet")
        others = {one.sound for one in here if not one.usual}
        self.others.setText(f"Also unexpected birds and other sounds ({len(others):,})")
        waiting = sum(not one.confirmed for one in self._shown)
        self.confirm.setText(
            f"Confirm the list ({waiting:,} to check)" if waiting else "Nothing to confirm"
        )
        self.confirm.setEnabled(waiting > 0)
        self.save.setEnabled(bool(lines))

    def _title(self, sound: Sound) -> str:
        return self._session.summary.names.get(sound.name, sound.common)

    def _confirm(self) -> None:
        assert self._found
        self._asker.request(partial(self._found.listed.questions, self._shown), self._ask)

    def _ask(self, questions: list[Question]) -> None:
        if questions:
            self._session.confirming.start(questions)
        else:
            self._session.say("The recordings of these species are missing. Relink them first.")

    def _review(self, cell: QModelIndex) -> None:
        review_species(self._session, self.model.lines[cell.row()].name, self.site.currentData())

    def _save(self) -> None:
        session, start = self._session, str(Path.home() / "species.csv")
        if name := QFileDialog.getSaveFileName(self, "Save the list", start, "CSV (*.csv)")[0]:
            language = session.preferences.species_language
            save = partial(save_species, session.project, self._shown, Path(name), language)
            session.jobs.run(
                "Saving the list", lambda _: save(), lambda _: session.say(f"Saved {name}")
            )


def _find(index: ClipIndex, scope: ClipFilter, everything: bool, language: str) -> Found:
    index = within(index, scope)
    listed, can_name = SpeciesList(index), index.project.sounds.model() is not None
    community = community_of(listed, everything=everything, language=language)
    needs_coordinates = can_name and bool(unplaced_sites(index))
    return Found(listed, listed.table, community, caveats(index), needs_coordinates, can_name)
