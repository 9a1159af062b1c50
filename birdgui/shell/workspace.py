"""An open project: the bar of pages and main buttons, and the page that is showing."""

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from birdcore.audio.discovery import SUFFIXES
from birdcore.wording import counted
from birdgui.dialogs.training import TrainingOptions
from birdgui.pages.review.page import ReviewPage
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.shell.retraining import RetrainPanel
from birdgui.shell.status import StatusBar
from birdgui.widgets import messages
from birdgui.widgets.pickers import TargetPicker
from birdgui.widgets.theme import set_icon, styled

if TYPE_CHECKING:
    from birdcore.workflows.scan.folders import ScanSummary
    from birdgui.pages.grid.page import GridPage
    from birdgui.pages.models.page import ModelsPage
    from birdgui.pages.recordings.page import RecordingsPage
    from birdgui.pages.results.page import ResultsPage
    from birdgui.pages.species.page import SpeciesPage
    from birdgui.shell.found import FoundPanel

RESCAN_AFTER_SECONDS = 300
HINTS = {
    Page.REVIEW: (
        "Space plays · B, N or U labels and moves on · drag to draw a box · ? lists all keys"
    ),
    Page.RECORDINGS: (
        "The wheel zooms · a click plays · drag to draw a box, or with Shift to "
        "hear a region · ? lists all keys"
    ),
}


