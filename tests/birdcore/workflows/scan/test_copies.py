import os
import shutil

import numpy as np
import pytest
import soundfile

from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import apply_import, plan_import
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.removal import remove_paths
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.relink import relink
from tests.support.cards import sites_of, write_card
from tests.support.sounds import (
    as_int16,
    chunk,
    problems_of,
    silence_marker,
    sound,
    wav_bytes,
    write_recording,
)


def convert(path, to, **options):
    to.parent.mkdir(parents=True, exist_ok=True)
    subtype = soundfile.info(path).subtype.replace("U8", "S8" if to.suffix == ".flac" else "U8")
    soundfile.write(to, *soundfile.read(path, dtype="int32"), subtype=subtype, **options)
    return to


@pytest.mark.parametrize("find", [scan, relink])
@pytest.mark.parametrize(
    ("seconds", "subtype", "channels"), [(12, "PCM_16", 1), (70, "PCM_24", 2), (3, "PCM_U8", 1)]
)
def test_archiving_to_flac_keeps_the_labels(project, tmp_path, find, seconds, subtype, channels):
    samples = np.stack([sound(seconds, seed=n) for n in range(channels)], 1)
    wav = write_recording(tmp_path / "card/a.wav", samples=samples, subtype=subtype)
    scan(project, [wav.parent])
    project.database.change("UPDATE recordings SET sound = NULL")  # as an earlier format has it
    project.labels.add([1], Label.PRESENT)
    flac = convert(wav, tmp_path / "archive/other name.flac")
    wav.unlink()
    assert find(project, [flac.parent]).relinked == 1
    [recording] = project.recordings.all()
    assert (recording.path, recording.first_clip, problems_of(project)) == (flac, 1, set())
    os.utime(flac, (1, 1))
    open_recording(recording).close()


def test_a_flac_is_known_again_as_a_wav_and_by_a_wavs_history(project, tmp_path):
    wav = write_recording(tmp_path / "mine/a.wav", 12)
    flac = convert(wav, tmp_path / "theirs/b.flac")
    scan(project, [wav.parent])
    project.labels.add([1], Label.PRESENT)
    export(project, "history", tmp_path / "history.csv")
    with Project.create(tmp_path / "other") as other:
        add_folders(other, [flac.parent])
        apply_import(other, plan_import(other, [tmp_path / "history.csv"]))
        assert other.labels.get(1) == Label.PRESENT
        flac.unlink()
        assert scan(other, [wav.parent]).relinked == 1


def test_copies_count_once_and_the_one_with_a_time_and_no_copy_in_its_path_is_kept(
    project, tmp_path
):
    path = write_card(tmp_path / "S", ["Fen/20230501_050000.wav"], 12) / "Fen/20230501_050000.wav"
    convert(path, tmp_path / "S/Best/owl.flac")
    convert(path, tmp_path / "S/Best/owl again.flac", compression_level=0.1)
    shutil.copytree(path.parent, tmp_path / "S/Backup/Fen")
    assert add_folders(project, [tmp_path / "S"]).text == "Found 4 files: 1 new, 3 copies."
    assert [one.path for one in project.recordings.all()] == [path]
    assert [site.name for site in project.sites.all()] == ["Fen"]
    before = project.revisions()
    scan(project)
    assert project.revisions() == before
    (tmp_path / "labels.csv").write_text("file,start,end,label\nowl.flac,0,10,bird\n")
    apply_import(project, plan_import(project, [tmp_path / "labels.csv"]))
    assert ClipIndex(project).label.tolist() == [Label.PRESENT]


