import shutil

import numpy as np
import pytest

from birdcore.audio.reader import open_audio
from birdcore.detection.model import shipped_model
from birdcore.features.model_input import model_input
from birdcore.features.settings import REFERENCE
from birdcore.project.project import Project
from birdcore.workflows.clip_features import clip_features
from birdcore.workflows.feature_cache import LIMIT_SETTING
from birdcore.workflows.parallel import tuned_for_clips
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.score import score_project
from tests.support.sounds import stored_scores, write_recording, write_survey

CLIPS = range(1, 7)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as created:
        scan(created, [write_survey(tmp_path / "survey")])
        yield created


def cached_files(project):
    return [path for path in project.cache_folder.rglob("*") if path.is_file()]


def rescored(project):
    for recording in project.recordings.all():
        project.scores.forget(recording.id)
    score_project(project)
    return np.concatenate(list(stored_scores(project).values()))


def assert_right(project, features, settings):
    assert list(features) == list(CLIPS)
    for clip_id, found in features.items():
        clip = project.clip(clip_id)
        with open_audio(clip.path) as audio:
            samples = audio.read(clip.start, clip.end, exact_dtype=True)
        with tuned_for_clips():  # as the workers do: with more BLAS threads, the last bit varies
            assert np.array_equal(found, model_input(samples, clip.rate, settings))


def test_once_cached_neither_scoring_nor_training_needs_the_audio(project, tmp_path):
    first = rescored(project)
    dict(clip_features(project, CLIPS, REFERENCE))
    shutil.move(tmp_path / "survey", tmp_path / "away")
    assert np.array_equal(rescored(project), first)
    both = (shipped_model().features, REFERENCE)
    found = {each: dict(clip_features(project, CLIPS[::-1], each)) for each in both}
    shutil.move(tmp_path / "away", tmp_path / "survey")
    for settings, features in found.items():
        assert_right(project, features, settings)


@pytest.mark.parametrize("harm", ["delete", "truncate", "zero", "flip", "block"])
def test_a_damaged_cache_changes_no_result(project, harm):
    first = rescored(project)
    for path in cached_files(project):
        raw = path.read_bytes()
        damaged = {"truncate": raw[:-9], "zero": raw[:99].ljust(len(raw), b"\0")}
        path.write_bytes(damaged.get(harm, raw[:2000] + b"\x55\x55\x55" + raw[2003:]))
    if harm in ("delete", "block"):
        shutil.rmtree(project.cache_folder, ignore_errors=True)
    if harm == "block":  # as on a full disk, nothing can be written
        project.cache_folder.touch()
    settings = shipped_model().features
    assert_right(project, dict(clip_features(project, CLIPS, settings)), settings)
    assert np.array_equal(rescored(project), first)


def test_the_cache_can_be_deleted_while_it_is_in_use(project):
    features = {}
    for clip_id, found in clip_features(project, CLIPS, REFERENCE):
        features[clip_id] = found
        shutil.rmtree(project.cache_folder, ignore_errors=True)
    assert_right(project, features, REFERENCE)


def test_the_cache_stays_within_its_limit_even_when_that_is_lowered(project):
    first = rescored(project)
    for megabytes in (0.25, 0.1, 0):
        project.settings.set(LIMIT_SETTING, megabytes)
        assert np.array_equal(rescored(project), first)
        assert_right(project, dict(clip_features(project, CLIPS, REFERENCE)), REFERENCE)
        used = sum(path.stat().st_size for path in cached_files(project))
        assert used <= megabytes * 10**6
        assert used or megabytes < 0.2


def test_clips_of_missing_and_changed_files_are_left_out(project, tmp_path):
    (tmp_path / "survey/wood/a.wav").unlink()
    write_recording(tmp_path / "survey/wood/b.wav", 20, seed=9)
    found = [
        project.clip(clip_id).path.name for clip_id, _ in clip_features(project, CLIPS, REFERENCE)
    ]
    assert found == ["c.flac"]
