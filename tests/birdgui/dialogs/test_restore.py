import shutil

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdgui.dialogs.backups import RestoreDialog

RUBBISH = b"not a database " * 999


@pytest.fixture
def damaged(project_folder):
    with Project.open(project_folder) as project:
        project.labels.add([2], Label.PRESENT)
    (project_folder / "project.sqlite").write_bytes(RUBBISH)
    return project_folder


def test_opening_a_damaged_project_offers_to_restore_it_with_its_labels(
    damaged, open_window, qtbot, settle
):
    window, read = open_window(), []

    def agree():
        dialog = window.findChild(RestoreDialog)
        if dialog and dialog.isVisible() and dialog.confirm.isEnabled():
            read.append(dialog.heading.text())
            QTest.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)

    user = QTimer(window, interval=20)
    user.timeout.connect(agree)
    user.start()
    window.open_folders([damaged])
    qtbot.waitUntil(lambda: window.workspace is not None, timeout=60_000)
    user.stop()
    settle(window.session)
    assert read == ["The project “Survey” is damaged", "The project “Survey” has been restored"]
    assert window.session.project.labels.get(2) is Label.PRESENT


def test_without_a_backup_the_dialog_says_so_and_the_file_is_left_alone(damaged, qtbot):
    shutil.rmtree(damaged / "backups")
    dialog = RestoreDialog(damaged)
    dialog.show()
    QTest.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)
    qtbot.waitUntil(dialog.failure.isVisible)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert "no backup that can be read" in dialog.failure.text()
    assert (dialog.isVisible(), dialog.restored) == (False, False)
    assert (damaged / "project.sqlite").read_bytes() == RUBBISH
    dialog.deleteLater()
