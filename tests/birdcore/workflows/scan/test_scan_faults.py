import os
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

from birdcore.detection.model import shipped_model
from birdcore.project.label import Label
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.score import score_paths, score_project
from tests.support.sounds import problems_of, stored_scores, write_recording, write_survey

# Says when it has stored something, so that the kill lands in the work, not in the imports.
ADD = """
import sys
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
with Project.open(sys.argv[1]) as project:
    say = lambda _: print(flush=True)
    add_folders(project, [sys.argv[2]], **{sys.argv[3]: say})
"""


def test_adding_resumes_after_being_killed_at_any_moment(project, tmp_path):
    audio = tmp_path / "audio"
    for seed in range(300):
        write_recording(audio / f"site{seed % 3}/{seed}.wav", 0.3, seed=seed)
    rng, labelled = random.Random(0), []
    for event in ("on_found", "on_found", "on_scored", "on_scored"):
        command = [sys.executable, "-c", ADD, project.folder, audio, event]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(rng.uniform(0, 0.08))
            process.kill()
        with Project.open(project.folder) as reopened:
            assert reopened.database.value("PRAGMA integrity_check") == "ok"
            assert all(reopened.labels.get(clip) == Label.PRESENT for clip in labelled)
            labelled.append(reopened.recordings.all()[-1].first_clip)
            reopened.labels.add(labelled[-1:], Label.PRESENT)
    add_folders(project)
    scores = stored_scores(project)
    assert (project.recordings.count(), len(scores), problems_of(project)) == (300, 300, set())
    for one in score_paths([audio / "site0"], shipped_model()):
        assert np.array_equal(scores[one.path.name], one.probabilities)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_disk_that_fills_up_gives_a_message_and_the_work_can_be_resumed(project, tmp_path):
    import resource

    for seed in range(150):
        write_recording(tmp_path / f"audio/{seed}.wav", 0.3, seed=seed)
    project.models.active()
    limit = (100_000, 100_000)
    command = [sys.executable, "-m", "birdcore.cli", "add", project.folder, tmp_path / "audio"]
    full = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    # Status 1 would promise that nothing changed.
    assert full.returncode == 3 and "stopped partway" in full.stderr
    assert "disk" in full.stderr and "Traceback" not in full.stderr
    add_folders(project, [tmp_path / "audio"])
    assert (len(stored_scores(project)), problems_of(project)) == (150, set())


def test_a_drive_that_vanishes_during_a_scan_is_taken_up_when_it_is_back(project, tmp_path):
    drive, unplugged = write_survey(tmp_path / "drive"), tmp_path / "unplugged"
    scan(project, [drive], on_found=lambda _: drive.exists() and drive.rename(unplugged))
    assert score_project(project).clips == 0
    assert problems_of(project) == {
        ("c.flac", ProblemKind.MISSING),
        ("wood", ProblemKind.UNREADABLE),
    }
    unplugged.rename(drive)
    add_folders(project)
    assert (len(stored_scores(project)), problems_of(project)) == (3, set())


def test_scores_and_labels_outlast_a_drive_that_is_away(project, tmp_path):
    drive = write_survey(tmp_path / "drive")
    add_folders(project, [drive])
    project.labels.add([2], Label.PRESENT)
    shutil.move(drive, tmp_path / "unplugged")
    assert add_folders(project).text == "Found 0 files: 3 missing."
    assert "Reconnect" in project.problems.all()[0].reason
    assert (len(stored_scores(project)), project.labels.get(2)) == (3, Label.PRESENT)
    shutil.move(tmp_path / "unplugged", drive)
    rescored = []
    add_folders(project, on_scored=rescored.extend)
    assert (rescored, problems_of(project)) == ([], set())


def test_read_only_audio_is_scored_and_left_exactly_as_it_was(project, tmp_path):
    survey = write_survey(tmp_path / "survey")
    os.truncate(survey / "wood/a.wav", 100_000)  # a repair is not written back either

    def state():
        paths = [survey, *survey.rglob("*")]
        return {p: (p.stat().st_mtime_ns, p.is_file() and p.read_bytes()) for p in paths}

    before = state()
    for path in before:
        path.chmod(0o555)
    add_folders(project, [survey])
    assert (len(stored_scores(project)), state()) == (3, before)
    for path in before:
        path.chmod(0o755)
