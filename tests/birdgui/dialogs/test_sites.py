import pytest
from PySide6.QtCore import Qt

from birdcore.project.project import Project
from birdcore.workflows.scan.folders import scan
from birdgui.dialogs.survey import sites
from tests.support.sounds import write_recording

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def session(open_session, tmp_path):
    for seed, site in enumerate(("marsh", "wood")):
        write_recording(tmp_path / f"audio/{site}/20240701_053000.wav", seed=seed)
    project = Project.create(tmp_path / "project")
    scan(project, [tmp_path / "audio"])
    return open_session(project)


@pytest.fixture
def dialog(session, settle):
    dialog = sites.SitesDialog(session)
    dialog.open()
    settle(session)
    return dialog


def type_over(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)


def test_edits_are_previewed_and_saved_together(session, dialog, settle, qtbot):
    assert "time from the file name" in dialog.facts.text()
    type_over(qtbot, dialog.name, "Reed bed")
    type_over(qtbot, dialog.latitude, "52,5")
    type_over(qtbot, dialog.longitude, "-1.25")
    dialog.zone.setEditText("Europe/London")
    type_over(qtbot, dialog.correction, "-1")
    assert "04:30:00 local time, which is 03:30:00 UTC" in dialog.preview.text()
    qtbot.mouseClick(dialog.zone_for_all, LEFT)
    qtbot.keyClick(dialog.list, Qt.Key.Key_Down)
    assert (dialog.name.text(), dialog.correction.value()) == ("wood", 0)
    qtbot.mouseClick(dialog.confirm, LEFT)
    settle(session)
    reeds, wood = session.project.sites.all()
    assert (reeds.name, reeds.latitude, reeds.longitude) == ("Reed bed", 52.5, -1.25)
    assert (reeds.clock_correction, wood.clock_correction, wood.zone) == (-3600, 0, "Europe/London")


def test_a_mistake_is_named_and_cannot_be_saved(session, dialog, qtbot):
    before = session.project.sites.all()
    type_over(qtbot, dialog.latitude, "95")
    assert "-90 to 90" in dialog.preview.text()
    assert not dialog.confirm.isEnabled()
    qtbot.keyClick(dialog.latitude, Qt.Key.Key_Return)
    qtbot.keyClick(dialog, Qt.Key.Key_Escape)
    assert session.project.sites.all() == before


def test_two_sites_of_one_name_become_one_for_later_recordings_too(
    session, dialog, settle, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr(sites, "confirm", lambda *_: True)
    type_over(qtbot, dialog.name, "wood")
    qtbot.mouseClick(dialog.confirm, LEFT)
    settle(session)
    write_recording(tmp_path / "audio/marsh/later.wav", seed=9)
    scan(session.project)
    [wood] = session.project.sites.all()
    assert [one.site_id for one in session.project.recordings.all()] == [wood.id] * 3
