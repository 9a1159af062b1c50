import csv
import io
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from birdcore.cli.app import COMMANDS, app
from tests.support.projects import made_up_project


@pytest.fixture
def run(tmp_path):
    made_up_project(tmp_path / "project", labels=10).close()
    return lambda command, options="": CliRunner().invoke(
        app, [command, str(tmp_path / "project"), *options.split()]
    )


def rows(result):
    assert result.exit_code == 0, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_queue_is_rows_of_the_export_in_its_own_order(run):
    exported = rows(run("export"))
    unlabelled = [row for row in exported if not row["label"]]
    result = run("queue", "--by likely --limit 5")
    assert rows(result) == sorted(unlabelled, key=lambda row: -float(row["probability"]))[:5]
    assert "5 of the 62 clips" in result.stderr


def test_filters_narrow_a_queue(run):
    options = "--site site-2 --first-date 2024-05-01 --from-time 05:00 --until-time 07:00"
    found = rows(run("queue", f"--by time {options} --label unlabelled --max-probability 0.5"))
    assert {(row["site"], row["recorded_at"][11:13], row["label"]) for row in found} == {
        ("site-2", "05", ""),
        ("site-2", "06", ""),
    }
    assert max(float(row["probability"]) for row in found) <= 0.5


def test_the_validation_queue_is_blind_and_the_same_when_asked_again(run):
    sample = rows(run("queue", "--by validation --limit 20"))
    assert [row["probability"] for row in sample] == [""] * 20
    assert rows(run("queue", "--by validation --limit 20")) == sample


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--by best", 2, "uncertain"),
        ("--by validation --site site-1", 2, "fair only whole"),
        ("--by random --site moon", 1, "It has: site-1"),
        ("--by random --target owl", 1, "It has: bird"),
    ],
)
def test_a_mistake_is_named_and_prints_no_data(run, options, status, words):
    result = run("queue", options)
    assert (result.exit_code, result.stdout, words in result.stderr) == (status, "", True)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    result = CliRunner().invoke(app, [command, "--help"])
    assert (result.exit_code, f" {command} [OPTIONS]" in result.stdout) == (0, True)


def test_help_lists_the_commands_without_loading_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "birdcore.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in result.stdout for name in COMMANDS)
    assert "numpy" not in result.stderr
