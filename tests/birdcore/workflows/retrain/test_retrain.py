import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
import soundfile

from birdcore.detection.model import shipped_model
from birdcore.errors import BirdcoreError, Cancelled
from birdcore.features.settings import DEFAULT
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups, recovery
from birdcore.training.process.driver import TrainingFailed
from birdcore.training.scenes.birds import bird_call
from birdcore.workflows.add import add_folders
from birdcore.workflows.retrain import retrain
from birdcore.workflows.retrain.labels import Teaching
from birdcore.workflows.score import score_project
from tests.support.processes import training_processes

RATE = 16_000
CLIPS = np.arange(1, 41)
HAS_BIRD = CLIPS % 2 == 0
HAS_HUM = CLIPS % 4 < 2


@pytest.fixture
def project(tmp_path):
    audio = tmp_path / "audio"
    audio.mkdir()
    for number, bird, hum in zip(CLIPS, HAS_BIRD, HAS_HUM, strict=True):
        rng = np.random.default_rng(number)
        samples = rng.normal(0, 0.01, 2 * RATE)
        call = bird_call(rng, RATE, "song")[: len(samples)]
        samples[: len(call)] += 0.2 * call * bird
        samples += 0.1 * np.sin(np.arange(len(samples)) * 0.25) * hum
        soundfile.write(audio / f"{number:02}.wav", samples, RATE)
    with Project.create(tmp_path / "project") as created:
        add_folders(created, [audio])
        yield created


def label(project, present, target="bird", among=CLIPS):
    project.labels.add(np.intersect1d(CLIPS[present], among), Label.PRESENT, target=target)
    project.labels.add(np.intersect1d(CLIPS[~present], among), Label.ABSENT, target=target)


def test_training_says_which_labels_are_missing(project):
    project.labels.add(CLIPS[:10], Label.PRESENT)
    project.labels.add(CLIPS[10:11], Label.ABSENT)
    project.labels.add(CLIPS[11:20], Label.UNSURE)

    with pytest.raises(BirdcoreError, match='2 more labelled "No bird"'):
        retrain(project)


def test_unsure_and_validation_clips_are_never_trained_on(project):
    label(project, HAS_BIRD)
    project.labels.add([1], Label.UNSURE)
    project.samples.add(np.array([2, 3]), np.zeros(2), np.full(2, 0.05))

    assert Teaching(ClipIndex(project)).labels("bird").clip_ids.tolist() == CLIPS[3:].tolist()


def test_an_own_target_is_learnt_and_retrained_from_the_same_start(project):
    project.targets.add("hum")
    label(project, HAS_HUM, "hum", among=CLIPS[:24])
    updates = []

    first = retrain(project, "hum", progress=Progress(updates.append))
    score_project(project, "hum")

    probability = ClipIndex(project, "hum").probability
    assert first.activated and project.models.active().name == "default"
    assert probability[24:][HAS_HUM[24:]].min() > 0.5 > probability[24:][~HAS_HUM[24:]].max()
    losses = [update.loss for update in updates if update.loss is not None]
    assert np.mean(losses[-5:]) < np.mean(losses[:5])
    assert any(update.detail.startswith("epoch 2 of") for update in updates)

    label(project, HAS_HUM, "hum", among=CLIPS[24:])
    second = retrain(project, "hum")

    card = project.models.named(second.model_name, "hum").load().card
    assert card.parent == "default"
    assert len(card.trained_on) == 40
    assert "Of your 16 newer labels" in second.explanation


