import shutil

import numpy as np
import pytest

from birdcore.project.label import Label
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.relink import relink
from tests.support.sounds import (
    RATE,
    as_int16,
    problems_of,
    sound,
    wav_bytes,
    write_recording,
    write_survey,
)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as created:
        scan(created, [write_survey(tmp_path / "card")])
        yield created


def labelled(project, name):
    [recording] = [one for one in project.recordings.all() if one.relative_path == name]
    project.labels.add([recording.first_clip], Label.PRESENT)
    return recording.first_clip


@pytest.mark.parametrize("noticed", [False, True])
def test_a_moved_survey_is_found_in_one_step_with_its_labels(project, tmp_path, noticed):
    clip_id = labelled(project, "wood/b.wav")
    moved = shutil.move(tmp_path / "card", tmp_path / "drive/2024/survey")
    write_recording(tmp_path / "drive/music.wav", seed=9)
    if noticed:
        assert scan(project).missing == 3
    assert relink(project, [tmp_path / "drive"]).text == "Relinked 3 recordings; none missing."
    assert project.clip(clip_id).path == moved / "wood/b.wav"
    assert project.labels.get(clip_id) == Label.PRESENT
    assert (project.recordings.roots(), problems_of(project)) == ([moved], set())
    assert scan(project).text == "Found 3 files: nothing new."


def test_adding_the_new_folder_relinks_as_well(project, tmp_path):
    clip_id = labelled(project, "wood/b.wav")
    moved = shutil.move(tmp_path / "card", tmp_path / "drive")
    assert scan(project, [moved]).text == "Found 3 files: 3 relinked."
    assert project.clip(clip_id).path == moved / "wood/b.wav"


def test_content_decides_not_the_name(project, tmp_path):
    clip_id = labelled(project, "wood/a.wav")
    write_recording(tmp_path / "new/a.wav", 25, seed=9)
    shutil.move(tmp_path / "card/wood/a.wav", tmp_path / "new/renamed.WAV")
    (tmp_path / "card/wood/b.wav").unlink()
    scan(project)
    assert relink(project, [tmp_path / "new"]).text == "Relinked 1 recording; 1 still missing."
    clip = project.clip(clip_id)
    assert (clip.path.name, clip.recording.state) == ("renamed.WAV", State.OK)
    assert problems_of(project) == {("b.wav", ProblemKind.MISSING)}


def test_a_recording_and_its_copy_move_together_and_still_count_once(project, tmp_path):
    shutil.copy(tmp_path / "card/wood/a.wav", tmp_path / "card/marsh/a.wav")
    scan(project)
    clip = labelled(project, "wood/a.wav")
    relink(project, [shutil.move(tmp_path / "card", tmp_path / "drive")])
    assert (project.clip(clip).path, project.recordings.count()) == (
        tmp_path / "drive/wood/a.wav",
        3,
    )


def test_repaired_files_and_those_without_a_rate_are_relinked(project, tmp_path):
    np.save(tmp_path / "card/0.npy", sound(seed=8))
    (tmp_path / "card/unfinished.wav").write_bytes(wav_bytes(as_int16(sound(seed=9)), size=0))
    scan(project, rate=RATE)
    moved = shutil.move(tmp_path / "card", tmp_path / "drive")
    assert relink(project, [moved]).relinked == 5
    assert [problem.path for problem in project.problems.all()] == [moved / "unfinished.wav"]


def test_a_backup_is_not_linked_while_the_originals_are_there(project, tmp_path):
    backup = shutil.copytree(tmp_path / "card", tmp_path / "backup")
    assert relink(project, [backup]).text == "No recordings are missing."
    assert project.recordings.roots() == [tmp_path / "card"]
