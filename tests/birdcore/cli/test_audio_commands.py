import csv
import io
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.detection.model import shipped_model
from tests.support.sounds import as_int16, sound, wav_bytes, write_survey


def birdcore(*arguments):
    return CliRunner().invoke(app, [str(word) for word in arguments])


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture
def survey(tmp_path):
    return write_survey(tmp_path / "survey")


def test_score_prints_a_row_for_each_clip(survey):
    result = birdcore("score", survey / "wood/a.wav", survey / "marsh")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "path,start,end,probability")
    times = [(float(row["start"]), float(row["end"])) for row in rows(result)]
    assert times == [(0, 10), (10, 20), (20, 25), (0, 3)]
    assert rows(result)[-1]["path"] == str(survey / "marsh/c.flac")
    assert all(0 <= float(row["probability"]) <= 1 for row in rows(result))


def test_score_names_a_bad_file_and_goes_on(survey):
    (survey / "[red]empty.wav").touch()
    result = birdcore("score", survey)
    assert (result.exit_code, len(rows(result))) == (3, 6)
    assert "[red]empty.wav: The file is empty" in result.stderr


def test_a_repaired_file_is_mentioned_but_is_no_failure(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(as_int16(sound()), size=0))
    for result in (birdcore("score", tmp_path), birdcore("add", tmp_path / "p", tmp_path)):
        assert result.exit_code == 0
        assert "recovered" in result.stderr or "repaired" in result.stderr


def test_score_takes_a_model_file_and_a_rate_for_numpy_files(tmp_path):
    np.save(tmp_path / "0.npy", sound())
    shipped_model().save(tmp_path / "mine.birdmodel")
    assert "--rate" in birdcore("score", tmp_path).stderr
    result = birdcore("score", tmp_path, "--rate", 8000, "--model", tmp_path / "mine.birdmodel")
    assert float(rows(result)[0]["end"]) == 4


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["nowhere"], 1), (["."], 1), (["..", "--model", "none"], 1), ([".", "--workers", 0], 2)],
)
def test_a_mistake_prints_no_data(tmp_path, monkeypatch, arguments, status):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    result = birdcore("score", *arguments)
    assert (result.exit_code, result.stdout) == (status, "")


def test_add_lists_problems_and_relink_finds_what_moved(survey, tmp_path):
    project = tmp_path / "project"
    assert birdcore("add", project, survey).exit_code == 0
    assert birdcore("problems", project).stdout == "path,problem\n"
    (survey / "empty.wav").touch()
    assert birdcore("add", project, survey).exit_code == 3
    assert [row["path"] for row in rows(birdcore("problems", project))] == [
        str(survey / "empty.wav")
    ]
    moved = shutil.move(survey, tmp_path / "moved")
    assert birdcore("relink", project, moved / "wood").exit_code == 3
    assert birdcore("relink", project, moved).exit_code == 0


def test_add_with_a_mistyped_folder_makes_no_project(tmp_path):
    assert birdcore("add", tmp_path / "project", tmp_path / "nowhere").exit_code == 1
    assert not (tmp_path / "project").exists()
