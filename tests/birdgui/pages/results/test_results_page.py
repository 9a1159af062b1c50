from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.workflows.estimate import estimate
from birdcore.workflows.validation import validation_queue
from birdgui.pages.results.page import ResultsPage
from birdgui.session.page import Page
from tests.support.projects import made_up_project
from tests.support.results import label_truly, truth_of

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def validated(qtbot, open_session, settle, tmp_path):
    """The page on a project whose sample is labelled, and its session."""
    project = made_up_project(tmp_path / "project", recordings=90, clips_each=20)
    for site in project.sites.all():
        project.sites.update(replace(site, latitude=52, longitude=0, zone="UTC"))
    index = ClipIndex(project)
    label_truly(index, validation_queue(project, index, 300, seed=1), truth_of(index))
    session = open_session(project)
    page = ResultsPage(session)
    page.resize(1366, 640)
    page.show()
    qtbot.waitUntil(lambda: page.charts.view.chart is not None, timeout=60_000)
    settle(session)
    yield page, session
    page.close()
    page.deleteLater()


def choose_chart(qtbot, page, title):
    tabs = page.charts.tabs
    place = [tabs.tabText(n) for n in range(tabs.count())].index(title)
    qtbot.mouseClick(tabs, LEFT, pos=tabs.tabRect(place).center())


def test_one_click_draws_a_sample_for_blind_review_whose_labels_give_the_estimate(
    qtbot, window, settle
):
    session = window.session
    session.show_page(Page.RESULTS)
    settle(session)
    card = window.workspace.results.presence
    assert "no validation sample" in card.status.text()
    assert not card.figure.isVisible()

    qtbot.mouseClick(card.draw, LEFT)
    qtbot.waitUntil(window.workspace.review.isVisible, timeout=60_000)
    settle(session)
    assert session.blind
    assert session.queue.tolist() == session.project.samples.clip_ids().tolist()
    for key in "BNUB":
        qtbot.keyClick(window, key.lower())
    session.show_page(Page.RESULTS)
    settle(session)

    presence = estimate(session.project, session.index).presence
    assert card.figure.text() == f"{presence.estimate:.1%}"
    assert card.status.text() == "4 of the sample's 6 clips are labelled, 1 of them unsure."
    assert card.review.text() == "Review the sample (2 left)"
    assert "if all have" in card.notes.text()


def test_a_wanted_margin_says_how_many_labels_and_enlarges_by_that_many(qtbot, validated, settle):
    page, session = validated
    qtbot.keyClick(page.presence.margin, Qt.Key.Key_Down)
    needed = estimate(session.project, session.index).labels_needed[0.02]
    assert f"about {needed:,} more labels" in page.presence.needed.text()
    qtbot.mouseClick(page.presence.draw, LEFT)
    settle(session)
    assert len(session.project.samples.clip_ids()) == 300 + needed


def test_the_threshold_is_dragged_nudged_or_found_and_is_stored(qtbot, validated, settle):
    page, session = validated
    choose_chart(qtbot, page, "Threshold")
    settle(session)
    view, before = page.charts.threshold_view, page.threshold.precision.text()

    qtbot.mousePress(view, LEFT, pos=view.to_pixels(0.5, 0.5).toPoint())
    qtbot.mouseMove(view, view.to_pixels(0.8, 0.5).toPoint())
    assert page.threshold.precision.text() != before
    assert session.project.targets.get().threshold == 0.5
    qtbot.mouseRelease(view, LEFT, pos=view.to_pixels(0.8, 0.5).toPoint())
    qtbot.keyClick(view, Qt.Key.Key_Left)
    settle(session)
    assert session.index.threshold == page.threshold.value.value() == 0.79

    qtbot.mouseClick(page.threshold.aim, LEFT)
    settle(session)
    estimates = estimate(session.project, session.index)
    assert estimates.threshold == view.threshold == estimates.accuracy.threshold_for(0.9)


def test_a_cell_opens_its_clips_by_mouse_or_keys_and_an_unrecorded_one_says_so(
    qtbot, validated, settle
):
    page, session = validated
    view = page.charts.view
    qtbot.mouseClick(view, LEFT, pos=view.to_pixels(0.5, 3.5).toPoint())
    assert page.charts.readout.text() == "2024-05-01, 03:00 to 04:00: not recorded"
    qtbot.keyClick(view, Qt.Key.Key_Up)
    qtbot.keyClick(view, Qt.Key.Key_Return)
    settle(session)
    assert sorted(session.queue) == list(range(1, 61))

    qtbot.keyClick(page.charts.site, Qt.Key.Key_Down)
    settle(session)
    qtbot.mouseClick(view, LEFT, pos=view.to_pixels(0.5, 5.5).toPoint())
    settle(session)
    assert sorted(session.queue) == list(range(61, 81))
    assert session.queue_title == "2024-05-01, 05:00 to 06:00"


def test_every_chart_draws_and_the_one_shown_is_saved(
    qtbot, validated, settle, monkeypatch, tmp_path
):
    page, session = validated
    names = set()
    for title in ("Daily cycle", "From sunrise", "Sites", "Presence", "Threshold", "Season"):
        choose_chart(qtbot, page, title)
        settle(session)
        names.add(page.charts.shown.chart.name)
    assert len(names) == 6
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "h.csv"), ""))
    qtbot.mouseClick(page.save_figure, LEFT)
    qtbot.mouseClick(page.save_history, LEFT)
    settle(session)
    saved = sorted(path.name for path in tmp_path.glob("out/BirdGUI figure */*"))
    assert saved == ["season.csv", "season.pdf", "season.png", "season.svg"]
    assert (tmp_path / "h.csv").read_text().startswith("site,y.1,y.2,")


def test_a_target_without_a_model_says_what_to_do_and_can_still_be_reported(
    qtbot, window, settle, monkeypatch, tmp_path
):
    session, opened = window.session, []
    session.show_page(Page.RESULTS)
    session.set_target(session.project.targets.add("owl").name)
    settle(session)
    page = window.workspace.results
    assert "No clip has a probability or a label" in page.charts.view.message
    assert not page.save_figure.isEnabled()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    qtbot.mouseClick(page.save_report, LEFT)
    settle(session)
    [report] = tmp_path.glob("out/BirdGUI report */report.html")
    assert opened == [QUrl.fromLocalFile(report)]
    assert "<h2>owl</h2>" in report.read_text("utf-8")


def test_an_empty_project_offers_nothing_that_would_fail(open_window, settle, tmp_path):
    Project.create(tmp_path / "empty").close()
    window = open_window(tmp_path / "empty")
    window.session.show_page(Page.RESULTS)
    settle(window.session)
    page = window.workspace.results
    assert "Add recordings" in page.charts.view.message
    assert not page.presence.draw.isVisible()
    assert not page.save_report.isEnabled()
