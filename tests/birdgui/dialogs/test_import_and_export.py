import csv

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from birdcore.formats.meanings import Meaning
from birdcore.project.label import Label
from birdcore.project.recording import State
from birdcore.workflows.exporting import ExportFormat
from birdgui.dialogs.exporting import ExportDialog
from birdgui.dialogs.importing import ImportDialog
from tests.support.exchange import labels_of, project_of, raven_table, write


@pytest.fixture
def named(open_session, tmp_path):
    """A session on recordings with known names and no audio."""
    project = project_of(tmp_path / "project")
    project.recordings.set_state(range(1, 5), State.MISSING)
    return open_session(project)


@pytest.fixture
def click(qtbot, settle):
    def click(dialog, button):
        session = dialog.session
        assert button.isVisible()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(8, button.height() // 2))
        settle(session)

    return click


@pytest.fixture
def preview(named, settle):
    def preview(*paths):
        dialog = ImportDialog(named)
        dialog.open()
        dialog.choose(paths)
        settle(named)
        return dialog

    return preview


@pytest.fixture
def type_file_name(qtbot):
    """Answer the next file dialog from the keyboard."""

    def answer(path):
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QFileDialog):
            QTimer.singleShot(10, lambda: answer(path))
            return
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        qtbot.keyClick(field, Qt.Key.Key_Return)

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return lambda path: QTimer.singleShot(0, lambda: answer(path))


def shown(listing):
    return [listing.rows.cells(item) for item in listing.rows.items]


def test_the_preview_changes_nothing_and_corrections_go_into_one_undo_step(
    named, preview, click, qtbot, tmp_path
):
    selections = [(1, 2, "wren"), (3, 4, "wren"), (11, 12, "<b>LASBOR")]
    dialog = preview(raven_table(tmp_path / "north/dawn.txt", *selections))
    words = dialog.preview.words
    assert shown(words) == [
        ["<b>LASBOR", "1", "Not understood: labels nothing"],
        ["wren", "2", "✓ Bird"],
    ]
    click(dialog, dialog.preview.meaning_buttons[Meaning.OTHER])
    click(dialog, dialog.fully_checked)
    assert shown(words)[1][2] == "Something else"
    assert dialog.summary.text() == "New labels: 4. Boxes: 3."
    assert labels_of(named.project) == ".... . .. ."

    click(dialog, dialog.confirm)
    assert named.index.label[:5].tolist() == [1, 0, 0, 0, -1]
    named.undo()
    assert (labels_of(named.project), named.project.boxes.all()) == (".... . .. .", [])


def test_the_user_picks_the_column_and_the_recording(
    named, preview, click, qtbot, settle, tmp_path
):
    dialog = preview(write(tmp_path / "a.csv", "file,start,end,label,Ben", "dawn.wav,0,10,1,0"))
    assert not dialog.confirm.isEnabled()
    assert dialog.preview.currentWidget() is dialog.preview.misses
    assert shown(dialog.preview.misses) == [["dawn.wav", "1", "2 recordings have this name"]]
    menu = dialog.preview.candidates
    menu.popup(QPoint())
    south = menu.actionGeometry(menu.actions()[1]).center()
    qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=south)
    settle(named)
    dialog.preview.setCurrentWidget(dialog.preview.columns)
    dialog.preview.columns.view.selectRow(4)
    next(one for one in dialog.preview.roles.actions() if "yes or no" in one.text()).trigger()
    settle(named)
    click(dialog, dialog.confirm)
    assert labels_of(named.project) == ".... . N. ."


def test_unknown_words_are_settled_on_one_screen(named, preview, click, qtbot, settle, tmp_path):
    selections = [(1, 2, "XQ1"), (11, 12, "XQ2"), (21, 22, "wren")]
    dialog = preview(raven_table(tmp_path / "north/dawn.txt", *selections))
    dialog.preview.words.view.selectRow(2)
    qtbot.keyClicks(dialog.preview.species, "Eurasian Wren\r")
    settle(named)
    click(dialog, dialog.preview.all_birds)
    assert not dialog.preview.all_birds.isVisible()
    click(dialog, dialog.confirm)
    assert labels_of(named.project) == "BBB. . .. ."
    assert labels_of(named.project, "Eurasian Wren") == "..B. . .. ."


def test_conflicts_are_previewed_and_then_queued(named, preview, click, qtbot, tmp_path):
    named.label([5], Label.PRESENT)
    dialog = preview(write(tmp_path / "a.csv", "dusk.wav,0"))
    qtbot.keyClicks(dialog.annotator, "Ben")
    assert shown(dialog.preview.conflicts)[0][:4] == [
        "north/dusk.wav",
        "0:00",
        "✓ Bird",
        "✕ No bird",
    ]
    click(dialog, dialog.confirm)
    assert (labels_of(named.project), named.queue.tolist()) == (".... B .. .", [5])
    assert list(named.project.labels.history())[-1].annotator == "Ben"


def test_a_file_that_is_no_labels_says_why(named, click, type_file_name, qtbot, tmp_path):
    dialog = ImportDialog(named)
    dialog.open()
    type_file_name(write(tmp_path / "notes.txt", "Rain all day"))
    click(dialog, dialog.choose_files)
    assert "is not a Raven" in shown(dialog.preview.unusable)[0][2]
    assert not dialog.confirm.isEnabled()
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)


def test_a_spreadsheet_export_gets_its_extension(session, click, type_file_name, tmp_path):
    session.label([session.clip_id], Label.PRESENT)
    dialog = ExportDialog(session)
    dialog.open()
    type_file_name(tmp_path / "result")
    click(dialog, dialog.confirm)
    with (tmp_path / "result.csv").open(encoding="utf-8-sig") as file:
        labels = [row["label"] for row in csv.DictReader(file)]
    assert (len(labels), labels.count("bird")) == (len(session.index), 1)


def test_selected_clips_are_exported_and_a_failure_keeps_the_dialog_open(
    session, survey, click, type_file_name, tmp_path
):
    (tmp_path / "clips").mkdir()
    dialog = ExportDialog(session, selection=session.queue[:2])
    dialog.open()
    click(dialog, dialog.formats[ExportFormat.WAV])
    type_file_name(survey)
    click(dialog, dialog.confirm)
    assert "among this project's recordings" in dialog.failure.text()
    type_file_name(tmp_path / "clips")
    click(dialog, dialog.confirm)
    assert len(list((tmp_path / "clips").rglob("*.wav"))) == 2
