"""Other people's tables: nothing is claimed that was not understood."""

import os
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.formats.meanings import Meaning
from birdcore.formats.records import MadeBy
from birdcore.formats.roles import Role
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.review.queues import queue
from birdcore.review.search import clips_tagged
from birdcore.workflows.exporting import export
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing import import_labels
from birdcore.workflows.scan.folders import scan
from tests.support.exchange import labels_of, project_of, raven_table, write
from tests.support.sounds import write_recording

NONE, CHECKED = "......", {"fully_checked": True}
CREEK = "CREEK_20230611_043000"
# Folder, its recordings, options; and then labels, boxes, suggestions and whether all was used.
SAMPLES = [
    ("nighthawk-audacity", "ridge_night", CHECKED, NONE, 0, 2, True),
    ("chirpity-audacity", "dawn", CHECKED, NONE, 0, 2, True),
    ("nighthawk-raven", "ridge_night", CHECKED, NONE, 0, 2, True),
    ("koogu-raven", "dusk", CHECKED, NONE, 0, 1, True),
    ("raven-detector", "dusk", CHECKED, NONE, 0, 2, True),
    ("avianz-unreviewed", "dawn dusk", CHECKED, f"{NONE} {NONE}", 0, 1, True),
    ("hawkears-audacity", "fen3", {}, NONE, 0, 1, True),
    ("hawkears-csv", "fen3", {}, NONE, 0, 1, True),
    ("birdnet-package", "dawn", {}, NONE, 0, 1, True),
    ("birdnet-parquet", "lane", {}, NONE, 0, 1, True),
    ("birdnet-folder", "dawn", {}, NONE, 0, 1, True),
    ("chirpity-csv", "roof", {}, "B.....", 1, 0, True),
    ("reviewed-yes-no", "ridge_night", {"label_column": "category_update"}, "..B...", 1, 3, True),
    ("reviewed-yes-no", "ridge_night", {}, "..B...", 1, 3, True),
    ("reviewed-valid", "dusk", CHECKED, NONE, 0, 1, True),
    ("reviewed-verify", CREEK, {"label_column": "verify"}, "B.....", 1, 3, True),
    ("confidence-in-words", "oak1", {}, "B.B...", 2, 0, True),
    ("time-columns-rfcx", "7c01ab9e2 91fe33d07", {}, f"{NONE} ....B.", 1, 2, False),
    (
        "time-columns-arbimon",
        "s1-2021-06-15_05-50 s1-2021-06-15_06-00",
        {},
        f"{NONE} ....B.",
        1,
        2,
        True,
    ),
    ("one-species-absent", "20417 20418", {}, f"{NONE} {NONE}", 0, 0, False),
    ("bird-id-column", "dawn dusk", {}, f"{NONE} {NONE}", 0, 0, True),
    ("pyha", "20220314_060000", {}, "B.B...", 0, 0, True),
    ("bird-with-remark", "beck", CHECKED, "BBBNNN", 3, 0, True),
    ("remarks-not-birds", "dusk", {}, NONE, 3, 0, True),
    ("other-sounds", "yard", CHECKED, "NN.NNN", 4, 0, False),
    ("boxes-cornell", "XYZ_001_20210509_050002", {}, "B.B...", 2, 0, True),
    ("boxes-wildtrax", "LOC-1_20220601_050000", {}, ".B....", 1, 0, True),
    ("namesake-csv", "hedge5", {}, ".B....", 0, 0, True),
    ("birdclef", "4410_ABC_20170101", {}, "NB....", 1, 0, True),
    ("dcase-few-shot", "a1", {"label_column": "Q"}, "BU....", 0, 0, True),
    ("macrons", "bush", CHECKED | {"target": "Tūī"}, "BNBNBN", 3, 0, True),
]


@pytest.fixture
def sample(shared, tmp_path):
    projects = []

    def imported(folder, recordings, **options):
        projects.append(
            project_of(tmp_path / "p", {f"{one}.wav": 60 for one in recordings.split()})
        )
        source = shared / "intake/labels" / folder
        return projects[-1], import_labels(projects[-1], [source], ImportOptions(**options))

    yield imported
    for project in projects:
        project.close()


@pytest.fixture
def project(tmp_path):
    with project_of(tmp_path / "project", {"a.wav": 40, "b.wav": 20}) as project:
        yield project


