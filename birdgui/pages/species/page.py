"""The Species page: what was heard where, and the way to confirm it."""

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
    QTableView,
    QVBoxLayout,
)

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.review.filters import ClipFilter
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdcore.species.names import Sound
from birdcore.workflows.species.listing import Evidence, Question, SpeciesAtSite
from birdcore.workflows.species.table import caveats, save_species, unplaced_sites
from birdgui.pages.species.table import COLUMNS, SpeciesTable, lines_of
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.live_page import LivePage, fill_card, row
from birdgui.widgets.messages import named, plain_label
from birdgui.widgets.notice import Notice
from birdgui.widgets.tables import row_table
from birdgui.widgets.theme import styled

MILLISECONDS_BETWEEN_REDRAWS = 2000  # while naming goes on
INVITATION = (
    "BirdNET knows about 6,400 birds. BirdGUI runs it over your recordings in the background, "
    "and then shows you the few clips that confirm each species at each site."
)


class Found(NamedTuple):
    evidence: Evidence
    table: list[SpeciesAtSite]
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
        self.notice = Notice()
        self._banner = styled(QFrame(), "banner")
        self._stack = QStackedWidget()
        self._lay_out()
        self.setFocusProxy(self.table)
        self.site.activated.connect(self._show_list)
        self.search.textChanged.connect(self._show_list)
        self.others.toggled.connect(self._show_list)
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
        ):
            changed.connect(self.outdate)

    def refresh(self) -> None:
        self._worker.request(partial(_find, self._session.index), self._show)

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
        hint = plain_label("Double-click a species to review its clips.", "muted")
        self._list = fill_card(
            QFrame(),
            row(self.heading, None, self.others, self.site, self.search),
            self._banner,
            self.table,
            row(hint, None, self.save, self.confirm),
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
        self._stack.setCurrentWidget(self._list if found.table or found.can_name else self.notice)
        self._show_list()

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
        current = self.table.currentIndex()
        selected = self.model.lines[current.row()].name if current.isValid() else None
        self.model.show(lines := lines_of(self._shown, self._title))
        self.table.selectRow(
            next((n for n, one in enumerate(self.model.lines) if one.name == selected), -1)
        )
        confirmed = sum(line.confirmed_sites > 0 for line in lines)
        self.heading.setText(
            f"{len(lines):,} species, {confirmed:,} confirmed" if lines else "No species yet"
        )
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
        self._asker.request(partial(self._found.evidence.questions, self._shown), self._ask)

    def _ask(self, questions: list[Question]) -> None:
        if questions:
            self._session.confirming.start(questions)
        else:
            self._session.say("The recordings of these species are missing. Relink them first.")

    def _review(self, cell: QModelIndex) -> None:
        session, site_id = self._session, self.site.currentData()
        session.set_target(self.model.lines[cell.row()].name)
        limits = ClipFilter(
            site_ids=site_id and [site_id], labels=[Label.NONE, Label.PRESENT, Label.UNSURE]
        )
        listing = (
            Listing(Order.LIKELY, limits)
            if session.index.model_id.any()
            else Listing(filter=ClipFilter(labels=[Label.PRESENT]))
        )
        session.cursor.show(listing, then=partial(session.show_page, Page.REVIEW))

    def _save(self) -> None:
        session, start = self._session, str(Path.home() / "species.csv")
        if name := QFileDialog.getSaveFileName(self, "Save the list", start, "CSV (*.csv)")[0]:
            language = session.preferences.species_language
            save = partial(save_species, session.project, self._shown, Path(name), language)
            session.jobs.run(
                "Saving the list", lambda _: save(), lambda _: session.say(f"Saved {name}")
            )


def _find(index: ClipIndex) -> Found:
    evidence, can_name = Evidence(index), index.project.sounds.model() is not None
    needs_coordinates = can_name and bool(unplaced_sites(index))
    return Found(evidence, evidence.table(), caveats(index), needs_coordinates, can_name)
