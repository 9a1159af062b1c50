import shutil
import zipfile

import numpy as np
import pytest

from birdcore.detection.model import BadModel, load_model
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import NO_OTHERS
from birdcore.results.metrics import auc
from birdcore.species import store
from birdcore.workflows.add import add_folders
from birdcore.workflows.evaluate import evaluate
from birdcore.workflows.models import add_model_file, predecessor, save_model, use_model
from birdcore.workflows.retrain import retrain, retrain_all
from birdcore.workflows.retrain.labels import Teaching
from birdcore.workflows.score import score_project
from birdcore.workflows.score.worker import PartReader
from birdcore.workflows.species.listing import species_list
from tests.support.species import scores_of, species_by_item

TIT, CRICKET = "Periparus ater", "Pholidoptera femorata"


@pytest.fixture(scope="module")
def template(shared, birdnet_store, tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as patch,
        Project.create(tmp_path_factory.mktemp("template") / "project") as project,
    ):
        patch.setattr(store, "models_folder", lambda: birdnet_store)
        add_folders(project, [shared / "corpus/train/nips4b"], species=True)
        items = [one.path.stem for one in project.recordings.all()]
    return project.folder, [species_by_item(shared).get(item, set()) for item in items]


@pytest.fixture
def project(template, species_model, tmp_path, monkeypatch):
    monkeypatch.setattr(PartReader, "_open", None)  # no audio may be read
    with Project.open(shutil.copytree(template[0], tmp_path / "project")) as opened:
        yield opened


@pytest.fixture
def teach(project, template):
    def label_ten_with_and_twenty_without(target, sound):
        truth = np.array([sound in names for names in template[1]])
        rng, rest = np.random.default_rng(0), np.ones(len(truth), bool)
        for label, count in ((Label.PRESENT, 10), (Label.ABSENT, 20)):
            rows = rng.choice(np.flatnonzero(truth == label), count, replace=False)
            project.labels.add(rows + 1, label, target=project.targets.add(target).name)
            rest[rows] = False
        return truth, rest

    return label_ten_with_and_twenty_without


def test_a_species_learns_on_its_old_scale_and_can_be_rolled_back(project, teach):
    before = scores_of(project, TIT)
    truth, rest = teach(TIT, TIT)
    outcome = retrain(project, TIT)
    assert outcome.activated and "Of your 30 labels, the old model got" in outcome.explanation
    assert ClipIndex(project, TIT).stale.all()
    score_project(project, TIT)
    after = ClipIndex(project, TIT)
    assert not after.stale.any()
    assert auc(truth[rest], after.probability[rest]) > auc(truth[rest], before[rest]) + 0.03
    assert abs((after.probability[rest] >= 0.5).sum() - (before[rest] >= 0.5).sum()) <= 4
    [listed] = [one for one in species_list(after) if one.sound.name == TIT]
    assert listed.best_probability == after.probability[after.label != Label.ABSENT].max()
    comparison = evaluate(project, after)
    assert (comparison.old.model, comparison.cross_validated) == ("BirdNET 2.4", 30)
    wrong = ((comparison.new.probability >= 0.5) != comparison.new.truth).sum()
    assert f"the new one {wrong}," in outcome.explanation
    use_model(project, predecessor(project, TIT).name, TIT)
    score_project(project, TIT)
    np.testing.assert_allclose(scores_of(project, TIT), before, atol=0.02)


def test_one_click_retrains_every_target_with_new_labels_and_no_other(project, teach):
    teach(TIT, TIT)
    truth, rest = teach("Cricket", CRICKET)
    assert np.isnan(scores_of(project, "Cricket")).all()
    assert {one.target: one.activated for one in retrain_all(project)} == {
        TIT: True,
        "Cricket": True,
    }
    assert np.isnan(scores_of(project, "Cricket")).all()  # nothing has listened for it yet
    score_project(project)
    assert auc(truth[rest], scores_of(project, "Cricket")[rest]) > 0.7
    project.labels.add(np.flatnonzero(truth & rest)[:2] + 1, Label.PRESENT, target="Cricket")
    assert [(one.target, one.activated) for one in retrain_all(project)] == [("Cricket", True)]


def test_a_head_is_shared_as_a_file(project, teach, template, tmp_path):
    teach(TIT, TIT)
    retrain(project, TIT)
    score_project(project, TIT)
    save_model(project, None, path := tmp_path / "tit.birdmodel", TIT)
    assert load_model(path).card.licence == "CC BY-NC-SA 4.0"
    with Project.open(shutil.copytree(template[0], tmp_path / "theirs")) as theirs:
        use_model(theirs, add_model_file(theirs, path, "Coal Tit").name, TIT)
        score_project(theirs, TIT)
        assert (scores_of(theirs, TIT) == scores_of(project, TIT)).all()
    with Project.create(tmp_path / "unnamed") as unnamed, pytest.raises(BadModel, match="Name the"):
        add_model_file(unnamed, path, TIT)
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "cut.birdmodel", "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: 5000 if name == "head.npy" else None])
    with pytest.raises(BadModel, match="damaged"):
        load_model(tmp_path / "cut.birdmodel")


def test_checklists_and_no_bird_count_against_a_species_and_a_box_for_it(project):
    project.labels.add([1, 2], Label.PRESENT, target=NO_OTHERS)
    project.labels.add([2], Label.PRESENT, target=TIT)
    project.labels.add([3], Label.ABSENT)
    project.boxes.add([Box(project.clip(4).recording.id, 0.1, 0.5, tag="coal tit")])
    project.targets.add("Cricket")
    teaching = Teaching(ClipIndex(project))
    labels = teaching.labels(TIT)
    assert labels.clip_ids.tolist() == [1, 2, 3, 4]
    assert labels.placed.present.tolist() == [False, True, False, True]
    assert not len(teaching.labels("Cricket").clip_ids)


def test_a_confident_species_is_never_bird_unlikely(project):
    index = ClipIndex(project)
    confident = index.heard.likeliest_bird >= 0.7
    assert confident.sum() > 50
    assert (index.probability[confident] >= 0.5).all()
    assert (index.probability != index.network_scores[0]).all()


def test_bird_learns_a_head_that_keeps_the_networks_scores(project, template):
    insects = np.array([CRICKET in names for names in template[1]])
    index = ClipIndex(project)
    wanted = np.r_[np.flatnonzero(insects), np.arange(0, len(index), 4)]
    truth = (index.probability > 0.5) & ~insects
    for label in (Label.ABSENT, Label.PRESENT):
        project.labels.add(np.unique(wanted[truth[wanted] == label]) + 1, label)
    use_model(project, retrain(project).model_name)
    assert ClipIndex(project).stale.all()
    assert score_project(project).clips == 0
    assert index.refresh().scores and not index.stale.any()
    assert (index.probability != ClipIndex(project).network_scores[0]).all()
    np.testing.assert_array_equal(index.probability, ClipIndex(project).probability)
    assert (index.probability[index.heard.likeliest_bird >= 0.7] >= 0.5).all()