@pytest.fixture
def sheet(project, tmp_path):
    def sheet(*lines, **options):
        return import_labels(project, [write(tmp_path / "t.csv", *lines)], ImportOptions(**options))

    return sheet


@pytest.mark.parametrize("case", SAMPLES, ids=lambda case: case[0])
def test_each_kind_of_table(sample, case):
    folder, recordings, options, *expected = case
    project, plan = sample(folder, recordings, **options)
    found = labels_of(project, options.get("target", "bird")), len(project.boxes.all())
    assert [
        *found,
        len(project.suggestions.all()),
        not (plan.problems or plan.unknown_words),
    ] == expected


@pytest.mark.parametrize(
    ("folder", "recording", "species", "labels"),
    [
        ("reviewed-verify", CREEK, "Cinclus cinclus", "BNU..."),
        ("boxes-cornell", "XYZ_001_20210509_050002", "Common Chaffinch", "..B..."),
        ("birdclef", "4410", "European Robin", ".B...."),
        ("chirpity-csv", "roof", "Redwing", "B....."),
    ],
)
def test_a_named_row_labels_its_species(sample, folder, recording, species, labels):
    assert labels_of(sample(folder, recording)[0], species) == labels


def test_numbers_of_unknown_role_are_asked_about_and_the_answer_is_remembered(project, sheet):
    header = "file,von,bis,unten,oben,label"
    assert "“von”, “bis”" in str(sheet(header, "a.wav,12.5,14,2,4,no").problems[0])
    assert labels_of(project) == ".... .."
    roles = {"von": Role.START, "bis": Role.END, "unten": Role.LOW_KHZ, "oben": Role.HIGH_KHZ}
    sheet(header, "a.wav,12.5,14,2,4,Dunnock", columns=roles)
    assert sheet(header, "b.wav,1.5,4,2.5,4,Dunnock").problems == []
    assert labels_of(project) == labels_of(project, "Dunnock") == ".B.. B."
    assert [(box.low_hz, box.high_hz) for box in project.boxes.all()] == [
        (2000, 4000),
        (2500, 4000),
    ]


def test_names_under_an_unknown_heading_are_still_names(project, sheet):
    plan = sheet("file,start,end,Wer,Art", "a.wav,1,2,Ann,rain", "a.wav,11,12,Ann,Zaunkönig")
    assert (labels_of(project), plan.unknown_words) == (".... ..", ["Zaunkönig"])


def test_a_row_of_totals_does_not_turn_scores_into_percentages(project, sheet):
    sheet("file,start,end,name,score", "a.wav,1,2,Sora,0.8", "a.wav,3,4,Sora,0.7", "Total,,,,1.5")
    assert [one.confidence for one in project.suggestions.all()] == [0.8, 0.7]


@pytest.mark.parametrize(
    ("columns", "cells", "asks"),
    [
        ("species,Detection Score", "Dunnock,0.11", False),
        ("species,logit", "Dunnock,-1.5", False),
        ("species,validated", "Dunnock,(not validated)", False),
        ("species,confirmed", "Dunnock,0", False),
        ("species,OK?", "Dunnock,n", True),
        ("Tawny Owl,Dunnock", "0,0", True),
        ("Tawny Owl,Dunnock", "0.11,0.02", True),
    ],
)
def test_a_column_that_may_take_back_a_row_keeps_it_from_being_a_label(
    project, sheet, columns, cells, asks
):
    plan = sheet(f"file,start,end,{columns}", f"a.wav,0,3,{cells}")
    assert (labels_of(project), project.boxes.all(), bool(plan.problems)) == (".... ..", [], asks)


def test_a_grade_is_asked_about(project, sheet):
    rows = "file,start,end,species,confidence", "a.wav,1,2,Dunnock,3"
    assert "Say who made" in str(sheet(*rows).problems[0])
    assert labels_of(project) == ".... .."
    sheet(*rows, made_by=MadeBy.PERSON)
    assert labels_of(project) == "B... .."


def test_unknown_words_label_nothing_until_the_user_says(project, tmp_path):
    table = raven_table(tmp_path / "a.txt", (1, 2, "XQ1"), (11, 12, "XQ2"))
    command = ["import", str(project.folder), str(table), "--fully-checked"]
    result = CliRunner().invoke(app, command)
    assert (result.exit_code, labels_of(project)) == (3, "..NN ..")
    assert "label nothing: XQ1, XQ2" in result.stderr
    result = CliRunner().invoke(
        app, [*command, "--unknown-words", "bird", "--meaning", "XQ2=dunnoc1"]
    )
    assert (result.exit_code, labels_of(project), len(project.boxes.all())) == (0, "BBNN ..", 2)
    assert labels_of(project, "Dunnock") == ".B.. .."


