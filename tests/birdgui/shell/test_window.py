import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
)

from birdcore.project.errors import DamagedProject
from birdcore.project.label import Label
from birdgui import app
from birdgui.dialogs.keys import KeysDialog, shortcuts
from birdgui.shell.status import JobProgress
from birdgui.widgets import messages, theme
from tests.support.keys import click, come_back_to, menu_item, message_boxes, press
from tests.support.sounds import write_recording
from tests.support.survey import CLIPS


@pytest.fixture
def opened(qtbot, settle):
    def wait(window):
        qtbot.waitUntil(lambda: window.workspace is not None and window.jobs.idle, timeout=60_000)
        settle(window.session)
        return window.session

    return wait


MARKUP = "R&D &amp; wood" if sys.platform == "win32" else "R&D <b>wood"  # Windows forbids <


@pytest.fixture
def audio(survey, tmp_path):
    return shutil.copytree(survey, tmp_path / MARKUP)


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 300), *how))


def test_a_dropped_folder_is_scored_left_untouched_and_remembered(open_window, audio, opened):
    (audio / "broken.wav").write_bytes(b"not audio")
    files = sorted(audio.rglob("*"))
    window = open_window()
    drop(window, audio)
    session = opened(window)

    assert window.windowTitle() == f"{MARKUP} – BirdGUI"
    assert len(session.queue) == CLIPS and not np.isnan(session.index.probability).any()
    assert window.status.problems.text() == "1 file has a problem"
    press("B", "Ctrl+W")
    assert sorted(audio.rglob("*")) == files

    write_recording(audio / "Wood/new.wav", 10)
    recent = window.welcome.recent
    click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    session = opened(window)
    assert len(session.queue) == CLIPS + 1
    assert (session.index.label == Label.PRESENT).sum() == 1


def test_an_empty_folder_says_what_to_do_and_new_files_are_picked_up(
    open_window, tmp_path, opened, monkeypatch
):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window = open_window()
    click(window.welcome.choose)
    session = opened(window)
    assert window.workspace.review.notice.heading.text() == "No recordings here yet"

    write_recording(tmp_path / "late.wav", 20)
    press("B", "Space", "F", "X", "Right", "End", "J", "Ctrl+F5")
    opened(window)
    assert len(session.queue) == 2 and window.workspace.review.plot.isVisible()


def test_the_demo_is_marked_as_synthetic_and_scoring_can_stop_and_resume(
    open_window, qtbot, opened
):
    window = open_window()
    click(window.welcome.demo)
    qtbot.waitUntil(lambda: window.workspace is not None, timeout=60_000)
    [progress] = [row for row in window.status.findChildren(JobProgress) if not row.isHidden()]
    click(progress.cancel)
    session = opened(window)
    assert "synthetic" in window.windowTitle()
    assert np.isnan(session.index.probability).any()

    click(window.status.resume)
    [progress] = [row for row in window.status.findChildren(JobProgress) if not row.isHidden()]
    told = []
    session.scoring.job.updated.connect(lambda _: told.append(progress.text.text()))
    opened(window)
    assert any(re.fullmatch(r"Scoring \d+ of \d+ · \d+ (s|min) left", text) for text in told)
    assert not np.isnan(session.index.probability).any() and window.status.resume.isHidden()


def test_missing_audio_offers_relinking_and_a_changed_file_is_taken_in_afresh(
    open_window, audio, opened
):
    window = open_window(audio)
    session, page = window.session, window.workspace.review
    (audio / "Marsh/undated.wav").unlink()
    write_recording(audio / "Marsh/20240503_120000.wav", 10)

    press("End")
    opened(window)
    assert page.notice.isVisible() and page.notice.button.text() == "Relink moved audio…"
    press("Left", "Left")
    opened(window)
    assert "changed" in page.notice.text.text()
    click(page.notice.button)
    opened(window)
    assert len(session.queue) == CLIPS - 3


