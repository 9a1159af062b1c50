import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdgui.dialogs.projects import NewProjectDialog, SaveCopyDialog
from birdgui.dialogs.survey.recordings import RecordingsDialog
from birdgui.dialogs.survey.removed import RemovedDialog
from birdgui.dialogs.survey.sites import SitesDialog
from birdgui.dialogs.survey.times import TimesDialog
from birdgui.shell.project_list import ProjectList
from tests.support.cards import sites_of, write_card
from tests.support.keys import choose, click, come_back_to, menu_item, press

NAMES = [f"{site}_2023050{day}_050000.wav" for site in ("NORTH", "SOUTH") for day in (1, 2)]


@pytest.fixture
def window(open_window, tmp_path):
    return open_window(write_card(tmp_path / "Survey", [*NAMES, "BUOY_220611_041502.wav"], 20))


@pytest.fixture
def dialog(window, settle):
    def open_from_menu(text, kind):
        menu_item(window, text).trigger()
        settle(window.session)
        return window.findChildren(kind)[-1]

    return open_from_menu


def test_what_was_found_is_shown_and_one_click_regroups_it(window, settle):
    found = window.workspace.found
    assert "NORTH (40 s, 1 May to 2 May 2023)" in found.text.text()
    assert "1 recording has no time" in found.text.text()
    click(found.groupings.buttons["folder"])
    settle(window.session)
    assert sites_of(window.session.project) == {"Survey": 5}
    assert "1 site: Survey" in found.text.text()


def test_a_pattern_is_previewed_as_it_is_typed(window, dialog, settle, qtbot):
    times = dialog("Times in file names…", TimesDialog)
    assert times.model.rows[0][1].startswith("11 June 2022")
    times.pattern.lineEdit().selectAll()
    qtbot.keyClicks(times.pattern, "DDMMYY_hhmmss")
    assert times.model.rows[0][1].startswith("22 June 2011")
    click(times.confirm)
    settle(window.session)
    assert window.session.project.recordings.get(1).start_time.year == 2011


def test_recordings_are_split_off_into_a_new_site(window, dialog, settle, qtbot):
    sites = dialog("Sites…", SitesDialog)
    sites.list.setCurrentRow(1)
    qtbot.keyClicks(sites.latitude, "33 52 S")
    qtbot.keyClicks(sites.longitude, "151 12 E")
    click(sites.recordings)
    qtbot.waitUntil(lambda: bool(sites.findChildren(RecordingsDialog)))
    settle(window.session)
    [mover] = sites.findChildren(RecordingsDialog)
    qtbot.keyClicks(mover.search, "05-02")
    qtbot.keyClicks(mover.destination, "Ridge")
    click(mover.move_button)
    settle(window.session)
    assert sites_of(window.session.project) == {"BUOY": 1, "NORTH": 1, "Ridge": 1, "SOUTH": 2}
    assert window.session.project.sites.find("NORTH").zone == "Australia/Sydney"


def test_a_site_and_a_stretch_are_removed_and_brought_back(window, dialog, settle, qtbot):
    session, removed = window.session, dialog("Remove or bring back…", RemovedDialog)

    def act(button):
        click(button)
        settle(session)
        qtbot.waitUntil(lambda: session.jobs.idle and removed.folder.isEnabled())
        settle(session)

    choose(removed.site, "SOUTH")
    act(removed.buttons["site"])
    choose(removed.stretch_site, "NORTH")
    removed.start.setText("2023-05-01 05:00")
    qtbot.keyClicks(removed.end, "1 May 2023 05:00:05")
    act(removed.buttons["time"])
    assert len(session.queue) == 5
    for _ in range(2):
        act(removed.back)
    assert (len(session.queue), removed.model.rows) == (10, [])


def test_undo_after_adding_a_folder_leaves_the_labels(window, keys, settle, tmp_path, monkeypatch):
    clip = window.session.clip_id
    keys("B")
    wrong = write_card(tmp_path / "Holiday", ["a.wav"])
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(wrong))
    for _ in range(2):
        menu_item(window, "Add recordings…").trigger()
        settle(window.session)
        assert len(window.session.index) == 11
        keys("Ctrl+Z")
        assert (len(window.session.index), window.session.project.labels.get(clip)) == (
            10,
            Label.PRESENT,
        )


def test_projects_are_made_copied_renamed_and_forgotten(
    window, dialog, settle, qtbot, tmp_path, monkeypatch
):
    copy = dialog("Save a copy…", SaveCopyDialog)
    copy.fields.place.setText(str(tmp_path))
    click(copy.confirm)
    settle(window.session)
    with Project.open(tmp_path / "Survey copy") as saved:
        assert saved.recordings.count() == 5
    come_back_to(window)
    press("Ctrl+Shift+N")
    [new] = window.findChildren(NewProjectDialog)
    qtbot.keyClicks(new.fields.name, "Fen")
    new.fields.place.setText(str(tmp_path))
    click(new.confirm)
    qtbot.waitUntil(lambda: window.windowTitle() == "Fen – BirdGUI")
    listing = dialog("All projects…", ProjectList)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Fen 2024", True))
    click(listing.rename)
    listing.table.selectRow(1)
    click(listing.forget)
    assert [one.name for one in listing.model.rows] == ["Fen 2024"]
    listing.reject()
    assert window.windowTitle() == "Fen 2024 – BirdGUI"


def test_the_keys_still_work_after_the_list_of_projects(window, dialog):
    dialog("All projects…", ProjectList).reject()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    come_back_to(window)
    press("B")
    assert len(window.session.project.labels.current().clip_ids) == 1
