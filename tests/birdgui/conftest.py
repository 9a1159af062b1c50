import gc
import shutil
import sys
import threading
import time

import pytest
from matplotlib.font_manager import findfont
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtGui import QFont, QFontDatabase

from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdgui.failures import is_expected
from birdgui.preferences import Preferences
from birdgui.session.session import Session
from birdgui.session.watcher import load
from birdgui.widgets import theme
from tests.support.keys import press
from tests.support.speaker import RecordingSpeaker
from tests.support.survey import write_small_survey


def delete_what_is_due():
    QCoreApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session", autouse=True)
def usual_font(qapp):
    """Off screen, Qt has no default font on Windows, and layouts are measured in this one."""
    if sys.platform == "win32":
        QFontDatabase.addApplicationFont(findfont("DejaVu Sans"))
        qapp.setFont(QFont("DejaVu Sans", 9))


@pytest.fixture(autouse=True)
def nothing_left_behind(qapp):
    """As in the app, garbage is collected on the GUI thread only."""
    threads, widgets = set(threading.enumerate()), set(qapp.topLevelWidgets())
    gc.disable()
    yield
    delete_what_is_due()
    gc.collect(0)
    delete_what_is_due()
    gc.enable()
    for thread in threading.enumerate():
        if thread.name == "Closing":
            thread.join()
    assert not set(threading.enumerate()) - threads, "a thread was left running"
    left = [widget for widget in qapp.topLevelWidgets() if widget not in widgets]
    assert not [widget for widget in left if not widget.parent()], "a widget was left alive"


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """A folder of audio, shared by all tests: copy it before changing it."""
    return write_small_survey(tmp_path_factory.mktemp("audio") / "Survey")


@pytest.fixture(scope="session")
def scored_project(survey, tmp_path_factory):
    with Project.create(tmp_path_factory.mktemp("template") / "Survey") as project:
        add_folders(project, [survey])
    return project.folder


@pytest.fixture
def project_folder(scored_project, tmp_path):
    """The survey, scored and unlabelled."""
    return shutil.copytree(scored_project, tmp_path / "Survey")


@pytest.fixture
def settle(qapp):
    """Wait until a session has no work in the background."""

    def wait(session, timeout=60_000):
        deadline = time.monotonic() + timeout / 1000
        QCoreApplication.processEvents()
        while not session.jobs.idle:
            assert time.monotonic() < deadline, "background work did not end"
            time.sleep(0.002)
            QCoreApplication.processEvents()

    return wait


@pytest.fixture
def open_session(qapp):
    """Open a session on a project or its folder. An error that nobody handles fails the test."""
    sessions, failures = [], []

    def open_on(project):
        theme.apply("light")
        project = project if isinstance(project, Project) else Project.open(project)
        session = Session(load(project), Preferences())
        session.player.speaker = RecordingSpeaker()
        session.jobs.failed.connect(lambda title, error: failures.append(error))
        session.failures = failures  # a test that expects one pops it
        sessions.append(session)
        return session

    yield open_on
    for session in sessions:
        session.close()
        session.deleteLater()
    if failures:
        raise failures[0]


@pytest.fixture
def session(open_session, project_folder):
    return open_session(project_folder)


@pytest.fixture
def open_window(qtbot, settle):
    """Open the real window, on a project or a folder of audio, and wait until it is scored."""
    from birdgui.shell.window import MainWindow

    windows, faults = [], []

    def open_on(folder=None):
        window = MainWindow()
        windows.append(window)
        window.failed.connect(lambda _, error: is_expected(error) or faults.append(error))
        window.faults = faults  # a test that expects one pops it
        window.resize(1366, 740)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        if folder:
            window.open_folders([folder])
            qtbot.waitUntil(lambda: window.workspace is not None, timeout=60_000)
            window.session.player.speaker = RecordingSpeaker()
            settle(window.session)
        return window

    yield open_on
    for window in windows:
        if window.workspace:
            window.workspace.retraining.job = None  # or closing would ask first
        window.close()
        window.deleteLater()
    if faults:
        raise faults[0]


@pytest.fixture
def window(open_window, project_folder):
    return open_window(project_folder)


@pytest.fixture
def page(window):
    return window.workspace.review


@pytest.fixture
def keys(window, settle):
    """Press keys, letting the window finish what each one starts."""

    def press_each(*names):
        for name in names:
            press(name)
            settle(window.session)

    return press_each
