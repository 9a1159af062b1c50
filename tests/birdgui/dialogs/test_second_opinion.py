import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.workflows.exporting import export
from birdcore.workflows.scan.folders import scan
from birdgui.dialogs.exporting import ExportDialog
from birdgui.dialogs.importing import ImportDialog
from birdgui.dialogs.second_opinion import NO_PAIRS, SecondOpinionDialog

COLLEAGUE = "<b>colleague</b>"


@pytest.fixture
def click(window, settle):
    def press(button):
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(window.session)

    return press


@pytest.fixture
def open_dialog(window, settle):
    def open_it():
        window.workspace.second_opinion()
        settle(window.session)
        return next(one for one in window.findChildren(SecondOpinionDialog) if one.isVisible())

    return open_it


@pytest.fixture
def press(window, settle, qtbot):
    def type_keys(*keys):
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        for key in keys:
            QTest.keySequence(window, QKeySequence(key))
        settle(window.session)

    return type_keys


def first_row(dialog):
    return [dialog.table.item(0, column).text() for column in range(4)]


def test_merging_a_history_shows_kappa_and_leads_to_the_conflicts(
    window, survey, tmp_path, open_dialog, click, press, settle
):
    with Project.create(tmp_path / "theirs") as theirs:
        scan(theirs, [survey])
        theirs.labels.add([1], Label.PRESENT, annotator=COLLEAGUE)
        theirs.labels.add([2, 3, 4], Label.ABSENT, annotator=COLLEAGUE)
        export(theirs, "history", tmp_path / "history.csv")
    session = window.session
    session.preferences.annotator = "me"
    session.label_each({1: 1, 2: 0, 3: 1, 4: 0})
    dialog = open_dialog()
    assert (dialog.summary.text(), dialog.confirm.isEnabled()) == (NO_PAIRS, False)

    click(dialog.merge)
    importer = dialog.findChild(ImportDialog)
    importer.choose([tmp_path / "history.csv"])
    settle(session)
    click(importer.confirm)
    settle(session)
    for message in window.findChildren(QMessageBox):
        message.accept()
    assert first_row(dialog) == [f"{COLLEAGUE} and me", "4", "75%", "0.50, moderate"]
    assert (dialog.confirm.text(), session.project.labels.get(3)) == ("Decide 1 conflict", 1)

    click(dialog.confirm)
    assert session.queue.tolist() == [3]
    press("N")
    assert session.project.labels.get(3) is Label.ABSENT
    assert open_dialog().confirm.text() == "No conflicts to decide"


def test_a_blind_check_under_another_name_replaces_no_label(window, open_dialog, click, press):
    session = window.session
    session.label([5, 6], Label.PRESENT)
    dialog = open_dialog()
    click(dialog.check)
    assert (session.blind, "No label by anyone else" in dialog.summary.text()) == (False, True)
    dialog.name.selectAll()
    QTest.keyClicks(dialog.name, "second")
    click(dialog.check)
    assert (session.blind, sorted(session.queue)) == (True, [5, 6])
    press("B", "N")
    assert session.project.labels.current()[1].tolist() == [1, 1]
    assert first_row(open_dialog())[1:3] == ["2", "50%"]


def test_sending_writes_the_history_with_the_name(
    window, open_dialog, click, tmp_path, monkeypatch
):
    window.session.preferences.annotator = "Zoë"
    window.session.label([1], Label.UNSURE)
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(tmp_path / "out.csv")])
    dialog = open_dialog()
    click(dialog.send)
    click(dialog.findChild(ExportDialog).confirm)
    assert "unsure,Zoë" in (tmp_path / "out.csv").read_text(encoding="utf-8")
