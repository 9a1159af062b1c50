import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.errors import BirdcoreError, Cancelled
from birdcore.formats.meanings import Meaning
from birdcore.progress import Progress
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing import apply_import, import_labels, plan_import
from tests.support.exchange import RAVEN_HEADER, labels_of, project_of, raven_table, write

UNLABELLED = ".... . .. ."
CLIPS = "path,start,end,label"


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "project") as project:
        yield project


@pytest.fixture
def sheet(project, tmp_path):
    def sheet(*lines, **options):
        path = write(tmp_path / "labels.csv", *lines)
        return import_labels(project, [path], ImportOptions(**options))

    return sheet


@pytest.fixture
def table(tmp_path):
    selections = [(9, 11, "wren"), (22, 23, "rain"), (29.99, 31, "owl?")]
    return raven_table(tmp_path / "north" / "dawn.Table.1.selections.txt", *selections)


def test_boxes_of_birds_label_their_clips_and_other_clips_stay_unlabelled(project, table):
    plan = import_labels(project, [table])
    assert labels_of(project) == "BB.U . .. ."
    assert [(box.tag, box.low_hz) for box in project.boxes.all()] == [
        *(("wren", 1000), ("rain", 1000), ("owl?", 1000))
    ]
    assert plan.summary == "New labels: 3. Boxes: 3."


def test_the_user_corrects_meanings_and_says_what_was_fully_checked(project, table):
    empty = raven_table(table.with_name("dusk.Table.1.selections.txt"))
    options = ImportOptions(fully_checked=True, meanings={"wren": Meaning.OTHER})
    import_labels(project, [table, empty], options)
    assert labels_of(project) == "NNNU N .. ."


def test_a_table_with_a_broken_row_is_not_taken_as_fully_checked(project, table):
    raven_table(table, (1, 2, "wren"), ("#REF!", 23, "wren"))
    plan = import_labels(project, [table], ImportOptions(fully_checked=True))
    assert labels_of(project) == "B... . .. ."
    assert "not taken as fully checked" in str(plan.problems[-1])


def test_a_selection_runs_on_into_the_next_file(project, tmp_path):
    row = "1\tSpectrogram 1\t1\t38\t42\t0\t9\twren\tD:\\north\\dawn.wav\t38\tD:\\north\\dusk.wav"
    header = f"{RAVEN_HEADER}\tBegin Path\tFile Offset (s)\tEnd Path"
    import_labels(project, [write(tmp_path / "all.txt", header, row)])
    assert labels_of(project) == "...B B .. ."
    assert [(box.start, box.end) for box in project.boxes.all()] == [(38, 40), (0, 2)]


def test_a_programs_detections_become_suggestions_and_never_labels(project, sheet):
    header = "Start (s),End (s),Scientific name,Common name,Confidence,File"
    sheet(header, "0,3,Strix aluco,Tawny Owl,0.99,dusk.wav", fully_checked=True)
    assert (labels_of(project), project.boxes.all()) == (UNLABELLED, [])
    assert [one[1:] for one in project.suggestions.all()] == [
        (0, 3, None, None, "Tawny Owl", 0.99, "BirdNET")
    ]


def test_bird_on_a_whole_long_file_names_no_clip_but_no_bird_clears_them_all(project, sheet):
    sheet("file,bird", "north/dawn.wav,yes", "dusk,TRUE", "south/dawn,0", "7,unsure")
    assert labels_of(project) == ".... B NN U"
    assert sheet("file,bird", "north/dawn.wav,unsure").changes.conflicts[0].whole_recording
    assert project.labels.of_recordings() == {1: Label.PRESENT}


def test_no_bird_needs_the_whole_clip_in_one_row_or_several(project, sheet):
    spans = ["0,5", "5,10", "10,13", "20.001,29.999"]
    plan = sheet(CLIPS, *(f"north/dawn.wav,{span},no" for span in spans))
    assert labels_of(project) == "N.N. . .. ."
    assert [one.row for one in plan.problems] == [4]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (["dawn.wav,0,10,bird"], "could be"),
        (["noon.wav,0,10,bird"], "not a recording of this project"),
        (["south/dusk.wav,0,10,bird"], "in another folder"),
        (["east/dusk.wav,0,10,bird", "west/dusk.wav,0,10,bird"], "probably not"),
        (["dusk.wav,50,60,bird"], "only 10 s long"),
        (["dusk.wav,0,10,bird", "dusk.wav,0,10,no_bird"], "neither is used"),
    ],
)
def test_nothing_doubtful_is_guessed(project, sheet, rows, reason):
    plan = sheet(CLIPS, *rows)
    assert (labels_of(project), plan.is_usable) == (UNLABELLED, False)
    assert reason in str(plan.problems[0])


def test_paths_from_another_machine_match_by_their_longest_end(project, sheet):
    sheet(CLIPS, r"E:\2024/SOUTH\Dawn.WAV,10,20,bird", "/mnt/card/dusk.mp3,0,10,no")
    assert labels_of(project) == ".... N .B ."


def test_a_whole_path_is_not_confused_with_a_longer_one(tmp_path):
    with project_of(tmp_path / "p", {"a/x.wav": 5, "old/a/x.wav": 5}, Path("/")) as project:
        import_labels(project, [write(tmp_path / "labels.csv", "/a/x.wav,1")])
        assert labels_of(project) == "B ."


