import shutil

import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.workflows import projects
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.opening import open_folder
from tests.support.cards import write_card
from tests.support.projects import whole_project

NAMES = ["20230501/20230501_050000.wav", "20230502/20230502_050000.wav"]


def opened(folder, known=()):
    with open_folder(folder, known) as project:
        scan(project)
        return project.folder, project.recordings.count()


def test_a_card_is_known_by_its_audio_and_not_by_its_drive(tmp_path):
    drive = write_card(tmp_path / "E", NAMES, Serial="1")
    first, _ = opened(drive)
    away = drive.rename(tmp_path / "pocket")
    second, count = opened(write_card(drive, NAMES, Serial="2"))
    assert (second != first, count) == (True, 2)
    assert opened(first) == (first, 2)
    with Project.open(first) as project:
        assert {one.recorder for one in project.recordings.all()} == {"1"}
    assert opened(away.rename(tmp_path / "F")) == (first, 2)
    assert opened(drive / "20230502") == (second, 2)


def test_a_second_card_that_is_added_leaves_the_first_counting(project, tmp_path):
    drive = write_card(tmp_path / "E", NAMES, Serial="1")
    scan(project, [drive])
    project.labels.add([1], Label.PRESENT)
    away = drive.rename(tmp_path / "pocket")
    scan(project, [write_card(drive, NAMES, Serial="2")])
    assert (project.recordings.count(), len(project.sites.overviews())) == (4, 2)
    assert scan(project, [away]).relinked == 2
    assert project.clip(1).path == away / NAMES[0]


def test_a_project_kept_elsewhere_is_found_from_a_subfolder_of_its_audio(tmp_path):
    folder = projects.new_project("Fen: 2024", tmp_path)
    with Project.open(folder) as project:
        assert (project.name, folder.name) == ("Fen: 2024", "Fen_ 2024")
        scan(project, [write_card(tmp_path / "audio", NAMES)])
    assert opened(tmp_path / "audio/20230501", [folder]) == (folder, 2)
    with pytest.raises(BirdcoreError, match="already there"):
        projects.new_project("Fen: 2024", tmp_path)


def test_a_copy_is_whole_without_its_original(named, tmp_path):
    named.labels.add([1], Label.PRESENT)
    projects.save_copy(named, tmp_path / "For Bo")
    assert whole_project(tmp_path / "For Bo") == whole_project(named.folder)
    assert list((tmp_path / "For Bo/embeddings").iterdir())
    shutil.rmtree(tmp_path / "For Bo/models")
    with pytest.raises(BirdcoreError, match="already there"):
        projects.save_copy(named, tmp_path / "For Bo")
