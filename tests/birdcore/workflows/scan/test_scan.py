import os
import shutil

import numpy as np
import pytest

from birdcore.audio.errors import UnreadableAudio
from birdcore.errors import BirdcoreError
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.scan.folders import scan
from tests.support.sounds import (
    RATE,
    as_int16,
    chunk,
    problems_of,
    sound,
    wav_bytes,
    write_recording,
    write_survey,
)


@pytest.fixture
def survey(tmp_path):
    return write_survey(tmp_path / "survey")


def by_path(project):
    return {one.relative_path: one for one in project.recordings.all()}


def test_every_file_found_is_a_recording_or_a_problem(project, survey):
    (survey / "empty.WAV").touch()
    (survey / "text.mp3").write_text("not a recording\n" * 99)
    (survey / "._a.wav").write_bytes(bytes(4096))
    write_recording(survey / "dead.wav", samples=np.zeros(RATE))
    (survey / "unfinished.wav").write_bytes(wav_bytes(as_int16(sound(seed=9)), size=0))
    announced = []
    summary = scan(project, [survey], on_found=announced.extend)
    assert (summary.found, summary.added, summary.unusable) == (7, 4, 3)
    assert [one.id for one in announced] == [one.id for one in project.recordings.all()]
    assert problems_of(project) == {
        ("empty.WAV", ProblemKind.UNREADABLE),
        ("text.mp3", ProblemKind.UNREADABLE),
        ("dead.wav", ProblemKind.UNREADABLE),
        ("unfinished.wav", ProblemKind.REPAIRED),
    }


def test_a_rescan_with_nothing_new_writes_nothing(project, survey):
    (survey / "empty.wav").touch()
    scan(project, [survey])
    before = project.revisions()
    assert scan(project).text == "Found 4 files: 1 unusable."
    assert project.revisions() == before


def test_a_problem_goes_when_its_file_is_mended_or_removed(project, survey):
    for name in ("mended.wav", "removed.wav"):
        (survey / name).touch()
    scan(project, [survey])
    write_recording(survey / "mended.wav", seed=9)
    (survey / "removed.wav").unlink()
    assert (scan(project).added, problems_of(project)) == (1, set())


def test_folders_and_files_of_one_name_stay_apart(project, tmp_path):
    for seed, place in enumerate(("north", "south")):
        write_recording(tmp_path / place / "Data/a.wav", seed=seed)
        scan(project, [tmp_path / place])
    assert len({one.site_id for one in project.recordings.all()}) == 2
    assert problems_of(project) == set()


def test_adding_a_folder_inside_or_around_a_known_one_adds_nothing_twice(project, survey):
    assert scan(project, [survey / "wood"]).added == 2
    assert scan(project, [survey, survey / "marsh"]).added == 1
    assert scan(project).found == project.recordings.count() == 3


def test_a_true_duplicate_is_pointed_out_but_a_near_one_is_not(project, tmp_path):
    samples = np.random.default_rng(0).integers(-99, 99, 2_200_000, np.int16)
    (tmp_path / "a.wav").write_bytes(wav_bytes(samples))
    (tmp_path / "copy.wav").write_bytes(wav_bytes(samples))
    samples[50_000] += 1
    (tmp_path / "near.wav").write_bytes(wav_bytes(samples))
    assert scan(project, [tmp_path]).text == "Found 3 files: 2 new, 1 copy."
    [problem] = project.problems.all()
    assert (problem.path.name, problem.kind) == ("copy.wav", ProblemKind.DUPLICATE)
    assert "a.wav" in problem.reason


def test_the_project_can_be_in_the_audio_folder_itself(survey):
    with Project.create(survey) as project:
        assert scan(project, [survey]).added == 3


def test_time_and_position_reach_the_recording_and_its_site(project, tmp_path):
    guano = chunk(b"guan", b"Timestamp: 2024-05-01T05:00:00+02:00\nLoc Position: 52.5 4.25")
    (tmp_path / "a.wav").write_bytes(wav_bytes(as_int16(sound()), after=guano))
    scan(project, [tmp_path])
    [recording], [site] = project.recordings.all(), project.sites.all()
    assert recording.start_time.isoformat() == "2024-05-01T05:00:00+02:00"
    assert (recording.time_source, site.latitude, site.longitude) == ("GUANO", 52.5, 4.25)


def test_a_changed_file_is_a_new_recording_and_its_labels_stay_with_the_old(project, survey):
    scan(project, [survey])
    old = by_path(project)["wood/a.wav"]
    original = old.path.read_bytes()
    write_recording(old.path, 25, seed=9)
    with pytest.raises(UnreadableAudio, match="changed"):
        open_recording(old)
    assert scan(project).changed == 1
    assert by_path(project)["wood/a.wav"].first_clip > old.clip_ids[-1]
    assert project.recordings.get(old.id).state == State.CHANGED
    assert problems_of(project) == {("a.wav", ProblemKind.CHANGED)}
    old.path.write_bytes(original)
    scan(project)
    assert by_path(project)["wood/a.wav"].id == old.id


def test_a_file_that_was_only_touched_or_tagged_is_the_same_recording(project, survey):
    scan(project, [survey])
    before = {path: one.id for path, one in by_path(project).items()}
    os.utime(survey / "wood/a.wav", (1, 1))
    with (survey / "wood/b.wav").open("ab") as file:
        file.write(chunk(b"guan", b"Note: checked!"))
    assert scan(project).text == "Found 3 files: nothing new."
    assert {path: one.id for path, one in by_path(project).items()} == before


def test_files_that_swapped_names_keep_their_recordings(project, survey):
    scan(project, [survey])
    a, b = (by_path(project)[f"wood/{name}.wav"] for name in "ab")
    b.path.rename(survey / "spare")
    a.path.rename(b.path)
    (survey / "spare").rename(a.path)
    assert scan(project).text == "Found 3 files: 2 relinked."
    assert [by_path(project)[f"wood/{name}.wav"].id for name in "ab"] == [b.id, a.id]
    assert problems_of(project) == set()


def test_a_renamed_folder_keeps_its_site_for_old_and_new_recordings(project, survey):
    scan(project, [survey])
    site_id = by_path(project)["wood/a.wav"].site_id
    shutil.move(survey / "wood", survey / "forest")
    write_recording(survey / "forest/later.wav", seed=9)
    assert scan(project).text == "Found 4 files: 1 new, 2 relinked."
    assert {one.site_id for path, one in by_path(project).items() if "forest" in path} == {site_id}


def test_numpy_files_are_problems_until_a_rate_is_given_which_can_be_corrected(project, tmp_path):
    np.save(tmp_path / "0.npy", sound())
    assert scan(project, [tmp_path]).unusable == 1
    for rate in (8000, RATE):
        scan(project, rate=rate)
        assert by_path(project)["0.npy"].rate == rate
    with open_recording(by_path(project)["0.npy"]) as audio:
        assert np.array_equal(audio.read(), sound())


def test_a_mistyped_folder_is_refused_and_not_remembered(project, tmp_path):
    with pytest.raises(BirdcoreError, match="not a folder"):
        scan(project, [tmp_path / "nowhere"])
    assert project.recordings.roots() == []
