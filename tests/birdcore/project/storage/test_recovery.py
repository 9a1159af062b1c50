import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.detection.model import shipped_model
from birdcore.project.clips import ClipIndex
from birdcore.project.errors import DamagedProject, ProjectError
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups, recovery
from birdcore.workflows.estimate import estimate
from birdcore.workflows.models import predecessor
from birdcore.workflows.similar import similar_to_clip
from birdcore.workflows.validation import enlarge_sample
from tests.support.projects import made_up_project, new_recording, whole_project
from tests.support.results import other_model

CRASH = """
import os, sys
from birdcore.project.project import Project
project = Project.open(sys.argv[1])
for clip in range(1, 19):
    project.labels.add([clip], clip % 2)
os._exit(1)
"""


def label_and_lose_the_database(project, clips=range(1, 7)):
    """Returns the journal that holds the labels."""
    backups.back_up(project.folder)
    for clip in clips:
        project.labels.add([clip], Label.PRESENT)
    project.database.close()
    (project.folder / "project.sqlite").unlink()
    return project.folder / "backups/000001.journal"


def labels_in(folder):
    with Project.open(folder) as project:
        return dict(zip(*(one.tolist() for one in project.labels.current()[:2]), strict=True))


@pytest.mark.parametrize("fate", ["deleted", "zeroed", "cut in half"])
def test_opening_recovers_what_was_only_in_the_write_ahead_log(project, fate):
    project.close()
    subprocess.run([sys.executable, "-c", CRASH, project.folder])
    log = project.folder / "project.sqlite-wal"
    size = log.stat().st_size
    log.write_bytes(bytes(size) if fate == "zeroed" else log.read_bytes()[: size // 2])
    if fate == "deleted":
        log.unlink()
    with Project.open(project.folder) as again:
        assert again.recovered > 0
        again.labels.add([19], Label.PRESENT)
    expected = {clip: clip % 2 for clip in range(1, 20)}
    assert labels_in(project.folder) == expected
    (project.folder / "project.sqlite").unlink()
    assert recovery.restore(project.folder).complete and labels_in(project.folder) == expected


def test_a_journal_that_has_gone_is_made_good_by_a_backup_on_opening(project):
    project.labels.add([1], Label.PRESENT)
    project.database.close()
    shutil.rmtree(project.folder / "backups")
    assert labels_in(project.folder) == {1: 1}
    (project.folder / "project.sqlite").unlink()
    assert recovery.restore(project.folder).complete and labels_in(project.folder) == {1: 1}


def test_restoring_is_refused_while_another_program_has_the_project_open(project, monkeypatch):
    monkeypatch.setattr(recovery, "_CLOSING_SECONDS", 0)
    project.close()
    holder = "import sys; from birdcore.project.project import Project; "
    holder += "project = Project.open(sys.argv[1]); print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-c", holder, project.folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        (project.folder / "project.sqlite").write_bytes(b"spoilt" * 999)
        with pytest.raises(ProjectError, match="open in another"):
            recovery.restore(project.folder)
    assert recovery.restore(project.folder).complete


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7), st.booleans())
def test_a_flipped_bit_or_a_cut_changes_no_label_and_any_loss_is_told(
    tmp_path_factory, place, bit, cut
):
    project = made_up_project(tmp_path_factory.mktemp("flip") / "p", recordings=1, scored=False)
    path = label_and_lose_the_database(project)
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] ^= 1 << bit
    path.write_bytes(content[: int(place * len(content))] if cut else content)
    restored, found = recovery.restore(project.folder), labels_in(project.folder)
    assert set(found.values()) <= {Label.PRESENT}
    assert restored.losses.changes == 6 - len(found)
    assert ("could not be recovered" in restored.text) == (len(found) < 6)


def test_a_deleted_journal_is_not_reported_as_success(project):
    label_and_lose_the_database(project).unlink()
    result = CliRunner().invoke(app, ["restore", str(project.folder)])
    assert result.exit_code == 3 and "6 changes made after 20" in result.stderr


def test_labels_on_a_recording_that_was_lost_do_not_go_to_the_next(project, tmp_path):
    backups.back_up(project.folder)
    [lost] = project.recordings.add([new_recording(tmp_path, "lost.wav")])
    project.labels.add([1, lost.first_clip], Label.PRESENT)
    project.database.close()
    path = project.folder / "backups/000001.journal"
    path.write_bytes(path.read_bytes().replace(b'"table":"recordings"', b'"table":"recordingz"'))
    (project.folder / "project.sqlite").unlink()
    assert recovery.restore(project.folder).losses.changes == 2
    assert labels_in(project.folder) == {1: 1}


def test_a_journal_that_is_locked_for_a_moment_fails_no_write(project, monkeypatch):
    real_open, unlocked = Path.open, threading.Event()

    def locked(path, *arguments, **options):
        if path.suffix == ".journal" and not unlocked.is_set():
            raise PermissionError(13, "used by another process")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", locked)
    (timer := threading.Timer(0.2, unlocked.set)).start()
    project.labels.add([1], Label.PRESENT)
    timer.join()
    assert project.labels.get(1) == Label.PRESENT


def test_what_to_roll_back_to_survives_a_restore(project):
    backups.back_up(project.folder)
    project.models.add(other_model("never used"))
    project.models.add(shipped_model("tanh-cnn"), activate=True)
    label_and_lose_the_database(project)
    for backup in backups.list_backups(project.folder)[:1]:
        backup.path.unlink()
    recovery.restore(project.folder)
    with Project.open(project.folder) as again:
        assert predecessor(again).name == "default"


def test_zeroing_any_page_gives_the_true_figures_or_leads_to_a_restore(tmp_path):
    def figures(folder):
        with Project.open(folder) as project:
            index = ClipIndex(project)
            found = estimate(project, index).presence, similar_to_clip(index, 7).tolist()
            return index.probability.tolist(), index.label.tolist(), found, project.notes.get(1)

    size = {"recordings": 2, "clips_each": 2500, "labels": 200}
    with made_up_project(tmp_path / "sound", **size) as project:
        enlarge_sample(project, ClipIndex(project), 50, seed=0)
        project.labels.add(project.samples.clip_ids(), Label.PRESENT, queue="validation")
        project.notes.set(1, "a long note " * 2000)
    truth, whole = figures(project.folder), whole_project(project.folder)
    sound = (project.folder / "project.sqlite").read_bytes()
    restores = 0
    for start in range(0, len(sound), 8192):
        folder = shutil.copytree(project.folder, tmp_path / str(start))
        (folder / "project.sqlite").write_bytes(sound[:start] + bytes(8192) + sound[start + 8192 :])
        try:
            assert figures(folder) == truth, start
        except DamagedProject:
            restores += 1
            recovery.restore(folder)
            assert (figures(folder), whole_project(folder)) == (truth, whole)
        shutil.rmtree(folder)
    assert restores > 50


@pytest.mark.parametrize("content", [b"spoilt", None])
def test_a_damaged_copy_of_a_shipped_model_is_replaced(project, content):
    stored = project.models.active()
    sound = stored.path.read_bytes()
    stored.path.write_bytes(content) if content else stored.path.unlink()
    assert stored.load().id == stored.content_id and stored.path.read_bytes() == sound
