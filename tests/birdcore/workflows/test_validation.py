import numpy as np
import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.project.scores import RecordingScores
from birdcore.workflows.activity import activity_of
from birdcore.workflows.estimate import estimate
from birdcore.workflows.validation import enlarge_sample, validation_queue
from tests.support.projects import made_up_project, scored_recording
from tests.support.results import label_truly, other_model, truth_of


@pytest.fixture
def index(tmp_path):
    with made_up_project(tmp_path / "project", recordings=60, clips_each=30) as project:
        yield ClipIndex(project)


def validate(index, size=200):
    label_truly(index, validation_queue(index.project, index, size, seed=1), truth_of(index))
    return estimate(index.project, index)


def test_there_is_no_estimate_without_a_sample_however_many_labels_there_are(index):
    label_truly(index, index.clip_id[:500], truth_of(index))
    estimates = estimate(index.project, index)
    assert estimates.presence is None
    assert "no validation sample" in estimates.status


def test_the_sample_is_stored_and_offered_again_in_the_same_order(index):
    first = validation_queue(index.project, index, 50)
    with Project.open(index.project.folder) as project:
        reopened = ClipIndex(project)
        assert reopened.clip_id[reopened.in_validation].tolist() == sorted(first)
        assert validation_queue(project, reopened, 50).tolist() == first.tolist()
        assert validation_queue(project, reopened, 80)[:50].tolist() == first.tolist()


def test_labels_outside_the_sample_change_nothing(index):
    before, truth = validate(index), truth_of(index)
    label_truly(index, index.clip_id[truth & ~index.in_validation], truth, "likely")
    assert estimate(index.project, index).presence == before.presence
    assert before.presence.low < truth.mean() < before.presence.high


def test_an_import_of_scattered_sample_clips_counts_but_an_import_of_all_birds_waits(index):
    clip_ids, truth = validation_queue(index.project, index, 200, seed=1), truth_of(index)
    label_truly(index, index.clip_id[truth], truth, "annotations.txt")
    assert estimate(index.project, index).answered < 5
    index.project.actions.undo()
    label_truly(index, clip_ids[1::3], truth, "sample.csv")
    assert estimate(index.project, index).answered == 67


def test_a_retrain_leaves_presence_alone_and_precision_describes_the_new_scores(index):
    before, truth, project = validate(index), truth_of(index), index.project
    better = project.models.add(other_model(), activate=True)
    index.refresh()
    assert "older model" in estimate(project, index).notes[0]
    scores = np.where(truth, 0.9, 0.1)
    project.scores.put(
        better.id,
        [
            RecordingScores(one.id, scores[index.rows_of_recording(one.id)], None)
            for one in project.recordings.all()
        ],
    )
    index.refresh()
    after = estimate(project, index)
    assert after.presence == before.presence
    assert [interval.estimate for interval in after.precision_and_recall] == pytest.approx([1, 1])
    assert after.notes == []


def test_added_recordings_are_outside_the_estimates_until_the_sample_is_enlarged(index):
    before, project = validate(index), index.project
    share = truth_of(index).mean()
    scored_recording(project, "later/loud.wav", [0.95] * 1800)
    index = ClipIndex(project)
    outside = estimate(project, index)
    assert outside.presence == before.presence
    assert "1,800 of the 3,600 clips" in outside.notes[0]
    after = validate(index, 100)
    assert after.covered == 3600
    assert after.presence.low < (share + 0.95) / 2 < after.presence.high


def test_the_clips_of_a_changed_file_leave_the_sample_and_the_population(index):
    validate(index)
    index.project.recordings.set_state(range(1, 31), State.CHANGED)
    estimates = estimate(index.project, ClipIndex(index.project))
    assert estimates.clips == estimates.covered == 900
    assert 70 < estimates.answered == estimates.sampled < 130


def test_a_sample_never_swallows_a_small_or_a_labelled_project(tmp_path):
    with made_up_project(tmp_path / "small", recordings=10) as project:
        assert len(validation_queue(project, ClipIndex(project))) == 21
    with made_up_project(tmp_path / "labelled", recordings=50, labels=300) as project:
        for _ in range(2):
            assert len(validation_queue(project, ClipIndex(project), 40)) == 0
        assert estimate(project, ClipIndex(project)).answered == 40


def test_each_target_has_its_own_sample_even_without_a_model(index):
    project = index.project
    project.targets.add("owl")
    owls = ClipIndex(project, "owl")
    label_truly(owls, validation_queue(project, owls, 100, seed=1), owls.clip_id % 4 == 0)
    estimates = estimate(project, owls)
    assert estimates.presence.low < 0.25 < estimates.presence.high
    assert estimates.precision_and_recall == (None, None)
    assert estimate(project, index).sampled == 0


def test_an_empty_project_has_nothing_to_sample(tmp_path):
    with Project.create(tmp_path) as project, pytest.raises(BirdcoreError, match="no clips"):
        enlarge_sample(project, ClipIndex(project), 10)


def test_labels_override_scores_and_only_listening_with_a_verdict_is_effort(tmp_path):
    with Project.create(tmp_path / "project") as project:
        effort = np.array([10, 10, 10, 10, 2], np.float32)
        scores = [0.9, 0.1, 0.9, np.nan, 0.6]
        one = scored_recording(project, "a/b.wav", scores, effort=effort, latitude=5, longitude=6)
        for clip_id, label in zip(
            one.clip_ids, (Label.ABSENT, Label.PRESENT, Label.UNSURE), strict=False
        ):
            project.labels.add([clip_id], label)
        activity = activity_of(project, ClipIndex(project))
        assert activity.detected.tolist() == [False, True, True]
        assert activity.unscored == 1
        assert activity.by_site().hours == pytest.approx(22 / 3600)
        assert activity.sites[one.site_id].latitude == 5
        assert activity_of(project, ClipIndex(project), confirmed_only=True).detected.sum() == 1
        project.targets.set_threshold("bird", 0.7)
        assert activity_of(project, ClipIndex(project)).detected.sum() == 1
