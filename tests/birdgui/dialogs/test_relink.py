import shutil

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from birdcore.project.project import Project
from birdcore.workflows.scan.folders import scan
from birdgui.dialogs.relink import RelinkDialog
from tests.support.sounds import write_survey


def test_it_stays_open_until_every_recording_is_found(
    open_session, settle, qtbot, tmp_path, monkeypatch
):
    project = Project.create(tmp_path / "project")
    scan(project, [write_survey(tmp_path / "card")])
    moved = shutil.move(tmp_path / "card", tmp_path / "drive")
    scan(project)
    session = open_session(project)
    chosen = [moved, moved / "wood"]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(chosen.pop()))
    dialog = RelinkDialog(session)
    dialog.open()
    qtbot.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)
    settle(session)
    assert dialog.outcome.text().startswith("Relinked 2 recordings; 1 still missing.")
    with qtbot.waitSignal(dialog.accepted):
        qtbot.mouseClick(dialog.confirm, Qt.MouseButton.LeftButton)
    settle(session)
    assert not session.index.missing.any()
    assert (session.index.probability >= 0).all()
