"""The docs' examples run as they are written."""

import csv
import json
import pkgutil
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from birdcore.cli.app import COMMANDS, app
from birdcore.training.scenes.birds import bird_call
from tests.support.sounds import RATE, write_recording

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
CLIPS_EACH = 4


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def birdcore(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def options_of(command):
    return set(OPTION.findall(birdcore(command, "--help").stdout))


def record_survey(days):
    """Birds call throughout in the north, and never in the south."""
    rng = np.random.default_rng(0)
    for site in ("north", "south"):
        for day in range(1, days + 1):
            samples = rng.normal(0, 0.01, CLIPS_EACH * 10 * RATE)
            for second in range(1, CLIPS_EACH * 10, 10) if site == "north" else ():
                call = bird_call(rng, RATE)[: 8 * RATE]
                samples[second * RATE :][: len(call)] += 0.3 * call / np.abs(call).max()
            write_recording(f"recordings/{site}/202405{day:02d}_050000.wav", samples=samples)


def fill_in_labels(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"label": row["site"] == "north"} for row in rows)


def test_the_command_line_examples_take_a_survey_to_its_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record_survey(days=4)  # any 20 of these 32 clips include both sites
    printed = {}
    for line in "".join(examples("command-line.md", "sh")).splitlines():
        command, _, redirect = line.partition(" > ")
        _, *arguments = shlex.split(command)
        if arguments[0] == "import":
            fill_in_labels(arguments[2])
        result = birdcore(*arguments)
        assert result.exit_code == 0, f"{line}\n{result.stderr}"
        printed[arguments[0]] = result.stdout
        if redirect:
            Path(redirect).write_text(result.stdout, encoding="utf-8")

    assert len(printed["score"].splitlines()) == 1 + 2 * 4 * CLIPS_EACH
    assert len(printed["models"].splitlines()) == 3
    presence = json.loads(printed["estimate"])["presence"]
    assert presence["low"] <= 0.5 <= presence["high"]
    assert list(Path("report").glob("*.html")) and list(Path("tables").rglob("*.txt"))


def test_the_python_examples_run_one_after_another(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    record_survey(days=2)
    Path("labels.csv").write_text(*examples("formats.md", "csv"))
    exec("\n".join(examples("python-api.md", "python")), {})
    printed = capsys.readouterr().out
    assert f"New labels: {CLIPS_EACH}. Labels on whole recordings: 1." in printed
    assert 'no target "nightjar"' in printed
    assert len(list(Path("examples").rglob("*.wav"))) == 3


def test_the_python_page_names_only_what_exists():
    names = re.findall(r"`(birdcore\.[\w.]+)`", text_of("python-api.md"))
    assert names and all(callable(pkgutil.resolve_name(name)) for name in names)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_line_page_has_each_commands_options(command):
    (row,) = re.findall(rf"^\| `{command} .*", text_of("command-line.md"), re.MULTILINE)
    assert set(OPTION.findall(row)) - {"--target"} == options_of(command) - {"--target", "--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_page_links_to_files_and_uses_commands_that_exist(page):
    text = text_of(page)
    for link in re.findall(r"\]\((?!\w+:)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for command, rest in re.findall(r"(?:^|`|run )birdcore ([a-z]+)([^`\n]*)", text, re.MULTILINE):
        assert command in COMMANDS
        assert set(OPTION.findall(rest)) <= options_of(command), f"birdcore {command}{rest}"
