import csv

import numpy as np
import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.project.scores import RecordingScores
from birdcore.review.filters import ClipFilter
from birdcore.review.queues import queue
from birdcore.workflows.estimate import estimate
from birdcore.workflows.exporting import write_clips_csv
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


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("marked", ["only the birds", "only the easy ones", "birds everywhere"])
def test_a_sample_with_gaps_gives_no_estimate_until_they_are_filled(index, marked, seed):
    clip_ids, truth = validation_queue(index.project, index, 200, seed=seed), truth_of(index)
    chosen = {
        "only the birds": clip_ids[truth[index.rows(clip_ids)]],
        "only the easy ones": clip_ids[abs(index.probability[index.rows(clip_ids)] - 0.5) > 0.2],
        "birds everywhere": index.clip_id[truth],
    }[marked]
    label_truly(index, chosen, truth, "sample.csv")
    partial = estimate(index.project, index)
    assert partial.presence is None
    assert ("Label the skipped clips next" in partial.status) == (marked != "birds everywhere")
    label_truly(index, validation_queue(index.project, index), truth, "validation")
    assert estimate(index.project, index).answered == 200


def test_a_finished_draw_still_counts_when_a_later_one_has_gaps(index):
    enlarge_sample(index.project, index, 60, seed=1)
    clip_ids, truth = validation_queue(index.project, index, 200, seed=1), truth_of(index)
    label_truly(index, clip_ids[:60], truth, "validation")
    stopped = estimate(index.project, index)
    later = clip_ids[61:]
    label_truly(index, later[truth[index.rows(later)]], truth, "validation")
    skipping = estimate(index.project, index)
    assert (skipping.presence, skipping.answered) == (stopped.presence, 60)


@pytest.mark.parametrize("sample_first", [False, True])
def test_a_model_is_never_judged_on_clips_that_it_learnt_by_heart(index, sample_first):
    project, truth = index.project, truth_of(index)
    if sample_first:  # as with a colleague's model, or a sample that format 1 drew
        enlarge_sample(project, index, 400, seed=1)
    learnt = index.clip_id % 2 == 0
    label_truly(index, index.clip_id[learnt], truth)
    model = other_model(trained_on=map(project.clip, index.clip_id[learnt]))
    stored = project.models.add(model, activate=True)
    scores = np.where(learnt, truth, truth & (index.clip_id % 8 == 1)) * 0.8 + 0.1
    rows = {one.id: index.rows_of_recording(one.id) for one in project.recordings.all()}
    project.scores.put(stored.id, [RecordingScores(one, scores[at]) for one, at in rows.items()])
    index.refresh()
    if not sample_first:
        enlarge_sample(project, index, 400, seed=1)
        assert not learnt[index.rows(project.samples.clip_ids())].any()
    label_truly(index, validation_queue(project, index), truth, "validation")
    found = estimate(project, index)
    recall = found.precision_and_recall[1]
    assert recall.low < (scores[truth & ~learnt] > 0.5).mean() < recall.high < 0.4
    assert found.presence.low < truth.mean() < found.presence.high and found.covered == 1800


def test_no_other_queue_shows_the_score_of_a_clip_that_awaits_blind_review(index, capsys):
    sampled = validation_queue(index.project, index, 300, seed=1)
    index.refresh()
    for listed in (queue(index, "likely"), queue(index, "time", ClipFilter(min_probability=0))):
        assert len(listed) == 1500 and not np.isin(listed, sampled).any()
    write_clips_csv(index.project, index, queue(index, "random"), blind=True)
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert sum(not row["probability"] and not row["verdict"] for row in rows) == 300


def test_verdicts_accepted_in_bulk_answer_no_clip_of_the_sample(index):
    guesses = zip(index.clip_id.tolist(), index.model_verdicts().tolist(), strict=True)
    index.project.labels.add_verdicts(Verdict(c, Label(v), accepted=True) for c, v in guesses)
    index.refresh()
    assert len(validation_queue(index.project, index, 100)) == 100
    assert estimate(index.project, index).presence is None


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
