import pytest

from birdcore.project.label import Label
from birdgui.dialogs.training import TrainingOptions
from birdgui.shell.status import JobProgress
from tests.support.keys import choose, click
from tests.support.processes import training_processes


@pytest.fixture
def panel(window):
    session = window.session
    session.label_each({clip: Label(1 - place % 2) for place, clip in enumerate(session.queue)})
    return window.workspace.retraining


@pytest.fixture
def training_process(window, panel, qtbot):
    click(window.workspace.retrain_button)
    qtbot.waitUntil(lambda: bool(training_processes()), timeout=30_000)
    return training_processes()[0]


def unchanged(session):
    labelled = session.project.labels.current().clip_ids
    return len(labelled) == len(session.queue) and len(session.project.models.all()) == 1


def test_retrain_says_which_labels_are_missing(window, keys):
    keys("B", "B", "B", "Ctrl+R")
    assert 'more labelled "No bird"' in window.workspace.retraining.outcome.text()
    assert "3 new labels" in window.workspace.retrain_button.text()


def test_cancel_ends_training_and_changes_nothing(window, panel, training_process, settle):
    click(panel.findChild(JobProgress).cancel)
    settle(window.session)

    assert panel.heading.text() == "Training was cancelled"
    assert not training_process.is_running() and unchanged(window.session)
    assert window.workspace.retrain_button.isEnabled()


def test_when_training_is_killed_the_window_says_so(window, panel, training_process, settle):
    training_process.kill()
    settle(window.session)

    assert panel.heading.text().startswith("Training failed") and panel.outcome.text()
    assert unchanged(window.session)


def test_training_with_options_reports_each_fold(window, panel, keys, settle):
    keys("Ctrl+Shift+R")
    dialog = window.findChild(TrainingOptions)
    choose(dialog.architecture, "tanh-cnn")
    dialog.epochs.setValue(1)
    dialog.folds.setValue(2)
    dialog.from_scratch.setChecked(True)
    click(dialog.train)
    settle(window.session, timeout=600_000)

    assert "Fold 2: accuracy" in panel.outcome.text()
    card = window.session.project.models.all()[-1].load().card
    assert (card.architecture, card.settings["epochs"]) == ("tanh-cnn", 1) and not card.parent