class Workspace(QWidget):
    def __init__(self, session: Session, status: StatusBar) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self._status = status
        self._scanned_at = time.monotonic()
        self.review = ReviewPage(session)
        self.grid_menu = QMenu("&Grid", self)
        titles = ("&Recording", "&Sound", "Spe&ctrogram", "Bo&xes")
        self.recording_menus = [QMenu(title, self) for title in titles]
        self.retraining = RetrainPanel(session)
        self.targets = TargetPicker(session)
        self.tabs = messages.named(QTabBar(), "Pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.open_button = _bar_button("Open", "folder")
        self.import_button = _bar_button("Import", "import")
        self.export_button = _bar_button("Export", "export")
        self.retrain_button = styled(QPushButton(), "primary")
        self.retrain_button.setToolTip("Teach the model with your labels (Ctrl+R)")
        self.retrain_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.page = Page.REVIEW
        self._below = QVBoxLayout()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.review)
        self._lay_out()
        self._connect()
        self._show_retrain_state()
        self._show_background_state()

    def _lay_out(self) -> None:
        for name in Page:
            self.tabs.addTab(name.capitalize())
        bar = styled(QFrame(), "bar")
        row = QHBoxLayout(bar)
        row.setContentsMargins(8, 2, 8, 0)
        for button in (self.open_button, self.import_button, self.export_button):
            row.addWidget(button)
        row.addSpacing(36)
        row.addWidget(self.tabs)
        row.addStretch()
        row.addWidget(messages.plain_label("Target", "muted"))
        row.addWidget(self.targets)
        row.addWidget(self.retrain_button)
        below = self._below
        below.setContentsMargins(8, 0, 8, 6)
        below.addWidget(self.retraining)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(bar)
        layout.addWidget(self._stack, 1)
        layout.addLayout(below)

    def _connect(self) -> None:
        session, status = self.session, self._status
        self.tabs.currentChanged.connect(lambda place: self.show_page(list(Page)[place]))
        self.import_button.clicked.connect(lambda: self.import_labels())
        self.export_button.clicked.connect(self.export)
        self.retrain_button.clicked.connect(lambda: self.retraining.start())
        self.retraining.state_changed.connect(self._show_retrain_state)
        self.review.species.naming_wanted.connect(self.name_species)
        self.targets.finished.connect(lambda: self.show_page(self.page))
        self.review.relink_wanted.connect(self.relink)
        self.review.problems_wanted.connect(self.show_problems)
        self.review.folder_wanted.connect(self.add_recordings)
        session.page_wanted.connect(self.show_page)
        session.summary_changed.connect(self._show_retrain_state)
        session.summary_changed.connect(self._show_background_state)
        session.scoring.state_changed.connect(self._show_background_state)
        session.scoring.scanned.connect(self._show_found)
        session.said.connect(status.say)
        session.jobs.started.connect(status.follow)
        session.player.failed.connect(status.say)
        status.resume.clicked.connect(session.scoring.resume)
        status.problems.clicked.connect(self.show_problems)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._look_again_on_return)

    # Pages and dialogs are imported when first wanted, which keeps the launch short.

    @cached_property
    def grid(self) -> "GridPage":
        from birdgui.pages.grid.page import GridPage

        page = GridPage(self.session)
        self.grid_menu.addActions(page.menu_actions)
        return page

    @cached_property
    def recordings(self) -> "RecordingsPage":
        from birdgui.pages.recordings.page import RecordingsPage

        page = RecordingsPage(self.session)
        for own, its in zip(self.recording_menus, page.menus, strict=True):
            own.addActions(its.actions())
        return page

    @cached_property
    def species(self) -> "SpeciesPage":
        from birdgui.pages.species.page import SpeciesPage

        page = SpeciesPage(self.session)
        page.naming_wanted.connect(self.name_species)
        page.sites_wanted.connect(self.edit_sites)
        return page

    @cached_property
    def models(self) -> "ModelsPage":
        from birdgui.pages.models.page import ModelsPage

        return ModelsPage(self.session)

    @cached_property
    def results(self) -> "ResultsPage":
        from birdgui.pages.results.page import ResultsPage

        return ResultsPage(self.session)

    @cached_property
    def found(self) -> "FoundPanel":
        from birdgui.shell.found import FoundPanel

        panel = FoundPanel(self.session)
        panel.sites_wanted.connect(self.edit_sites)
        panel.times_wanted.connect(self.give_times)
        self._below.addWidget(panel)
        return panel

    def _show_found(self, summary: "ScanSummary") -> None:
        if summary.added or summary.read_again:
            self.found.look(only_to_offer=not summary.added)

    def _widget_of(self, page: Page) -> QWidget:
        match page:
            case Page.REVIEW:
                return self.review
            case Page.GRID:
                return self.grid
            case Page.RECORDINGS:
                return self.recordings
            case Page.SPECIES:
                return self.species
            case Page.MODELS:
                return self.models
            case Page.RESULTS:
                return self.results

    def show_page(self, page: Page) -> None:
        widget = self._widget_of(page)
        if widget is not self._stack.currentWidget():
            self.session.player.stop()
        if self._stack.indexOf(widget) < 0:
            self._stack.addWidget(widget)
        self._stack.setCurrentWidget(widget)
        self.page = page
        self.tabs.setCurrentIndex(list(Page).index(page))
        # A hidden menu's keys are off, so the two pages can use the same ones.
        for menu in self.review.commands.menus:
            menu.menuAction().setVisible(page == Page.REVIEW)
        self.grid_menu.menuAction().setVisible(page == Page.GRID)
        for menu in self.recording_menus:
            menu.menuAction().setVisible(page == Page.RECORDINGS)
        self._status.set_hint(HINTS.get(page, ""))
        widget.setFocus()

    def import_labels(self, paths: Sequence[Path] = ()) -> None:
        from birdgui.dialogs.importing import ImportDialog

        self._open(dialog := ImportDialog(self.session, self))
        if paths:
            dialog.choose(paths)

    def name_species(self) -> None:
        from birdgui.dialogs.naming import NamingDialog

        self._open(NamingDialog(self.session, self))

    def relink(self) -> None:
        from birdgui.dialogs.relink import RelinkDialog

        self._open(RelinkDialog(self.session, self))

    def edit_sites(self) -> None:
        from birdgui.dialogs.survey.sites import SitesDialog

        self._open(SitesDialog(self.session, self))

    def edit_names(self) -> None:
        from birdgui.dialogs.names import NamesDialog

        self._open(NamesDialog(self.session, self))

    def give_times(self) -> None:
        from birdgui.dialogs.survey.times import TimesDialog

        self._open(TimesDialog(self.session, self))

    def remove(self) -> None:
        from birdgui.dialogs.survey.removed import RemovedDialog

        self._open(RemovedDialog(self.session, self))

    def save_copy(self) -> None:
        from birdgui.dialogs.projects import SaveCopyDialog

        self._open(SaveCopyDialog(self.session, self))

    def show_problems(self) -> None:
        from birdgui.dialogs.problems import ProblemsDialog

        self._open(ProblemsDialog(self.session, self))

    def second_opinion(self) -> None:
        from birdgui.dialogs.second_opinion import SecondOpinionDialog

        self._open(SecondOpinionDialog(self.session, self))

    def export(self) -> None:
        from birdgui.dialogs.exporting import ExportDialog

        selection = self.review.selection if self.page == Page.REVIEW else None
        if self.page == Page.GRID:
            selection = self.grid.selection
        self._open(ExportDialog(self.session, self, selection))

    def train_with_options(self) -> None:
        dialog = TrainingOptions(self)
        dialog.accepted.connect(lambda: self.retraining.start(**dialog.options()))
        dialog.open()

    @property
    def page_menus(self) -> list[QMenu]:
        return [*self.review.commands.menus, self.grid_menu, *self.recording_menus]

    def add_recordings(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Add a folder of recordings"):
            self.session.scoring.scan([Path(chosen)])

    def take_dropped(self, paths: list[Path]) -> None:
        """Folders and audio are recordings to add; other files are labels to import."""
        audio = [path for path in paths if path.is_dir() or path.suffix.lower() in SUFFIXES]
        folders = list(dict.fromkeys(path if path.is_dir() else path.parent for path in audio))
        if not folders:
            self.import_labels(paths)
            return
        where = folders[0] if len(folders) == 1 else counted(len(folders), "folder")
        question = f"Add all the recordings in {where} to the project {self.session.project.name}?"
        if messages.confirm(self, "Add recordings", question, "Add"):
            self.session.scoring.scan(folders)

    def _open(self, dialog: QDialog) -> None:
        self.session.player.stop()
        dialog.open()
        self.session.reload()

    def _show_retrain_state(self) -> None:
        new = self.session.summary.new_labels
        text = f" Retrain · {counted(new, 'new label')}" if new else " Retrain"
        self.retrain_button.setText(" Training…" if self.retraining.job else text)
        self.retrain_button.setEnabled(not self.retraining.job)
        set_icon(self.retrain_button, "retrain", "muted" if self.retraining.job else "on_accent")

    def _show_background_state(self) -> None:
        scoring = self.session.scoring
        self._status.resume.setVisible(scoring.paused and not scoring.job)
        self._status.show_problems(self.session.summary.problems)

    def _look_again_on_return(self, state: Qt.ApplicationState) -> None:
        """The user may have been away copying another card."""
        scoring, now = self.session.scoring, time.monotonic()
        due = now - self._scanned_at > RESCAN_AFTER_SECONDS and not (scoring.job or scoring.paused)
        if due and state == Qt.ApplicationState.ApplicationActive:
            self._scanned_at = now
            scoring.scan()


def _bar_button(text: str, icon: str) -> QPushButton:
    button = QPushButton(f" {text}")
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return set_icon(styled(button, "flat"), icon, "muted")
