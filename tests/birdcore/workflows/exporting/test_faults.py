"""Exports keep each claim's source, survive odd names and text, and leave no half."""

import csv
import subprocess
import sys
import warnings
from dataclasses import replace

import pytest

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.workflows.add import add_folders
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import import_labels
from birdcore.workflows.report import save_report
from tests.support.exchange import project_of, write
from tests.support.projects import made_up_project
from tests.support.sounds import write_recording

KILLED_EXPORT = """
import os, sys
from birdcore.formats import raven
from birdcore.project.project import Project
from birdcore.workflows.exporting import export
module, name = {"writing": (raven, "write"), "moving": (os, "replace")}[sys.argv[3]]
real, calls = getattr(module, name), []
def dying(*arguments):
    calls.append(real(*arguments))
    if len(calls) == 5:
        os._exit(9)
setattr(module, name, dying)
export(Project.open(sys.argv[1]), "raven", sys.argv[2])
"""


@pytest.mark.parametrize("format", ["csv", "history", "raven", "audacity"])
def test_a_verdict_accepted_in_bulk_is_still_that_after_a_round_trip(tmp_path, format):
    out = tmp_path / ("out.csv" if format in ("csv", "history") else "out")
    with project_of(tmp_path / "ours") as ours, project_of(tmp_path / "theirs") as theirs:
        ours.labels.add_verdicts(
            [Verdict(1, Label.PRESENT, accepted=True), Verdict(2, Label.PRESENT)]
        )
        export(ours, format, out)
        for project in (theirs, ours):
            assert not import_labels(project, [out]).changes.conflicts
            assert [one.tolist() for one in project.labels.current()] == [[1, 2], [1, 1], [1, 0]]


def test_a_persons_imported_verdict_replaces_an_accepted_one_without_a_conflict(tmp_path):
    with project_of(tmp_path / "ours") as project:
        project.labels.add_verdicts([Verdict(n, Label.PRESENT, accepted=True) for n in (1, 2)])
        export(project, "dcase", tmp_path / "dcase.csv")
        assert len((tmp_path / "dcase.csv").read_text().splitlines()) == 1
        rows = ("file,start,end,label", "north/dawn.wav,0,10,no", "north/dawn.wav,10,20,yes")
        assert not import_labels(project, [write(tmp_path / "a.csv", *rows)]).changes.conflicts
        assert ClipIndex(project).judged[:2].tolist() == [0, 1]


@pytest.mark.parametrize(("moment", "files"), [("writing", 0), ("moving", 12)])
def test_a_killed_export_leaves_all_of_its_files_or_none(tmp_path, moment, files):
    with made_up_project(tmp_path / "project", sites=1) as project:
        project.labels.add(range(1, 73), Label.PRESENT)
    mine = write(tmp_path / "out/mine.txt", "kept")
    command = [sys.executable, "-c", KILLED_EXPORT, project.folder, mine.parent, moment]
    assert subprocess.run(command, capture_output=True).returncode == 9
    assert len(list(mine.parent.iterdir())) == 1 + files
    assert not list(tmp_path.rglob(".export*"))


def test_any_line_break_in_a_note_stays_in_its_cell(tmp_path):
    with project_of(tmp_path / "project") as project:
        project.notes.set(1, "one\rtwo\r\nthree")
        export(project, "csv", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["note"] for row in csv.DictReader(file)] == ["one\rtwo\r\nthree", *[""] * 7]


@pytest.mark.parametrize("format", ["raven", "audacity", "wav"])
def test_the_longest_file_names_are_exported_and_kept_apart(project, tmp_path, format):
    for seed, ending in enumerate("ab"):
        write_recording(tmp_path / "audio" / f"{'é' * 122}{ending}.wav", seed=seed)
    add_folders(project, [tmp_path / "audio"])
    project.labels.add([1, 2], Label.PRESENT)
    assert export(project, format, tmp_path / "out").files == 2
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_figures_draw_site_names_in_chinese(tmp_path):
    with made_up_project(tmp_path / "project") as project, warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        project.sites.update(replace(project.sites.get(1), name="鄱阳湖湿地"))
        save_report(project, ClipIndex(project), tmp_path / "report")
    assert "LastResort" not in (tmp_path / "report/figures/sites.svg").read_text("utf-8")
