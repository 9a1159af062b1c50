import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.review.agreement import agreements, awaiting_opinion, conflicts
from birdcore.review.queues import count_left, queue
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import apply_import, plan_import
from tests.support.projects import made_up_project, scored_recording


def give(project, annotator, labels, *, opinion=False):
    project.labels.add_verdicts(
        Verdict(clip_id, Label(label), annotator=annotator, opinion=opinion)
        for clip_id, label in enumerate(labels, 1)
    )


@pytest.fixture(autouse=True)
def hundred_clips(project):
    scored_recording(project, "a.wav", [0.5] * 100)


@pytest.mark.parametrize("seed", range(3))
def test_kappa_is_cohens(project, seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(3, size=100)
    second = np.where(rng.random(100) < 0.4 * seed, first, rng.integers(3, size=100))
    give(project, "A", first)
    give(project, "B", second[:80], opinion=True)
    [pair] = agreements(project)
    assert (pair.first, pair.second, pair.clips) == ("A", "B", 80)
    assert pair.kappa == pytest.approx(cohen_kappa_score(first[:80], second[:80]))


def test_kappa_is_undefined_when_both_only_ever_say_one_thing(project):
    give(project, "A", [1, 1])
    give(project, "B", [1, 1], opinion=True)
    [pair] = agreements(project)
    assert (pair.kappa, pair.strength) == (None, "undefined")


def test_changing_ones_own_mind_is_no_conflict(project):
    give(project, "A", [1])
    give(project, "A", [0])
    assert (conflicts(project), agreements(project)) == ({}, [])


def test_a_conflict_waits_for_a_decision_which_leaves_kappa_alone_and_can_be_undone(project):
    give(project, "A", [1, 0, 1, 0])
    give(project, "B", [1, 0, 0, 0], opinion=True)
    assert conflicts(project) == {3: {"A": Label.PRESENT, "B": Label.ABSENT}}
    index = ClipIndex(project)
    waiting = queue(index, "conflicts")
    project.labels.add(waiting, Label.ABSENT, annotator="A", queue="conflicts")
    assert (project.labels.get(3), count_left(index, "conflicts", waiting)) == (Label.ABSENT, 0)
    assert [(pair.kappa, pair.strength) for pair in agreements(project)] == [(0.5, "moderate")]
    project.actions.undo()
    assert count_left(index, "conflicts", waiting) == 1


def test_only_clips_that_others_alone_have_labelled_await_an_opinion(project):
    give(project, "A", [1, 0, 1])
    give(project, "B", [0], opinion=True)
    index = ClipIndex(project)
    assert (sorted(awaiting_opinion(index, "B")), awaiting_opinion(index, "A")) == ([2, 3], [])


def test_a_colleagues_history_merges_without_replacing_a_label(tmp_path):
    with made_up_project(tmp_path / "theirs") as theirs, made_up_project(tmp_path / "ours") as ours:
        give(ours, "A", [1, 0, 1])
        give(theirs, "B", [1, 0, 0, 1])
        export(theirs, "history", tmp_path / "history.csv")
        for _ in range(2):
            apply_import(ours, plan_import(ours, [tmp_path / "history.csv"]))
            assert ours.labels.current()[1].tolist() == [1, 0, 1, 1]
            assert list(conflicts(ours)) == [3]
            assert [(pair.clips, pair.agreed) for pair in agreements(ours)] == [(3, 2)]