def test_a_short_name_is_a_species_where_one_fits_or_once_it_is_picked(
    project, sheet, species_model
):
    header = "file,start,end,species"
    project.sounds.adopt(species_model)
    project.sites.save([replace(one, latitude=53, longitude=-7) for one in project.sites.all()])
    sheet(header, "a.wav,1,2,Wren", "a.wav,11,12,tit")
    assert (labels_of(project), labels_of(project, "Eurasian Wren")) == ("BB.. ..", "B... ..")
    sheet(header, "a.wav,21,22,tit", meanings={"tit": "Coal Tit"})
    sheet(header, "b.wav,1,2,Tit song")
    assert labels_of(project, "Coal Tit") == "..B. B."


def test_a_species_never_overrules_a_no_bird(project, sheet):
    project.labels.add([1], Label.ABSENT)
    assert len(sheet("file,start,end,species", "a.wav,1,2,Dunnock").changes.conflicts) == 1
    assert (labels_of(project), labels_of(project, "Dunnock")) == ("N... ..", ".... ..")


def test_a_bad_row_costs_no_other_recording(project, sheet):
    rows = "a.wav,-0.02,2,wren", "b.wav,#REF!,2,wren", "b.wav,11,12,wren"
    sheet("file,start,end,species", *rows, fully_checked=True, meanings={"x": Meaning.OTHER})
    assert labels_of(project) == "BNNN .B"


def test_imported_detections_are_searched_and_queued_but_give_no_verdict(project, sheet):
    rows = "a.wav,1,4,Sora,0.3", "a.wav,21,24,SORA,0.9", "b.wav,1,4,Turdidae,0.8"
    sheet("file,start,end,name,score", *rows)
    index = ClipIndex(project, "Porzana carolina")
    assert queue(index, "likely").tolist() == [3, 1]
    assert (index.verdicts() == Label.NONE).all()
    assert clips_tagged(project, "turdid").tolist() == [5]
    project.actions.undo()
    index.refresh()
    assert np.isnan(index.probability).all()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
@pytest.mark.parametrize("name", ["06:12:30.wav", "a\tb.wav", os.fsdecode(b"caf\xe9.wav")])
@pytest.mark.parametrize("kind", ["csv", "raven", "audacity", "history"])
def test_exports_come_back_whatever_the_file_is_called(tmp_path, name, kind):
    write_recording(tmp_path / "audio/z.wav", 20).rename(tmp_path / "audio" / name)
    with Project.create(tmp_path / "ours") as ours:
        scan(ours, [tmp_path / "audio"])
        ours.labels.add([2], Label.PRESENT)
        export(ours, kind, out := tmp_path / ("out.csv" if kind in ("csv", "history") else "out"))
    with Project.create(tmp_path / "theirs") as theirs:
        scan(theirs, [tmp_path / "audio"])
        assert import_labels(theirs, [out]).problems == []
        assert labels_of(theirs) == ".B"


def test_a_colleague_gets_boxes_species_tags_and_notes_and_loses_none(project, tmp_path):
    project.labels.add([1], Label.PRESENT, target="Dunnock")
    project.boxes.add([Box(1, 31, 32, 900, 2000, "wren?", "Ann"), Box(2, 1, 2)])
    project.tags.set(2, ["rain", "=far"])
    project.notes.set(2, "Two lines,\nlike this")
    export(project, "history", tmp_path / "sent.csv")
    with project_of(tmp_path / "theirs", {"a.wav": 40, "b.wav": 20}) as theirs:
        theirs.notes.set(2, "Mine")
        assert import_labels(theirs, [tmp_path / "sent.csv"]).problems == []
        assert labels_of(theirs) == labels_of(theirs, "Dunnock") == "B... .."
        ours, received = ([replace(b, id=0) for b in one.boxes.all()] for one in (project, theirs))
        assert (received, theirs.tags.all()) == (ours, project.tags.all())
        assert theirs.notes.get(2) == "Mine\nTwo lines,\nlike this"
        assert not import_labels(theirs, [tmp_path / "sent.csv"]).changes
