from dataclasses import replace

import numpy as np
import pytest

from birdcore.detection.model import shipped_model
from birdcore.errors import BirdcoreError
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores
from birdcore.workflows.add import add_folders
from birdcore.workflows.similar import similar_to_box, similar_to_clip
from tests.support.projects import new_recording, scored_recording, unit_embeddings
from tests.support.sounds import write_recording

RATE = 22_050


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as empty:
        yield empty


def at_angles(*degrees):
    angles = np.radians(degrees)
    return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles])


def test_the_clip_comes_first_and_the_rest_by_angle(project):
    scored_recording(project, "a.wav", [0.5] * 3, at_angles(0, 170, 40))
    scored_recording(project, "b.wav", [0.5] * 3, at_angles(0, 90, -10))
    assert similar_to_clip(ClipIndex(project), 4).tolist() == [4, 1, 6, 3, 5, 2]
    project.targets.add("frog")
    assert similar_to_clip(ClipIndex(project, "frog"), 4, limit=2).tolist() == [4, 1]


def test_embeddings_by_different_models_are_not_compared(project):
    scored_recording(project, "a.wav", [0.5] * 2, at_angles(0, 90))
    rescored = scored_recording(project, "b.wav", [0.5], at_angles(0))
    model = shipped_model()
    other = project.models.add(replace(model, network=model.network + b"\0"))
    scores = RecordingScores(rescored.id, np.ones(1), unit_embeddings(at_angles(0)))
    project.scores.put(other.id, [scores])
    assert similar_to_clip(ClipIndex(project), 1).tolist() == [1, 2]


def test_an_unscored_clip_says_so(project):
    project.recordings.add([new_recording(project.folder, "a.wav")])
    with pytest.raises(BirdcoreError, match="not been scored yet"):
        similar_to_clip(ClipIndex(project), 1)


def test_a_box_picks_out_one_of_two_sounds_that_overlap_in_time(project, tmp_path):
    """Clip 1 has whistles and croaks at once, clip 2 the whistles, and clip 3 the croaks."""
    seconds = np.arange(10 * RATE) / RATE
    within = seconds % 0.5
    whistles = np.sin(2 * np.pi * (4000 + 5000 * within) * within) * np.sin(
        within * 4 * np.pi
    ).clip(0)
    croaks = np.sin(2 * np.pi * 600 * seconds) * np.sin(seconds * 16 * np.pi).clip(0) ** 2
    samples = 0.1 * np.concatenate([whistles + croaks, whistles, croaks])
    samples += np.random.default_rng(0).normal(0, 0.004, len(samples))
    write_recording(tmp_path / "audio/a.wav", rate=RATE, samples=samples.astype(np.float32))
    add_folders(project, [tmp_path / "audio"])
    index = ClipIndex(project)

    def ranked(*band):
        return [clip for clip in similar_to_box(index, Box(1, 2, 8, *band)) if clip != 1]

    assert (ranked(3500, 7500), ranked(300, 1000)) == ([2, 3], [3, 2])
    with pytest.raises(BirdcoreError, match="Draw a taller box"):
        ranked(30_000, 31_000)
