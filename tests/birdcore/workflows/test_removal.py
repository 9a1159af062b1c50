import shutil
from datetime import datetime

import numpy as np
import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.workflows import removal
from birdcore.workflows.activity import activity_of
from birdcore.workflows.add import add_folders
from birdcore.workflows.retrain.labels import Teaching
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.species.listing import species_list
from birdcore.workflows.validation import validation_queue
from tests.support.cards import birdcore, sites_of, write_card

A, B = "20230501_050000.wav", "20230502_050000.wav"
WHOLE = {"Fen": 2, "Moor": 1}


@pytest.fixture
def survey(project, tmp_path):
    folder = write_card(tmp_path / "Survey", [f"Fen/{A}", f"Fen/{B}", f"Moor/{A}"], 30)
    (folder / "Moor/broken.wav").touch()
    add_folders(project, [folder])
    project.labels.add(range(1, 10), Label.PRESENT)
    return folder


@pytest.mark.parametrize("what", [["Moor"], [f"Moor/{A}"], ["--site", "moor"]])
def test_what_is_removed_stays_out_until_it_is_brought_back(project, survey, what, monkeypatch):
    monkeypatch.chdir(survey)
    assert birdcore("remove", project.folder, *what).exit_code == 0
    birdcore("add", project.folder, survey)
    scan(project)
    assert (sites_of(project), len(ClipIndex(project))) == ({"Fen": 2}, 6)
    assert project.problems.count() == (what != ["Moor"])
    assert "Remove" in birdcore("remove", project.folder).stdout
    birdcore("remove", project.folder, *what, "--undo")
    scan(project)
    assert (sites_of(project), removal.still_removed(project)) == (WHOLE, [])
    assert (ClipIndex(project).label == Label.PRESENT).sum() == 9


def test_later_files_of_a_removed_site_stay_out_and_so_do_moved_ones(project, survey):
    removal.remove_site(project, "Moor")
    removal.remove_paths(project, [survey / "Fen" / B])
    shutil.move(survey / "Fen" / B, survey / "Fen/renamed.wav")
    scan(project, [write_card(survey, [f"Moor/{B}"])])
    assert sites_of(project) == {"Fen": 1}


def test_a_removed_stretch_is_no_effort_no_sample_and_no_lesson(project, survey, tmp_path):
    stretch = "--site", "Fen", "--between", "2023-05-01 05:00", "2023-05-01 05:00:15"
    birdcore("remove", project.folder, *stretch)
    index = ClipIndex(project)
    assert activity_of(project, index).by_site().hours * 3600 == pytest.approx([40, 30])
    assert Teaching(index).labels("bird").clip_ids.tolist() == list(range(3, 10))
    assert np.isnan(index.probability[:2]).all()
    validation_queue(project, index, 100)
    assert min(project.samples.clip_ids()) == 3
    assert len(birdcore("export", project.folder).stdout.splitlines()) == 8
    birdcore("report", project.folder, "--output", tmp_path / "report")
    assert "We removed stretches of 20 s" in (tmp_path / "report/report.html").read_text("utf-8")
    removal.bring_back(project, *removal.still_removed(project))
    assert ClipIndex(project).effort.sum() == 90
    with pytest.raises(BirdcoreError, match="nothing to remove"):
        removal.remove_time(project, datetime(2020, 1, 1), datetime(2020, 1, 2))


def test_undo_after_adding_takes_back_the_folder_and_no_label(project, survey, tmp_path):
    wrong = write_card(tmp_path / "Holiday", ["a.wav"])
    index = ClipIndex(project)
    scan(project, [wrong])
    assert project.actions.undo().description == "Add Holiday"
    assert index.refresh().clips
    scan(project, [write_card(wrong, ["b.wav"])])
    assert (sites_of(project), project.labels.get(1)) == (WHOLE, Label.PRESENT)
    project.labels.add([1], Label.ABSENT)  # which ends any redoing
    removal.bring_back(project, *removal.still_removed(project))
    scan(project)
    assert sites_of(project) == WHOLE | {"Holiday": 2}


def test_a_removed_species_leaves_the_list_and_comes_back_with_its_labels(named):
    before = species_list(ClipIndex(named), everything=True)
    name = before[0].sound.name
    removal.remove_target(named, name)
    assert name not in {one.sound.name for one in species_list(ClipIndex(named), everything=True)}
    with pytest.raises(BirdcoreError, match="has been removed"):
        ClipIndex(named, name)
    named.actions.undo()
    assert species_list(ClipIndex(named), everything=True) == before


def test_a_path_that_is_not_in_the_project_is_an_error(project, survey, tmp_path):
    result = birdcore("remove", project.folder, tmp_path / "elsewhere")
    assert (result.exit_code, "Nothing of this project" in result.stderr) == (1, True)
