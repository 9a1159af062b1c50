import shutil

from birdcore.project.label import Label
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.opening import open_folder
from tests.support.sounds import write_recording


def project_of(path):
    with open_folder(path) as project:
        return project.folder


def test_a_folder_always_gets_the_same_project_and_its_namesake_another(tmp_path):
    first, second = (write_recording(tmp_path / card / "DATA/a.wav") for card in "AB")
    project = project_of(first.parent)
    assert (
        project
        == project_of(first)
        == project_of(project)
        == project_of(project / "project.sqlite")
    )
    assert project != project_of(second.parent)
    assert list(first.parent.iterdir()) == [first]


def test_a_folder_that_was_added_to_a_project_opens_that_project(tmp_path):
    first, second = (write_recording(tmp_path / card / "a.wav").parent for card in "AB")
    with open_folder(first) as project:
        scan(project, [second])
    assert project_of(second) == project.folder


def test_the_project_still_opens_when_its_audio_has_gone(tmp_path):
    audio = write_recording(tmp_path / "card/a.wav").parent
    project = project_of(audio)
    audio.rename(tmp_path / "elsewhere")
    assert project_of(audio) == project


def test_moved_audio_opens_its_old_project_but_a_copy_gets_a_new_one(tmp_path):
    audio = write_recording(tmp_path / "card/a.wav").parent
    with open_folder(audio) as project:
        scan(project)
        project.labels.add([1], Label.PRESENT)
    assert project_of(shutil.copytree(audio, tmp_path / "copy")) != project.folder

    with open_folder(audio.rename(tmp_path / "archive")) as again:
        scan(again)
        assert again.clip(1).path == tmp_path / "archive/a.wav"
        assert again.labels.get(1) == Label.PRESENT
