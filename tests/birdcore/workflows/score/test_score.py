import os
import tracemalloc

import numpy as np
import psutil
import pytest

from birdcore.audio.clips import clip_bounds
from birdcore.audio.errors import UnavailableAudio
from birdcore.audio.reader import INVALID_SAMPLES, open_audio
from birdcore.detection.model import shipped_model
from birdcore.detection.scorer import Scorer
from birdcore.errors import BirdcoreError, Cancelled
from birdcore.features.model_input import model_input
from birdcore.progress import Progress
from birdcore.project.problems import ProblemKind
from birdcore.workflows.add import add_folders
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.score import pools, score_paths, score_project
from birdcore.workflows.score.pools import ScoringProcess
from birdcore.workflows.score.worker import Part
from tests.support.sounds import (
    problems_of,
    sound,
    stored_scores,
    write_long_recording,
    write_recording,
    write_survey,
)


def scores_of(*paths, workers=1):
    return {one.path.name: one for one in score_paths(paths, shipped_model(), workers)}


def one_clip_at_a_time(path):
    scorer = Scorer(shipped_model())
    with open_audio(path) as audio:
        clips = (audio.read(*bounds) for bounds in clip_bounds(audio.frames, audio.rate))
        inputs = (model_input(clip, audio.rate, scorer.model.features) for clip in clips)
        return [scorer.score(features).probability for features in inputs]


def test_a_long_file_scores_the_same_however_it_is_shared_out(project, tmp_path, monkeypatch):
    path = write_long_recording(tmp_path / "audio/long.wav", clips=40)
    alone = scores_of(path)["long.wav"].probabilities
    np.testing.assert_allclose(alone, one_clip_at_a_time(path), atol=1e-4)
    assert len(set(alone)) > 20
    assert np.array_equal(scores_of(path, workers=3)["long.wav"].probabilities, alone)
    monkeypatch.setattr(pools, "_CLIPS_WORTH_A_PROCESS", 1)
    children, helpers = set(psutil.Process().children()), set()

    def note_helpers(_):
        helpers.update(set(psutil.Process().children()) - children)

    add_folders(project, [path.parent], workers=2, on_scored=note_helpers)
    assert np.array_equal(stored_scores(project)["long.wav"], alone)
    assert [helper.is_running() for helper in helpers] == [False]
    assert len(list(project.cache_folder.glob("*/*"))) == 2


def test_a_scoring_process_that_dies_gives_a_message(tmp_path):
    job = [Part(write_recording(tmp_path / "a.wav"), 0, 1, 1), Part(tmp_path / "b.wav", 0, 1, 1)]
    children = set(psutil.Process().children())
    with ScoringProcess(shipped_model(), None) as worker:
        good, absent = worker(job)
        assert (len(good.probabilities), type(absent.error)) == (1, UnavailableAudio)
        [helper] = set(psutil.Process().children()) - children
        helper.kill()
        with pytest.raises(BirdcoreError, match="stopped unexpectedly"):
            worker(job)


def test_memory_does_not_grow_with_the_length_of_a_file(tmp_path):
    peaks = []
    for clips in (4, 60):
        path = write_long_recording(tmp_path / "long.wav", clips)
        tracemalloc.start()
        scores_of(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 10**6


def test_bad_files_get_a_reason_and_no_score_and_stop_nothing(tmp_path):
    write_recording(tmp_path / "good.wav")
    write_recording(tmp_path / "dead.wav", samples=np.zeros(9000))
    (tmp_path / "empty.wav").touch()
    scored = scores_of(tmp_path, tmp_path / "absent.wav", tmp_path / "good.wav")
    assert list(scored) == ["dead.wav", "empty.wav", "good.wav", "absent.wav"]
    for name, one in scored.items():
        assert (len(one.probabilities), bool(one.problem)) == (
            name == "good.wav",
            name != "good.wav",
        )


def test_offset_overload_nan_and_odd_channels_leave_a_real_birds_score_alone(shared, tmp_path):
    check = sorted((shared / "corpus/check/warblrb10k").iterdir())[:8]
    best = max(scores_of(*check).values(), key=lambda one: one.probabilities[0])
    with open_audio(best.path) as audio:
        bird = audio.read(*best.bounds[0])
    holed = bird.copy()
    holed[[5000, 90_000]] = np.nan, np.inf
    variants = {
        "offset": bird + 0.4,
        "loud": bird * 30,
        "holed": holed,
        "inverted": np.stack([bird, -bird], axis=1),
        "dead": np.stack([0 * bird, bird], axis=1),
    }
    for name, samples in variants.items():
        write_recording(tmp_path / f"{name}.wav", rate=best.rate, samples=samples, subtype="FLOAT")
    scored = scores_of(tmp_path)
    assert best.probabilities[0] > 0.7
    for one in scored.values():
        assert one.probabilities[0] == pytest.approx(best.probabilities[0], abs=0.02)
    assert scored["holed.wav"].repairs == (INVALID_SAMPLES,)


def test_damage_in_the_middle_costs_only_the_clips_it_touches(project, tmp_path):
    path = write_recording(tmp_path / "audio/a.flac", 50)
    clean = scores_of(path)["a.flac"].probabilities
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(20_000))
    add_folders(project, [path.parent])
    scores = stored_scores(project)["a.flac"]
    assert np.isnan(scores).tolist() == [False, False, True, False, False]
    assert np.array_equal(scores[[0, 1, 3, 4]], clean[[0, 1, 3, 4]])
    [problem] = project.problems.all()
    assert "1 of 5 clips have no score" in problem.reason


