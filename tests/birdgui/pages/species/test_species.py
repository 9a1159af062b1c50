from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from benchmarks import birdnet
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import NO_OTHERS
from birdcore.workflows.importing import import_labels
from birdgui.dialogs.naming import NamingDialog
from birdgui.session.page import Page
from tests.support.exchange import write
from tests.support.keys import click, press, type_text
from tests.support.sounds import write_recording
from tests.support.species import CETTIS, LANGUEDOC


@pytest.fixture
def window(open_window, named_folder):
    return open_window(named_folder)


@pytest.fixture
def labels(window, settle):
    first = int(window.session.index.clip_id[0])

    def of_the_first_clip():
        settle(window.session)
        found = window.session.project.labels.on_clip(first)
        return {name: verdict.label for name, verdict in found.items()}

    return of_the_first_clip


def test_one_button_gets_the_model_and_names_the_species(
    open_window, birds, settle, monkeypatch, qtbot
):
    window = open_window(birds)
    click(window.workspace.review.species.name_them)
    dialog = window.findChild(NamingDialog)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(birds))
    click(dialog.folder)
    settle(window.session)
    assert "holds no BirdNET model" in dialog.failure.text()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(birdnet.folder()))
    click(dialog.folder)
    settle(window.session)
    page = window.workspace.species
    qtbot.waitUntil(lambda: CETTIS in [line.name for line in page.model.lines])
    assert page.isVisible()
    assert page.coordinates.isVisible()


def test_a_digit_confirms_a_species_and_the_bird_and_undo_takes_both_back(page, keys, labels):
    assert page.species.rows[0].name.text() == "Cetti's Warbler"
    keys("1")
    assert labels() == {CETTIS: Label.PRESENT, "bird": Label.PRESENT}
    keys("Ctrl+Z")
    assert labels() == {}
    keys("Shift+1")
    assert labels() == {CETTIS: Label.ABSENT}


def test_no_bird_takes_back_a_species_and_undo_returns_it(keys, labels):
    keys("1", "N")
    assert labels() == {CETTIS: Label.ABSENT, "bird": Label.ABSENT}
    keys("Ctrl+Z")
    assert labels() == {CETTIS: Label.PRESENT, "bird": Label.PRESENT}


def test_typing_adds_a_species_and_one_key_closes_the_list(window, keys, labels):
    first = window.session.clip_id
    keys("C")
    type_text("tawny owl")
    keys("Return", "E")
    assert labels() == dict.fromkeys(["Strix aluco", "bird", NO_OTHERS], Label.PRESENT)
    assert window.session.clip_id == first + 1


def test_any_species_is_a_target_with_its_scores_ready(window, keys):
    keys("Ctrl+T")
    type_text("cetti's w")
    keys("Return")
    assert window.session.target == CETTIS
    assert window.session.index.probability.argmax() % 4 == 0
    keys("F")
    assert window.workspace.grid.example.isVisible()


def test_confirming_the_list_moves_on_at_the_first_yes(window, keys, settle):
    session, page = window.session, window.workspace.species
    session.project.sites.save([replace(one, **LANGUEDOC) for one in session.project.sites.all()])
    session.reload()
    session.show_page(Page.SPECIES)
    settle(session)
    assert not page.coordinates.isVisible()
    click(page.confirm)
    settle(session)
    first, second, *rest = session.confirming.questions
    assert (session.target, session.clip_id) == (first.sound.name, first.clip_ids[0])
    keys("B")
    assert (session.target, session.clip_id) == (second.sound.name, second.clip_ids[0])
    keys("Ctrl+Z")
    assert session.confirming.question is first
    keys("1", *["N"] * sum(len(one.clip_ids) for one in (second, *rest)))
    assert page.isVisible()
    assert [line.name for line in page.model.lines if line.confirmed_sites] == [first.sound.name]


def test_one_click_teaches_a_species_and_the_models_page_shows_it(window, keys, qtbot):
    session, panel = window.session, window.workspace.retraining
    for row, clip_id in enumerate(session.index.clip_id.tolist()):
        session.label_targets(clip_id, {CETTIS: Label(row % 4 == 0)})
    qtbot.waitUntil(lambda: "12 new labels" in window.workspace.retrain_button.text())
    keys("Ctrl+R")
    assert panel.heading.text() == "Training finished: retrained-1, for Cetti's Warbler"
    assert "Next, " in panel.outcome.text()
    assert window.workspace.retrain_button.text().strip() == "Retrain"
    session.set_target(CETTIS)
    keys("Right")
    assert not session.index.stale.any()
    assert window.workspace.review.plot.view.detection is not None
    keys("Ctrl+5")
    assert window.workspace.models.versions.count() == 2


def test_k_steps_through_the_channels(open_window, tmp_path, settle):
    noise = np.random.default_rng(0).normal(0, 0.01, (80_000, 2))
    write_recording(tmp_path / "stereo/a.wav", samples=noise, rate=8000)
    window, shown = open_window(tmp_path / "stereo"), []
    for _ in range(4):
        shown.append(window.workspace.review.place.text().rpartition("· ")[2])
        press("K")
        settle(window.session)
    assert shown == ["all channels (K)", "channel 1 (K)", "channel 2 (K)", "all channels (K)"]


def test_imported_detections_are_confirmed_with_no_species_model(
    open_window, project_folder, tmp_path, settle
):
    with Project.open(project_folder) as project:
        path = project.clip(1).path
        table = write(
            tmp_path / "hawk.csv",
            "recording,name,start_time,end_time,score",
            f"{path},SORA,1,4,0.8",
        )
        import_labels(project, [table])
    window = open_window(project_folder)
    window.session.show_page(Page.SPECIES)
    settle(window.session)
    click(window.workspace.species.confirm)
    settle(window.session)
    assert window.workspace.review.verdict.probability.text() == "0.80"
    press("1")
    assert window.session.project.labels.get(1, "Sora") == Label.PRESENT
