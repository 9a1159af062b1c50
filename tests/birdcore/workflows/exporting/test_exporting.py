import csv
import errno
import os
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
import soundfile

from birdcore.errors import BirdcoreError, Cancelled
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import import_labels
from birdcore.workflows.scan.folders import scan
from tests.support.exchange import SURVEY, labels_of, project_of, score, write
from tests.support.projects import new_recording
from tests.support.sounds import write_survey

LABELLED = "BN.U N .. ."


@pytest.fixture
def project(tmp_path):
    """People disagree with the model on clips 1 and 2. It alone finds a bird in 3 and 7."""
    with project_of(tmp_path / "mine", start_time=datetime(2024, 5, 1, 5)) as project:
        score(project, {1: [0.1, 0.9, 0.8, 0.5], 2: [0.2], 3: [0.6, 0.75]})
        project.targets.set_threshold("bird", 0.7)
        for clips, label in (([1], Label.PRESENT), ([2, 5], Label.ABSENT), ([4], Label.UNSURE)):
            project.labels.add(clips, label, annotator="Ann", queue="random")
        project.boxes.add([Box(1, 1.25, 2.5, 1000, 3000, "=Mésange"), Box(1, 12, 13, tag="gate")])
        yield project


@pytest.fixture
def colleague(tmp_path):
    with project_of(tmp_path / "theirs", root=tmp_path / "their drive") as project:
        yield project


@pytest.fixture
def table(project, tmp_path):
    def table(format, delimiter=",", **options):
        export(project, format, tmp_path / "out.csv", **options)
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, delimiter=delimiter))

    return table


def columns(rows, *names):
    return [" ".join(row[name] for name in names).strip() for row in rows]


def test_the_csv_uses_the_stored_threshold_and_lets_a_label_override_the_model(table):
    assert columns(table("csv"), "probability", "label", "verdict", "verdict_by") == [
        *("0.1 bird bird person", "0.9 no_bird no_bird person", "0.8  bird model"),
        *("0.5 unsure unsure person", "0.2 no_bird no_bird person", "0.6  no_bird model"),
        *("0.75  bird model", ""),
    ]


def test_the_csv_gives_a_utc_offset_only_where_it_is_known(project, table):
    project.sites.update(replace(project.sites.named("north"), zone="America/St_Johns"))
    assert columns(table("csv", clip_ids=[7, 2]), "site", "start", "end", "recorded_at") == [
        "south 10.0 20.0 2024-05-01T05:00:10",
        "north 10.0 20.0 2024-05-01T05:00:10-02:30",
    ]


def test_excel_gets_accents_and_no_formulas(project, table, tmp_path):
    project.notes.set(1, "=Mésange()")
    assert table("csv")[0]["note"] == "'=Mésange()"
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize(
    ("format", "output", "regions"),
    [
        ("csv", "out.csv", False),
        ("history", "out.csv", False),
        ("raven", "out.txt", True),
        ("raven", "out", True),
        ("audacity", "out", True),
    ],
)
def test_labels_and_boxes_come_back_and_the_models_verdicts_stay_guesses(
    project, colleague, tmp_path, format, output, regions
):
    export(project, format, tmp_path / output)
    assert import_labels(colleague, [tmp_path / output]).problems == []
    assert labels_of(colleague) == LABELLED
    if regions:
        assert [(box.start, box.end, box.tag) for box in colleague.boxes.all()] == [
            *((1.25, 2.5, "=Mésange"), (12, 13, "gate"))
        ]
        assert colleague.boxes.all()[0].high_hz == 3000
        assert [one.confidence for one in colleague.suggestions.all()] == [0.8, 0.75]
    changes = import_labels(project, [tmp_path / output]).changes
    assert not (changes.verdicts or changes.boxes or changes.conflicts)


@pytest.mark.parametrize("format", ["csv", "raven", "audacity", "history"])
def test_an_own_target_comes_back_as_itself(project, colleague, tmp_path, format):
    project.boxes.delete(project.boxes.all()[1])
    project.boxes.delete(project.boxes.all()[0])
    project.targets.add("tree frog")
    project.labels.add([3], Label.PRESENT, target="tree frog")
    export(project, format, tmp_path / "out", target="tree frog")
    import_labels(colleague, [tmp_path / "out"])
    assert labels_of(colleague, "tree frog") == "..B. . .. ."


def test_one_raven_table_has_times_along_the_sequence_and_within_each_file(project, table):
    rows = table("raven", "\t")
    assert list(rows[0])[:5] == ["Selection", "View", "Channel", "Begin Time (s)", "End Time (s)"]
    assert columns(rows[-1:], "Begin Time (s)", "File Offset (s)", "High Freq (Hz)", "Source") == [
        "60.000000 10.000000 24000.0 model"
    ]
    project.recordings.set_state([2], State.MISSING)
    assert table("raven", "\t")[-1]["Begin Time (s)"] == "50.000000"
    assert "model" not in columns(table("raven", "\t", with_model=False), "Source")


def test_a_second_export_drops_what_was_taken_back_and_spares_other_files(project, tmp_path):
    own = write(tmp_path / "out/north/dusk.Table.1.selections.txt", "a person's own table")
    export(project, "raven", tmp_path / "out")
    project.labels.add([5], Label.NONE)
    export(project, "raven", tmp_path / "out")
    assert own.with_name("dusk.BirdGUI.selections.txt").read_text().count("\n") == 1
    assert own.read_text() == "a person's own table\n"


