"""The main window: the first screen, or one open project."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from birdcore.progress import Progress
from birdcore.project.errors import DamagedProject
from birdcore.project.project import RECOVERED
from birdcore.project.storage.layout import is_project
from birdcore.wording import counted
from birdcore.workflows.scan.opening import open_folder
from birdgui.preferences import Preferences
from birdgui.session.jobs import Job, Jobs
from birdgui.session.session import Session
from birdgui.session.watcher import Opened, load
from birdgui.shell import garbage, menus
from birdgui.shell.recent import recent_projects, remember
from birdgui.shell.status import StatusBar
from birdgui.shell.welcome import Welcome
from birdgui.shell.workspace import Workspace
from birdgui.widgets import messages, theme

FIRST_SIZE = (1340, 820)


class MainWindow(QMainWindow):
    failed = Signal(str, object)  # a title and an error; may be emitted from any thread

    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences(self)
        self.workspace: Workspace | None = None
        self.menus: list[QMenu] = []
        self.jobs = Jobs(self)
        self._opening: Job | None = None
        self._restoring = False
        theme.apply(self.preferences.theme)
        self.status = StatusBar()
        self.welcome = Welcome()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.welcome)
        self.setCentralWidget(self._stack)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.geometry):
            room = self.screen().availableSize()
            self.resize(min(FIRST_SIZE[0], room.width()), min(FIRST_SIZE[1], room.height() - 40))
        self.failed.connect(self._show_failure)
        self.jobs.failed.connect(self.failed)
        self.jobs.started.connect(self.status.follow)
        self.preferences.changed.connect(self._apply_preference)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.welcome.folder_wanted.connect(self.choose_folder)
        self.welcome.new.clicked.connect(self.new_project)
        self.welcome.everything.clicked.connect(self.list_projects)
        self.welcome.demo_wanted.connect(self.open_demo)
        self.welcome.project_chosen.connect(lambda folder: self.open_folders([folder]))
        self._show_current()

    @property
    def session(self) -> Session:
        assert self.workspace
        return self.workspace.session

    def choose_folder(self) -> None:
        title = "Open a folder of recordings, or a project"
        if chosen := QFileDialog.getExistingDirectory(self, title):
            self.open_folders([Path(chosen)])

    def new_project(self) -> None:
        from birdgui.dialogs.projects import NewProjectDialog

        dialog = NewProjectDialog(self)
        dialog.created.connect(lambda folder: self.open_folders([folder]))
        dialog.open()

    def list_projects(self) -> None:
        from birdgui.shell.project_list import ProjectList

        dialog = ProjectList(self.preferences, self)
        dialog.chosen.connect(lambda folder: self.open_folders([folder]))
        dialog.finished.connect(self._show_names)
        dialog.open()

    def open_folders(self, folders: Sequence[Path]) -> None:
        """Open the first, as a project or as audio, and add the others' recordings to it."""
        self._open(lambda _: folders[0], folders[1:])

    def open_demo(self) -> None:
        def create(progress: Progress) -> Path:
            from birdcore.workflows.demo import create_demo

            return create_demo(progress)

        self._open(create, [])

    def close_project(self) -> bool:
        """False if the user would rather let training finish."""
        if not self.workspace:
            return True
        if self.workspace.retraining.job and not messages.confirm(
            self, "Training is running", "Stop training? Your labels are saved.", "Stop training"
        ):
            return False
        workspace, self.workspace = self.workspace, None
        workspace.session.close()
        self._stack.removeWidget(workspace)
        workspace.destroyed.connect(self._free_memory_soon)
        workspace.deleteLater()
        self.status.reset()
        self._show_current()
        return True

    def _free_memory_soon(self) -> None:
        self.jobs.post(garbage.collect_everything)

    def _open(self, find: Callable[[Progress], Path], more: Sequence[Path]) -> None:
        language = self.preferences.species_language
        known = [Path(one.folder) for one in recent_projects(self.preferences)]

        def work(progress: Progress) -> Opened:
            project = open_folder(find(progress), known)
            try:
                return load(project, language)
            except BaseException:
                project.close()
                raise

        if not self._opening:
            self._opening = self.jobs.run("Opening", work, partial(self._show_project, more))
            self._opening.ended.connect(self._opening_ended)

    def _opening_ended(self) -> None:
        self._opening = None

    def _show_project(self, more: Sequence[Path], opened: Opened) -> None:
        if not self.close_project():
            opened.index.project.database.close()
            return
        session = Session(opened, self.preferences)
        session.jobs.failed.connect(self.failed)
        self.workspace = Workspace(session, self.status)
        self.workspace.open_button.clicked.connect(self.choose_folder)
        self._stack.addWidget(self.workspace)
        remember(self.preferences, session.project)
        self._show_current()
        if recovered := session.project.recovered:
            session.say(RECOVERED % counted(recovered, "change"))
        session.scoring.scan()
        if more:
            session.scoring.scan(more)

    def _show_names(self) -> None:
        self.welcome.show_recent(recent_projects(self.preferences))
        name = f"{self.session.project.name} – " if self.workspace else ""
        self.setWindowTitle(f"{name}BirdGUI".replace("[*]", "[*][*]"))
        self._fill_menu_bar()
        if self.workspace:
            self.workspace.show_page(self.workspace.page)

    def _show_current(self) -> None:
        self._stack.setCurrentWidget(self.workspace or self.welcome)
        self._show_names()
        if not self.workspace:
            self.welcome.choose.setFocus()

    def _fill_menu_bar(self) -> None:
        self.menuBar().clear()
        for menu in set(self.menus) - set(self.workspace.page_menus if self.workspace else ()):
            menu.deleteLater()
        projects = menus.ProjectCommands(
            self.new_project,
            self.list_projects,
            self.choose_folder,
            self.open_folders,
            self.open_demo,
            self.close_project,
        )
        self.menus = menus.make_menus(self, projects, self.preferences, self.status, self.workspace)
        for menu in self.menus:
            self.menuBar().addMenu(menu)

    def _show_failure(self, title: str, error: BaseException) -> None:
        if not isinstance(error, DamagedProject):
            messages.show_failure(self, title, error)
        elif not self._restoring:
            # Later, as whatever met the damage may still be using the project.
            self._restoring = True
            self.jobs.post(partial(self._offer_restoring, error.folder))

    def _offer_restoring(self, folder: Path) -> None:
        from birdgui.dialogs import backups

        try:
            in_use = self.workspace and self.session.project.folder == folder
            if (not in_use or self.close_project()) and backups.run(folder, self):
                self.open_folders([folder])
        finally:
            self._restoring = False

    def _apply_preference(self, name: str) -> None:
        if name == "theme":
            self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(self.preferences.theme)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        # Later, so that the file manager is not kept waiting by a question.
        self.jobs.post(partial(self._take_dropped, paths))

    def _take_dropped(self, paths: list[Path]) -> None:
        if self.workspace and not is_project(paths[0]):
            self.workspace.take_dropped(paths)
        else:
            self.open_folders(list(dict.fromkeys(p if p.is_dir() else p.parent for p in paths)))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.geometry = self.saveGeometry()
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self.jobs.close()
            self.preferences.file.sync()
