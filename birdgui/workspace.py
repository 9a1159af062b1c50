"""An open project: the bar of pages and main buttons, and the page that is showing."""

import time
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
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
from birdgui import messages
from birdgui.dialogs.training import TrainingOptions
from birdgui.retraining import RetrainPanel
from birdgui.review.page import ReviewPage
from birdgui.session import Session
from birdgui.status import StatusBar
from birdgui.targets import TargetPicker
from birdgui.theme import set_icon, styled

PAGES = ("review", "grid", "models", "results")
RESCAN_AFTER_SECONDS = 300
REVIEW_HINT = "Space plays · B, N or U labels and moves on · drag to draw a box · ? lists all keys"


class Workspace(QWidget):
    def __init__(self, session: Session, status: StatusBar) -> None:
        super().__init__()
        self.session = session
        session.setParent(self)
        self._status = status
        self._scanned_at = time.monotonic()
        self.review = ReviewPage(session)
        self.grid_menu = QMenu("&Grid", self)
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
        self._pages: dict[str, Any] = {"review": self.review}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.review)
        self._lay_out()
        self._connect()
        self._show_retrain_state()
        self._show_background_state()

    def _lay_out(self) -> None:
        for name in PAGES:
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
        below = QVBoxLayout()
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
        self.tabs.currentChanged.connect(lambda place: self.show_page(PAGES[place]))
        self.import_button.clicked.connect(lambda: self.run_dialog("importing"))
        self.export_button.clicked.connect(self.export)
        self.retrain_button.clicked.connect(lambda: self.retraining.start())
        self.retraining.state_changed.connect(self._show_retrain_state)
        self.review.dialog_wanted.connect(self.run_dialog)
        self.review.folder_wanted.connect(self.add_recordings)
        session.page_wanted.connect(self.show_page)
        session.summary_changed.connect(self._show_retrain_state)
        session.summary_changed.connect(self._show_background_state)
        session.scoring.state_changed.connect(self._show_background_state)
        session.said.connect(status.say)
        session.jobs.started.connect(status.follow)
        session.player.failed.connect(status.say)
        status.resume.clicked.connect(session.scoring.resume)
        status.problems.clicked.connect(self._show_problems)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._look_again_on_return)

    def page(self, name: str) -> Any:
        """Pages are imported and built when first wanted, which keeps the launch short."""
        if name not in self._pages:
            kind = getattr(import_module(f"birdgui.{name}.page"), f"{name.capitalize()}Page")
            self._pages[name] = kind(self.session)
            self._stack.addWidget(self._pages[name])
            if name == "grid":
                self.grid_menu.addActions(self._pages[name].menu_actions)
        return self._pages[name]

    def show_page(self, name: str) -> None:
        page = self.page(name)
        if page is not self._stack.currentWidget():
            self.session.player.stop()
        self._stack.setCurrentWidget(page)
        self.tabs.setCurrentIndex(PAGES.index(name))
        # A hidden menu's keys are off, so the two pages can use the same ones.
        for menu in self.review.commands.menus:
            menu.menuAction().setVisible(name == "review")
        self.grid_menu.menuAction().setVisible(name == "grid")
        self._status.set_hint(REVIEW_HINT if name == "review" else "")
        page.setFocus()

    def run_dialog(self, name: str, *arguments: Any) -> None:
        self.session.player.stop()
        import_module(f"birdgui.dialogs.{name}").run(self.session, self, *arguments)
        self.session.reload()

    def export(self) -> None:
        page = self._stack.currentWidget()
        self.run_dialog("exporting", getattr(page, "selection", None))

    def train_with_options(self) -> None:
        dialog = TrainingOptions(self)
        dialog.accepted.connect(lambda: self.retraining.start(**dialog.options()))
        dialog.open()

    def add_recordings(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Add a folder of recordings"):
            self.session.scoring.scan([Path(chosen)])

    def take_dropped(self, paths: list[Path]) -> None:
        """Folders and audio are recordings to add; other files are labels to import."""
        audio = [path for path in paths if path.is_dir() or path.suffix.lower() in SUFFIXES]
        folders = list(dict.fromkeys(path if path.is_dir() else path.parent for path in audio))
        if not folders:
            self.run_dialog("importing", paths)
            return
        where = folders[0] if len(folders) == 1 else counted(len(folders), "folder")
        question = f"Add all the recordings in {where} to the project {self.session.project.name}?"
        if messages.confirm(self, "Add recordings", question, "Add"):
            self.session.scoring.scan(folders)

    def _show_problems(self) -> None:
        self.run_dialog("problems")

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