def test_dcase_holds_peoples_verdicts_and_the_models_only_on_request(table, colleague, tmp_path):
    assert columns(table("dcase"), "itemid", "datasetid", "hasbird") == [
        *("dawn north 1", "dusk north 0")
    ]
    assert columns(table("dcase", with_model=True), "hasbird", "source")[2:] == ["1 model"]
    import_labels(colleague, [tmp_path / "out.csv"])
    assert labels_of(colleague) == ".... N .. ."
    assert colleague.labels.of_recordings() == {1: Label.PRESENT}


def test_a_kaggle_submission_is_in_numeric_order_or_follows_the_sample(tmp_path):
    with project_of(tmp_path / "p", {"10.npy": 10, "2.npy": 20, "3.npy": 5}) as project:
        score(project, {1: [0.25], 2: [0.5, 0.75]})
        output = tmp_path / "out.csv"
        assert "3.npy has not been scored" in export(project, "kaggle", output).left_out[0]
        assert output.read_bytes() == b"ID,Predicted\n2,0.75\n10,0.25\n"
        sample = write(tmp_path / "sample.csv", "Id,Predicted", "00010,0", "00002,0")
        export(project, "kaggle", output, sample=sample)
        assert output.read_bytes() == b"Id,Predicted\n00010,0.25\n00002,0.75\n"


def test_the_history_has_every_label_even_undone_ones(project, table):
    project.labels.add_to_recordings({3: Label.PRESENT}, annotator="Ann")
    project.labels.add([1], Label.NONE, annotator="Ben")
    project.actions.undo()
    rows = columns(table("history"), "start", "label", "annotator", "queue", "state")
    assert rows[0] == "0.0 bird Ann random given"
    assert rows[4:6] == ["0.0 cleared Ben  undone", "bird Ann  given"]
    assert [row.split()[-1] for row in rows[6:]] == ["box", "box"]


def test_a_colleagues_history_merges_and_leaves_disagreements_to_decide(project, tmp_path):
    with project_of(tmp_path / "theirs", root=tmp_path / "elsewhere") as theirs:
        theirs.recordings.relocate(1, new_recording(tmp_path / "elsewhere", "renamed.wav", 1))

        def merge():
            export(theirs, "history", tmp_path / "history.csv")
            return import_labels(project, [tmp_path / "history.csv"]).changes

        theirs.labels.add([1, 2, 3], Label.PRESENT, annotator="Ben", queue="likely")
        assert [(one.clip_id, one.annotator) for one in merge().conflicts] == [(2, "Ben")]
        assert labels_of(project) == "BNBU N .. ."
        assert [one.queue for one in project.labels.history(clip_id=3)] == ["likely"]

        project.labels.add([2], Label.ABSENT, annotator="Ann")
        again = merge()
        assert not again and not again.conflicts

        theirs.labels.add([1, 3], Label.ABSENT, annotator="Ben")
        assert [one.clip_id for one in merge().conflicts] == [1]
        assert labels_of(project) == "BNNU N .. ."  # Ben may correct only what Ben gave


@pytest.mark.parametrize("name", ["audio/north/dawn.wav", "mine/project.sqlite", "mine/models/a"])
def test_an_export_never_lands_on_audio_or_on_the_project(project, tmp_path, name):
    with pytest.raises(BirdcoreError, match="Choose another"):
        export(project, "csv", tmp_path / name)


def test_several_recordings_are_not_squeezed_into_one_audacity_file(project, tmp_path):
    with pytest.raises(BirdcoreError, match="folder"):
        export(project, "audacity", tmp_path / "labels.txt")


def test_a_full_disk_or_a_cancel_leaves_what_was_there(project, tmp_path, monkeypatch):
    old = write(tmp_path / "out/clips.csv", "old")
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        export(project, "raven", old.parent, progress=progress)

    def fail(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(BirdcoreError, match="No space"):
        patch.setattr(os, "fsync", fail)
        export(project, "csv", old)
    assert [path.read_text() for path in old.parent.iterdir()] == ["old\n"]


def test_names_from_a_project_cannot_lead_out_of_the_folder(tmp_path):
    with project_of(tmp_path / "p", SURVEY) as project:
        project.labels.add([5], Label.PRESENT)
        project.recordings.relocate(2, new_recording(tmp_path / "audio/../..", "dusk.wav", 1))
        export(project, "raven", tmp_path / "a/b/out")
    assert len(list((tmp_path / "a/b/out").rglob("*.txt"))) == 1


def test_wav_clips_hold_the_very_samples_and_replace_nothing(tmp_path):
    audio, out = write_survey(tmp_path / "audio"), tmp_path / "clips"
    with Project.create(tmp_path / "project") as project:
        scan(project, [audio])
        clips = {one.path.name: one.clip_ids for one in project.recordings.all()}
        project.labels.add([clips["a.wav"][1], clips["b.wav"][0]], Label.PRESENT)
        (audio / "wood/b.wav").unlink()

        exported = export(project, "wav", out)
        assert exported.files == 1 and "missing" in exported.left_out[0]
        whole, _ = soundfile.read(audio / "wood/a.wav")
        clip, rate = soundfile.read(out / "wood/a_00010s_bird.wav")
        np.testing.assert_array_equal(clip, whole[10 * rate : 20 * rate])

        again = export(project, "wav", out, clip_ids=clips["a.wav"])
        assert again.files == 2 and "already there" in again.left_out[0]
        with pytest.raises(BirdcoreError, match="among this project's recordings"):
            export(project, "wav", audio / "clips")