def test_new_files_are_scored_without_rescoring_the_old(project, tmp_path):
    add_folders(project, [write_survey(tmp_path / "survey")])
    write_recording(tmp_path / "survey/wood/new.wav", seed=9)
    told = []
    add_folders(project, on_scored=told.extend)
    assert [project.recordings.get(each).path.name for each in told] == ["new.wav"]
    assert len(stored_scores(project)) == 4
    new = project.recordings.get(told[0])
    assert project.scores.embeddings_of(np.array([new.id]), np.array([new.first_clip])).any()


def test_a_long_file_that_may_have_been_edited_in_place_is_scored_again(project, tmp_path):
    path = write_long_recording(tmp_path / "audio/long.wav", clips=8)
    add_folders(project, [path.parent])
    before = stored_scores(project)["long.wav"]
    with path.open("r+b") as file:
        file.seek(100_000)
        file.write(bytes(300_000))
    add_folders(project)
    after = stored_scores(project)["long.wav"]
    assert after[0] != before[0]
    assert np.array_equal(after, scores_of(path)["long.wav"].probabilities)


def test_the_recordings_wanted_first_are_scored_first(project, tmp_path):
    scan(project, [write_survey(tmp_path / "survey")])
    told = []
    score_project(project, first=lambda: [3, 99, 2], on_scored=told.extend, workers=1)
    assert told == [3, 2, 1]


def test_recordings_found_while_scoring_are_scored_in_the_same_run(project, tmp_path):
    survey = write_survey(tmp_path / "survey")
    scan(project, [survey / "wood"])
    later, updates = [survey / "marsh"], []

    def scan_once():
        if later:
            scan(project, [later.pop()])
        return []

    assert score_project(project, first=scan_once, progress=Progress(updates.append)).clips == 6
    assert [(update.done, update.total) for update in updates] == [(0, 5), (6, 6)]


def test_a_cancelled_run_keeps_its_scores_and_the_next_does_the_rest(project, tmp_path):
    for seed in range(40):
        write_recording(tmp_path / f"audio/{seed}.wav", samples=sound(0.2, seed=seed))
    scan(project, [tmp_path / "audio"])
    progress = Progress()
    with pytest.raises(Cancelled):
        score_project(project, on_scored=lambda _: progress.cancel(), progress=progress)
    done = len(stored_scores(project))
    assert 0 < done < 40
    assert score_project(project).recordings == 40 - done


def test_a_file_that_changed_after_the_scan_gets_no_score(project, tmp_path):
    scan(project, [write_survey(tmp_path / "survey")])
    write_recording(tmp_path / "survey/wood/b.wav", 20, seed=9)
    os.utime(tmp_path / "survey/wood/a.wav", (1, 1))
    assert score_project(project).failed == 1
    assert set(stored_scores(project)) == {"a.wav", "c.flac"}
    assert problems_of(project) == {("b.wav", ProblemKind.CHANGED)}


def test_a_target_without_a_model_has_nothing_to_score(project, tmp_path):
    scan(project, [write_survey(tmp_path / "survey")])
    project.targets.add("owl")
    assert score_project(project, "owl").clips == 0