def test_a_worse_model_is_kept_but_not_used(project):
    label(project, HAS_BIRD)

    command = [sys.executable, "-c", "from birdcore.cli.app import main; main()", "train"]
    options = ["--architecture", "tanh-cnn", "--from-scratch", "--epochs", "1", "--folds", "2"]
    done = subprocess.run([*command, project.folder, *options], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["fold", "1", "2"]
    assert "the old one stays in use" in done.stderr
    assert [(m.name, m.active) for m in project.models.all()] == [
        ("default", True),
        ("retrained-1", False),
    ]


def test_cancelling_ends_the_process_and_changes_nothing(project):
    label(project, HAS_BIRD)
    progress = Progress(lambda update: "TensorFlow" in update.stage and progress.cancel())

    with pytest.raises(Cancelled):
        retrain(project, progress=progress)

    assert not training_processes()
    assert len(project.models.all()) == 1
    assert not list(project.cache_folder.glob("training-*"))


def test_a_killed_training_process_is_explained_and_harms_nothing(project):
    label(project, HAS_BIRD)

    def kill(update):
        if update.loss is not None:
            for process in training_processes():
                process.kill()

    with pytest.raises(TrainingFailed, match=r"(lack of memory|crashed).*unchanged"):
        retrain(project, epochs=1000, progress=Progress(kill))

    assert len(project.labels.current()[0]) == 40
    assert [model.name for model in project.models.all()] == ["default"]


def test_training_ends_when_the_program_that_started_it_is_killed(project):
    label(project, HAS_BIRD)
    script = (
        "import sys; from birdcore.progress import Progress;"
        "from birdcore.project.project import Project;"
        "from birdcore.workflows.retrain import retrain;"
        "tell = Progress(lambda update: update.loss and print(flush=True));"
        "retrain(Project.open(sys.argv[1]), epochs=10_000, progress=tell)"
    )
    with subprocess.Popen([sys.executable, "-c", script, project.folder], stdout=-1) as program:
        program.stdout.readline()
        (child,) = psutil.Process(program.pid).children()
        program.kill()

    _, alive = psutil.wait_procs([child], timeout=30)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    with Project.open(project.folder) as reopened:
        assert len(reopened.labels.current()[0]) == 40
        assert reopened.models.active().name == "default"


def test_a_tensorflow_that_cannot_load_is_named(project, tmp_path, monkeypatch):
    label(project, HAS_BIRD)
    (tmp_path / "tensorflow.py").write_text("raise ImportError('this CPU lacks AVX')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    with pytest.raises(TrainingFailed, match="lacks AVX"):
        retrain(project)


def test_labels_in_the_validation_sample_do_not_count_as_new(project):
    project.samples.add(np.array([2, 3]), np.zeros(2), np.full(2, 0.05))

    project.labels.add([1, 2, 3], Label.PRESENT)

    assert project.labels.count_since(0) == 1


@pytest.fixture
def earlier():
    return replace(shipped_model(), features=replace(DEFAULT, taper="hamming"))


def test_an_updated_shipped_model_is_offered_once_and_not_switched_to(tmp_path, earlier):
    with Project.create(tmp_path / "project") as project:
        project.models.add(earlier, activate=True)

        project.models.all()
        old, new = project.models.all()

    assert (old.name, old.content_id, old.active) == ("default", earlier.id, True)
    assert (new.name, new.content_id, new.active) == ("default-2", shipped_model().id, False)
    assert "update" in new.note


def test_an_earlier_model_is_retrained_on_its_own_features(project, earlier):
    project.models.add(earlier, activate=True)
    label(project, HAS_BIRD)

    new = project.models.named(retrain(project, epochs=1).model_name).load()

    assert new.features == earlier.features != DEFAULT
    assert new.card.settings["parent_id"] == earlier.id


@pytest.mark.timeout(900)  # it trains three times, which is slow under Wine
def test_a_cancelled_run_carries_on_unless_a_label_has_changed(project, tmp_path, monkeypatch):
    label(project, HAS_BIRD)
    saving_at_once = "import birdcore.training.checkpoint as c; c.EVERY_SECONDS = 0"
    (tmp_path / "sitecustomize.py").write_text(saving_at_once)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def steps_taken(cancel_at=None):
        steps = []

        def note(update):
            if update.loss is not None and update.stage == "Training":
                steps.append(update.done)
                if update.done == cancel_at:
                    progress.cancel()

        progress = Progress(note)
        with suppress(Cancelled):
            retrain(project, epochs=20, progress=progress)
        return steps

    assert steps_taken(cancel_at=10)[0] == 1
    project.labels.add([1], Label.PRESENT)
    assert steps_taken(cancel_at=3)[0] == 1
    project.labels.add([1], Label.ABSENT)
    resumed = steps_taken()

    assert resumed[0] > 10 and resumed[-1] == 60
    assert project.models.all()[-1].name == "retrained-1"
    assert len(list(project.cache_folder.glob("checkpoints-*"))) == 1  # the changed labels' run


def test_labels_given_during_training_are_new_and_a_restore_keeps_the_starting_point(project):
    label(project, HAS_BIRD, among=CLIPS[:20])
    backups.back_up(project.folder)

    def label_meanwhile(update):
        if update.loss is not None and update.done == 1 and update.stage == "Training":
            label(project, HAS_BIRD, among=CLIPS[20:23])

    outcome = retrain(project, epochs=3, progress=Progress(label_meanwhile))
    project.models.activate(outcome.model_name)
    project.database.close()
    (project.folder / "project.sqlite").unlink()
    recovery.restore(project.folder)
    with Project.open(project.folder) as restored:
        assert restored.labels.count_since(restored.models.labels_read_at("bird")) == 3
        again = retrain(restored, epochs=2)
        assert restored.models.named(again.model_name).load().card.parent == "default"
