import json
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from birdcore.project.annotations.boxes import Box
from birdcore.project.errors import ProjectBusy
from birdcore.project.label import Label
from birdcore.project.project import Project
from tests.support.projects import made_up_project, written_to_elsewhere


def label(project, clip, value=Label.PRESENT):
    with project.actions.at_once():
        project.labels.add([clip], value)


def test_steps_wait_in_the_inbox_show_meanwhile_and_outlive_their_program(project):
    with written_to_elsewhere(project):
        label(project, 1)
        with project.actions.at_once():
            project.notes.set(1, "far off")
            project.tags.set(1, ["rain"])
            [box] = project.boxes.add([Box(1, 0, 2)])
        with project.actions.at_once():
            project.boxes.update(replace(box, tag="wren"))
        seen = project.notes.get(1), project.tags.get(1), project.boxes.all(1)
        assert seen == ("far off", ["rain"], [replace(box, tag="wren")])
        assert [one.clip_id for one in project.labels.waiting()] == [1]
        project.database.close()  # as a kill leaves it
    with Project.open(project.folder) as again:
        assert (again.notes.get(1), again.tags.get(1), again.boxes.all(1)) == seen
        assert (again.labels.get(1), again.labels.waiting()) == (Label.PRESENT, [])


def test_a_step_whose_file_outlives_its_storing_is_stored_once(project):
    with written_to_elsewhere(project):
        label(project, 1)
    [path] = (project.folder / "inbox").iterdir()
    content = path.read_bytes()
    project.actions.deliver()
    path.write_bytes(content)
    project.actions.deliver()
    assert len(list(project.labels.history())) == 1 and not path.exists()


@given(st.lists(st.sampled_from(["undo", "redo", 1, 2, 3]), max_size=7))
def test_steps_through_the_inbox_end_as_they_would_have_directly(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("inbox")
    direct, delayed = (made_up_project(folder / n, recordings=1, scored=False) for n in "ab")
    with direct, delayed:
        with written_to_elsewhere(delayed), delayed.database.impatient():
            for number, step in enumerate(steps):
                try:
                    for project in (delayed, direct):
                        if isinstance(step, str):
                            getattr(project.actions, step)()
                        else:
                            label(project, step, Label(number % 3))
                except ProjectBusy:
                    assert step in ("undo", "redo")
        delayed.actions.deliver()
        histories = (
            [one._replace(time=0) for one in project.labels.history(undone=True)]
            for project in (direct, delayed)
        )
        assert next(histories) == next(histories)
        assert direct.actions.next_redo() == delayed.actions.next_redo()


def test_a_foreign_or_damaged_step_is_set_aside_and_runs_nothing(project):
    (inbox := project.folder / "inbox").mkdir()
    bad = [
        "{",
        json.dumps(["x", [["roots", ["path"], [["/"]]]]]),
        json.dumps(["x", [["notes", ["clip_id) SELECT 1 --"], [[1]]]]]),
    ]
    for number, text in enumerate(bad):
        (inbox / f"{number}.done").write_text(text)
    project.labels.add([1], Label.PRESENT)
    assert {path.suffix for path in inbox.iterdir()} == {".damaged"}
    assert project.actions.undo().description == "Bird" and len(project.recordings.roots()) == 1
