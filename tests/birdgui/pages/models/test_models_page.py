import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from birdcore.detection.model import load_model
from birdcore.workflows.evaluate import evaluate
from birdgui.session.page import Page
from tests.support.results import labelled_survey, other_model

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def shown(open_window, settle, tmp_path):
    """The window on its Models page, after a retrain that was not activated."""
    with labelled_survey(tmp_path) as project:
        model = other_model("<b>second", trained_on=[project.clip(1)])
        project.models.add(model, note="Not activated: it is worse.")
    window = open_window(project.folder)
    window.session.show_page(Page.MODELS)
    settle(window.session)
    return window, window.workspace.models


def test_the_newest_version_is_shown_with_its_card_beside_the_one_in_use(qtbot, shown, settle):
    window, page = shown
    session = window.session
    assert "in use" in page.versions.item(1).text()
    assert "<b>second" in page.card.toPlainText()
    assert "Not activated: it is worse." in page.card.toPlainText()
    expected = evaluate(session.project, session.index, "<b>second")
    for cells, one in zip(page.accuracy.cells, expected.models, strict=True):
        texts = [one.model, one.auc.as_decimal(), *map(str, one.confusion)]
        assert [cell.text() for cell in cells] == texts
    assert "On 10 labelled clips that neither model trained on" in page.accuracy.basis.text()
    assert page.accuracy.roc.chart.title == "ROC"
    assert page.accuracy.precision_recall.chart.title == "Precision-recall"

    qtbot.mouseClick(page.accuracy.changed, LEFT)
    settle(session)
    assert window.workspace.review.isVisible()
    assert session.queue.tolist() == expected.changed.tolist() != []

    session.show_page(Page.MODELS)
    settle(session)
    qtbot.mouseClick(page.accuracy.all_changed, LEFT)
    settle(session)
    assert set(session.queue) > set(expected.changed)


def test_one_click_uses_a_model_and_one_rolls_back_with_the_scores(qtbot, shown, settle):
    window, page = shown
    session = window.session
    before = session.index.probability.tolist()
    assert not page.roll_back.isEnabled()

    def click_and_rescore(button, name):
        qtbot.mouseClick(button, LEFT)
        qtbot.waitUntil(lambda: session.summary.model.name == name, timeout=60_000)
        qtbot.waitUntil(lambda: not session.index.stale.any(), timeout=60_000)
        settle(session)
        assert page.selected.name == name
        assert "in use" in page.versions.currentItem().text()

    click_and_rescore(page.use, "<b>second")
    assert session.index.probability.tolist() != before
    click_and_rescore(page.roll_back, "default")
    assert session.index.probability.tolist() == pytest.approx(before, abs=1e-3)


def test_a_model_is_saved_and_a_damaged_or_foreign_file_is_refused(
    qtbot, shown, settle, monkeypatch, tmp_path
):
    window, page = shown
    path = tmp_path / "shared.birdmodel"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "shared"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    qtbot.mouseClick(page.save, LEFT)
    settle(window.session)
    assert load_model(path).id == page.selected.content_id

    path.write_bytes(path.read_bytes()[:1000])
    qtbot.mouseClick(page.load, LEFT)
    settle(window.session)
    box = window.findChild(QMessageBox)
    assert box.text() == "shared.birdmodel is not a BirdGUI model, or it is damaged."
    box.close()
    assert page.versions.count() == 2


def test_an_own_target_starts_without_a_model_and_takes_a_colleagues(
    qtbot, shown, settle, monkeypatch, tmp_path
):
    window, page = shown
    session = window.session
    session.set_target(session.project.targets.add("owl").name)
    settle(session)
    assert "no model yet" in page.accuracy.basis.text()
    assert not page.save.isEnabled()

    other_model("theirs", target="Owl").save(tmp_path / "owl.birdmodel")
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(tmp_path / "owl.birdmodel"), "")
    )
    qtbot.mouseClick(page.load, LEFT)
    settle(session)
    assert page.selected.name == "theirs"
    assert "Label more clips" in page.accuracy.basis.text()
    qtbot.mouseClick(page.use, LEFT)
    qtbot.waitUntil(lambda: bool((session.index.probability >= 0).all()), timeout=60_000)
    settle(session)
    assert session.project.models.active("bird").name == "default"
