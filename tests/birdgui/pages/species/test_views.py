import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from birdgui.widgets.scope import ScopePopup
from tests.support.keys import click, come_back_to
from tests.support.species import TURTLE_DOVE


@pytest.fixture
def window(open_window, named_folder):
    return open_window(named_folder)


@pytest.fixture
def view(window, keys, settle):
    def show(title):
        keys("Ctrl+4")
        page = window.workspace.species
        place = next(n for n in range(page.tabs.count()) if page.tabs.tabText(n) == title)
        click(page.tabs, page.tabs.tabRect(place).center())
        settle(window.session)
        return page.panel

    return show


def limit(window, button, site, settle):
    click(button)
    popup = button.findChildren(ScopePopup)[-1]
    popup.sites.findItems(site, Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Checked)
    popup.by_date.setChecked(False)
    click(popup.done)
    come_back_to(window)
    settle(window.session)


def test_a_cell_opens_its_clips_for_its_species(window, view, settle):
    matrix, session = view("By site"), window.session
    place = [one.name for one in matrix.model.community.species].index(TURTLE_DOVE)
    cell = matrix.model.index(place, 0)
    assert cell.data().startswith("? ")
    click(matrix.table.viewport(), matrix.table.visualRect(cell).center())
    settle(session)
    assert (session.target, session.queue_title) == (TURTLE_DOVE, "European Turtle-Dove at Marsh")
    assert session.clip_id in (3, 7)


def test_the_filter_limits_the_charts_on_both_pages_and_the_report(
    window, view, keys, settle, tmp_path, monkeypatch
):
    for title in ("Richness", "Accumulation", "Daily cycles"):
        assert view(title).view.chart
    page = window.workspace.species
    limit(window, page.scope, "Wood", settle)
    assert [row[0] for row in view("Richness").view.chart.rows()] == ["Wood"]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    click(page.save_report)
    keys("Ctrl+6")
    assert "Wood." in window.workspace.results.charts.caption.text()
    assert "Marsh" not in next(tmp_path.glob("BirdGUI report*/species.csv")).read_text("utf-8")


def test_two_sites_are_compared(window, view, settle):
    panel = view("Compare")
    for side, site in zip(panel.sides, ("Marsh", "Wood"), strict=True):
        limit(window, side, site, settle)
    assert panel.caption.text().startswith("“Wood” against “Marsh”") and window.session.compared


def test_a_species_is_validated_blind_and_gets_its_threshold(window, view, keys, settle):
    panel, session = view("Validate"), window.session
    place = [one.species.name for one in panel.model.rows].index(TURTLE_DOVE)
    panel.table.selectRow(place)
    click(panel.check)
    settle(session)
    assert session.blind and session.target == TURTLE_DOVE
    for _ in session.queue:
        keys("B" if session.clip_id % 4 == 3 else "N")
    view("Validate")
    click(panel.aim)
    settle(session)
    assert "gives 90% precision" in panel.remark.text()
    assert next(r for r in panel.model.rows if r.species.name == TURTLE_DOVE).check.precision


def test_every_bird_is_named_in_one_sample(window, view, keys, settle):
    click(view("Validate").every_bird)
    settle(window.session)
    assert window.session.blind
    keys(*"E" * len(window.session.queue))
    assert all(one.presence for one in view("Validate").model.rows if one.species.is_bird)


def test_a_species_is_marked_sensitive(window, view, settle):
    view("List")
    page = window.workspace.species
    page.table.selectRow(0)
    page.sensitive.click()
    settle(window.session)
    assert window.session.project.targets.sensitive() == {page.model.lines[0].name}
    assert page.model.index(0, 0).data().endswith("sensitive")