@pytest.mark.parametrize("found", ["on opening", "in use"])
def test_a_damaged_database_is_restored_and_opened(window, opened, qtbot, found):
    folder, clip = window.session.project.folder, window.session.clip_id
    press("B")
    before = window.workspace

    def agree():
        if dialog := QApplication.activeModalWidget():
            dialog.reject() if dialog.failure.text() else click(dialog.confirm)

    def damage():
        (folder / "project.sqlite").write_bytes(b"damaged" * 1000)

    def meet_damage(progress):
        raise DamagedProject(folder, "a bad sector")

    timer = QTimer(window, interval=20)
    timer.timeout.connect(agree)
    timer.start()
    if found == "on opening":
        window.close_project()
        damage()
        window.open_folders([folder])
    else:
        window.windowTitleChanged.connect(damage, Qt.ConnectionType.SingleShotConnection)
        window.session.jobs.run("Reading", meet_damage)
    qtbot.waitUntil(lambda: window.workspace not in (None, before), timeout=60_000)
    assert opened(window).project.labels.get(clip) == Label.PRESENT


def test_a_folder_that_is_not_there_is_named_and_the_open_project_stays(window, tmp_path, qtbot):
    window.open_folders([tmp_path / "nowhere"])
    qtbot.waitUntil(lambda: bool(message_boxes(window)))
    assert "nowhere" in message_boxes(window)[0].text() and window.workspace


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_shows_the_way_to_the_log_and_work_goes_on(window, monkeypatch, qtbot):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(logging.root, "handlers", [])
    app.report_errors_to(window)
    for _ in range(2):
        QTimer.singleShot(0, lambda: 1 / 0)
    qtbot.waitUntil(lambda: len(window.faults) == 2)
    window.faults.clear()

    [box] = message_boxes(window)
    assert str(messages.log_file()) in box.text() and "Traceback" not in box.text()
    assert "ZeroDivisionError" in messages.log_file().read_text()
    logging.root.handlers[0].close()
    box.accept()
    come_back_to(window)
    press("B")
    assert window.session.cursor.position == 1


def test_every_key_is_unique_on_its_page_and_is_in_the_sheet_and_the_docs(window, keys):
    documented = (Path(__file__).parents[3] / "docs/keys.md").read_text(encoding="utf-8")
    for page_key in ("Ctrl+3", "Ctrl+2", "Ctrl+1"):
        keys(page_key)
        menus = [menu for menu in window.menus if menu.menuAction().isVisible()]
        listed = [entry for menu in menus for entry, _ in shortcuts(menu)]
        every = [key for entry in listed for key in entry.split(" or ")]
        assert len(every) == len(set(every))
        assert [key for key in every if f"`{key}`" not in documented] == []

    keys("?")
    assert set(listed) <= {
        label.text() for label in window.findChild(KeysDialog).findChildren(QLabel)
    }


def test_review_keys_do_nothing_on_other_pages(window, keys):
    keys("Ctrl+4", "1", "Ctrl+5", "B", "Ctrl+6", "N")
    assert window.workspace.results.isVisible()
    assert not list(window.session.project.labels.history())


def test_every_control_has_a_name_and_the_window_fits_a_small_screen(window, keys):
    keys("X", "Ctrl+R", "Ctrl+L")
    kinds = (
        QAbstractButton,
        QAbstractItemView,
        QAbstractSlider,
        QAbstractSpinBox,
        QComboBox,
        QLineEdit,
        QPlainTextEdit,
    )
    controls = [widget for kind in kinds for widget in window.findChildren(kind)]
    unnamed = [
        control
        for control in controls
        if control.isVisible()
        and not isinstance(control, QHeaderView | QScrollBar)
        and not isinstance(control.parent(), kinds)
        and not (
            control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())
        )
    ]
    assert unnamed == []
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 540
    press("Esc")


def test_the_dark_theme_reaches_the_plots_and_is_remembered(window, page):
    menu_item(window, "Dark").trigger()
    assert page.plot.grab().toImage().pixelColor(1, 1).name() == theme.DARK.panel
    assert window.preferences.theme == "dark"


def test_the_window_loads_no_heavy_library_at_launch():
    heavy = "{'tensorflow', 'keras', 'matplotlib', 'sklearn', 'scipy', 'librosa', 'av'}"
    check = f"import sys, birdgui.app; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