def test_work_on_a_copy_that_had_counted_goes_to_the_original(project, tmp_path):
    path = write_recording(tmp_path / "card/a.wav", 20)
    copy = shutil.copy(path, tmp_path / "card/b.wav")
    scan(project, [path.parent])
    remove_paths(project, [copy], undo=True)
    scan(project)
    assert project.recordings.count() == 2
    project.labels.add([1], Label.PRESENT, annotator="Ann")
    project.labels.add([3, 4], Label.ABSENT, annotator="Bo")
    project.notes.set(1, "wren")
    project.notes.set(3, "or not")
    project.boxes.add([Box(2, 1, 2)])
    project.database.change("UPDATE recordings SET original_id = NULL")  # as an earlier format
    scan(project)
    assert ClipIndex(project).label.tolist() == [Label.PRESENT, Label.ABSENT]
    assert [one.opinion for one in project.labels.history(clip_id=1)] == [False, True]
    assert (project.notes.all(), len(project.boxes.all(1))) == ({1: "wren\nor not"}, 1)


@pytest.mark.parametrize("lose", ["delete", "remove"])
def test_a_recording_goes_on_in_its_copy(project, tmp_path, lose):
    first = write_recording(tmp_path / "first/a.wav")
    scan(project, [first.parent])
    project.labels.add([1], Label.PRESENT)
    scan(project, [shutil.copytree(first.parent, tmp_path / "second")])
    first.unlink() if lose == "delete" else remove_paths(project, [first.parent])
    for _ in range(2):
        scan(project)
        assert [(r.id, r.path.parent.name) for r in project.recordings.all()] == [(1, "second")]
        assert problems_of(project) == set()


def test_nights_on_which_a_trigger_never_fired_are_all_effort(project, tmp_path):
    quiet = wav_bytes(np.r_[np.zeros(234, np.int16), silence_marker(625)])
    for day in (1, 2):
        (tmp_path / f"2023050{day}_050000T.WAV").write_bytes(quiet)
    assert scan(project, [tmp_path]).added == 2


def test_a_triggered_file_keeps_its_length_through_new_metadata_and_flac(project, tmp_path):
    samples = np.r_[as_int16(sound())[:1258], silence_marker(625)]
    (path := tmp_path / "20230501_050000T.WAV").write_bytes(wav_bytes(samples))
    scan(project, [tmp_path])
    [before] = project.recordings.all()
    path.write_bytes(wav_bytes(samples, before=chunk(b"guan", b"Note: hi")))
    assert scan(project).text == "Found 1 file: nothing new."
    convert(path, path.with_suffix(".flac"))
    path.unlink()
    assert scan(project).relinked == 1
    with open_recording(project.recordings.get(before.id)) as audio:
        assert audio.frames == before.frames > 160_000


def test_a_name_in_another_case_is_one_recording_where_both_names_open_it(project, tmp_path):
    path = write_recording(tmp_path / "card/tūī.wav")
    scan(project, [path.parent])
    try:
        os.link(path, path.with_name("TU\u0304I\u0304.WAV"))
    except OSError:
        pytest.skip("the file system has no second names")
    scan(project)
    assert [one.id for one in project.recordings.all()] == [1]


def test_exported_clips_never_become_recordings(project, tmp_path):
    scan(project, [write_card(tmp_path / "S", ["Fen/a.wav"], 20) / "Fen"])
    scan(project, [write_card(tmp_path / "S", ["Moor/a.wav"], 20) / "Moor"])
    with pytest.raises(Exception, match="among this project's recordings"):
        export(project, "wav", tmp_path / "S", clip_ids=[1])
    export(project, "wav", tmp_path / "S/clips", clip_ids=[1])
    scan(project, [tmp_path / "S"])
    assert sites_of(project) == {"Fen": 1, "Moor": 1}
    assert [one.kind for one in project.problems.all()] == [ProblemKind.DUPLICATE]


def test_adding_a_moved_folder_keeps_what_scoring_found_wrong(project, tmp_path):
    samples = sound(30)
    samples[160_000:320_000] = 0
    add_folders(project, [write_recording(tmp_path / "card/a.wav", samples=samples).parent])
    scan(project, [shutil.move(tmp_path / "card", tmp_path / "drive")])
    assert [(p.path.parent.name, p.kind) for p in project.problems.all()] == [
        ("drive", "partly silent")
    ]
