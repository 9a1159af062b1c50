from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.errors import BirdcoreError
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from tests.support.projects import made_up_project

AWKWARD = "O'Brien\"); DROP TABLE labels;-- <b>é鳥"


def test_a_new_label_replaces_the_old_one_but_both_stay_on_record(project):
    project.labels.add([3], Label.PRESENT, annotator=AWKWARD, queue="random")
    project.labels.add([3], Label.ABSENT, annotator="B")
    assert project.labels.get(3) is Label.ABSENT
    history = [(one.label, one.annotator, one.queue) for one in project.labels.history()]
    assert history == [(Label.PRESENT, AWKWARD, "random"), (Label.ABSENT, "B", "")]


def test_each_target_has_labels_of_its_own(project):
    project.targets.add("Owl  duet")
    project.labels.add([3], Label.PRESENT, target="owl duet")
    assert (project.labels.get(3), project.labels.get(3, "Owl duet")) == (Label.NONE, 1)
    with pytest.raises(BirdcoreError, match="It has: bird, Owl duet"):
        project.labels.get(3, "frog")


def test_a_second_opinion_is_not_the_label(project):
    project.labels.add([3], Label.PRESENT)
    project.labels.add_verdicts([Verdict(3, Label.ABSENT, opinion=True)])
    assert project.labels.get(3) is Label.PRESENT


def test_one_unknown_clip_refuses_the_whole_step(project):
    with pytest.raises(BirdcoreError, match="no clip 73"):
        project.labels.add([1, 73], Label.PRESENT)
    assert (list(project.labels.history()), project.actions.next_undo()) == ([], None)


def test_undo_and_redo_outlast_closing(project):
    project.labels.add([1, 2], Label.PRESENT)
    project.labels.add([2], Label.UNSURE)
    project.actions.undo()
    project.close()
    with Project.open(project.folder) as again:
        assert again.labels.get(2) is Label.PRESENT
        assert again.actions.next_undo().description == "Bird on 2 clips"
        assert again.actions.redo().clip_id == 2
        assert again.labels.get(2) is Label.UNSURE


def test_everything_in_a_group_is_one_undo_step(project):
    def everything():
        parts = (project.boxes, project.suggestions, project.notes, project.tags)
        return [*(part.all() for part in parts), project.labels.of_recordings()]

    with project.actions.group("Import"):
        project.boxes.add([Box(1, 1, 2)])
        project.suggestions.add([Suggestion(1, 0, 3)])
        project.notes.set(1, AWKWARD)
        project.tags.set(1, ["rain"])
        project.labels.add_to_recordings({2: Label.PRESENT})
    assert all(everything())
    assert project.actions.undo().description == "Import"
    assert not any(everything())


def test_a_box_keeps_its_id_through_edits_which_undo_one_by_one(project):
    [box] = project.boxes.add([Box(1, 1.0, 2.0, 500.0, 4000.0, "wren")])
    moved = replace(box, start=1.5)
    project.boxes.update(moved)
    project.boxes.delete(moved)
    for expected in ([], [moved], [box], []):
        assert project.boxes.all(1) == expected
        project.actions.undo()


def test_tags_are_set_and_offered_for_completion(project):
    project.tags.set(1, ["rain", " Wren ", ""])
    project.tags.set(1, ["Wren", "gate"])
    project.tags.set(2, ["gate"])
    project.boxes.add([Box(1, 0, 1, tag="frog")])
    assert project.tags.all() == {1: ["Wren", "gate"], 2: ["gate"]}
    assert project.tags.names() == ["frog", "gate", "rain", "Wren"]


@pytest.fixture(scope="module")
def reused(tmp_path_factory):
    with made_up_project(tmp_path_factory.mktemp("reused") / "project", scored=False) as project:
        yield project


LABELLING = st.tuples(st.lists(st.integers(1, 5), min_size=1), st.sampled_from(Label))


@given(st.lists(LABELLING | st.sampled_from(["undo", "redo"]), max_size=12))
def test_any_run_of_labels_undo_and_redo_matches_a_plain_stack(reused, steps):
    reused.labels.add(range(1, 6), Label.NONE)
    index, done, undone = ClipIndex(reused), [{}], []
    for step in steps:
        if step == "undo" and len(done) > 1:
            reused.actions.undo()
            undone.append(done.pop())
        elif step == "redo":
            reused.actions.redo()
            done += undone[-1:]
            undone = undone[:-1]
        elif step != "undo":
            reused.labels.add(*step)
            done.append(done[-1] | dict.fromkeys(*step))
            undone = []
        index.refresh()
        assert index.label[:5].tolist() == [done[-1].get(clip, -1) for clip in range(1, 6)]
    assert (ClipIndex(reused).label == index.label).all()