def test_the_user_settles_an_ambiguous_name(project, sheet):
    sheet(CLIPS, "dawn.wav,0,10,bird", recordings={"dawn.wav": "south/dawn.wav"})
    assert labels_of(project) == ".... . B. ."


def test_folders_sorted_into_bird_and_no_bird_label_their_recordings(project, tmp_path):
    for name in ("sorted/Bird/dusk.wav", "sorted/no-bird/south/dawn.wav", "Birds/007.flac"):
        write(tmp_path / name)
    assert "no label files" in str(import_labels(project, [tmp_path / "Birds"]).problems[0])
    import_labels(project, [tmp_path / "sorted"])
    assert labels_of(project) == ".... B NN ."


def test_a_folder_of_tables_is_one_undo_step_and_a_second_import_changes_nothing(project, table):
    write(table.with_name("dusk.txt"), "1\t2\twren")
    write(table.with_name("CONFIG.TXT"), "Gain : Medium")
    write(table.with_name("files.csv"), "file,label", "south/dawn.wav,yes")
    assert import_labels(project, [table.parent]).problems == []
    before = project.revisions()
    assert import_labels(project, [table.parent]).summary.startswith("Nothing new")
    assert project.revisions() == before
    project.actions.undo()
    assert (labels_of(project), project.boxes.all()) == (UNLABELLED, [])
    assert project.labels.of_recordings() == {}


def test_an_existing_label_is_replaced_only_on_request(project, sheet):
    project.labels.add([5], Label.PRESENT, annotator="me")
    for _ in range(2):
        plan = sheet(CLIPS, "dusk.wav,0,10,no_bird")
        assert (labels_of(project), len(plan.changes.conflicts)) == (".... B .. .", 1)
        assert [one.opinion for one in project.labels.history()] == [False, True]
    assert sheet(CLIPS, "dusk.wav,0,10,no_bird", replace=True).changes.replaced == 1
    assert labels_of(project) == ".... N .. ."


def test_a_label_given_after_the_preview_is_not_overwritten(project, table):
    plan = plan_import(project, [table])
    assert labels_of(project) == UNLABELLED
    project.labels.add([1], Label.ABSENT)
    assert len(apply_import(project, plan).changes.conflicts) == 1
    assert labels_of(project) == "NB.U . .. ."


def test_labels_go_to_their_own_target(project, sheet, table):
    sheet("file,label,target", "dusk.wav,present,Frog", "007,absent,frog")
    import_labels(project, [table], ImportOptions(target="wren"))
    assert project.targets.names() == ["bird", "Frog", "wren"]
    found = [labels_of(project, target) for target in ("bird", "frog", "wren")]
    assert found == [UNLABELLED, ".... B .. N", "BB.. . .. ."]


def test_a_mistyped_label_column_is_refused(project, table):
    with pytest.raises(BirdcoreError, match=r"They have: .*Species"):
        plan_import(project, [table], ImportOptions(label_column="Specis"))


def test_cancelling_halfway_through_saving_leaves_nothing(project, table):
    progress = Progress(lambda update: update.stage == "Saving labels" and progress.cancel())
    with pytest.raises(Cancelled):
        import_labels(project, [table], progress=progress)
    assert (labels_of(project), project.actions.next_undo()) == (UNLABELLED, None)


@given(start=st.integers(0, 399), length=st.integers(0, 250))
def test_a_box_marks_exactly_the_clips_that_it_lies_in(project, table, start, length):
    raven_table(table, (start / 10, (start + length) / 10, "wren"))
    marked = {one.clip_id for one in plan_import(project, [table]).changes.verdicts}
    tenths = range(start, min(start + max(length, 1), 400))
    assert marked == {tenth // 100 + 1 for tenth in tenths}


KILLED_IMPORT = """
import sys
from pathlib import Path
from birdcore.progress import Progress
from birdcore.project.project import Project
from birdcore.workflows.importing import import_labels
with Project.open(sys.argv[1]) as project:
    progress = Progress(lambda update: print(update.stage, update.done, flush=True))
    import_labels(project, [sys.argv[2]], progress=progress)
"""


@pytest.mark.parametrize("moment", ["Saving labels 4096", "Saving boxes 0", "Saving boxes 8192"])
def test_a_killed_import_leaves_all_or_nothing_and_can_be_run_again(tmp_path, moment):
    clips = 8200
    with project_of(tmp_path / "project", {"long.wav": 10 * clips + 10}) as project:
        project.labels.add([clips + 1], Label.ABSENT)
    table = raven_table(tmp_path / "long.txt", *((10 * n, 10 * n + 1, "") for n in range(clips)))
    command = [sys.executable, "-c", KILLED_IMPORT, project.folder, table]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert moment in (line.strip() for line in process.stdout)
        process.kill()

    with Project.open(project.folder) as project:
        found = len(project.labels.current()[0]), len(project.boxes.all())
        assert found in [(1, 0), (clips + 1, clips)]
        import_labels(project, [table])
        assert (len(list(project.labels.history())), len(project.boxes.all())) == (clips + 1, clips)
