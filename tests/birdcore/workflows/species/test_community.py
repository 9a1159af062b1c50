import base64
import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.targets import NO_OTHERS
from birdcore.results.charts.activity import daily_cycle
from birdcore.workflows.activity import activity_of
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.species.thresholds import detections_queue
from birdcore.workflows.species.validation import checklist_queue
from tests.support.cards import birdcore, write_card
from tests.support.species import CETTIS, LANGUEDOC, TURTLE_DOVE

OWL = "Strix aluco"


def table(*arguments):
    result = birdcore(*arguments)
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.fixture
def survey(named, tmp_path):
    """Cetti's Warbler is confirmed at Marsh, an owl is boxed at Wood, and Late is not analysed."""
    scan(named, [write_card(tmp_path / "Late", ["20240512_050000.wav"])])
    named.sites.save([replace(site, **LANGUEDOC) for site in named.sites.all()])
    named.labels.add([1], Label.PRESENT, target=CETTIS, annotator="Ann")
    named.boxes.add([Box(3, 31, 33, tag="tawny owl")])
    return named


def test_the_four_marks_are_told_apart(survey):
    rows = table("species", survey.folder, "--view", "by-site")
    marks = {(row["scientific_name"], row["site"]): row["status"] for row in rows}
    assert marks[CETTIS, "Marsh"] == marks[OWL, "Wood"] == "confirmed"
    assert marks[TURTLE_DOVE, "Marsh"] == "detected but unchecked"
    assert (marks[OWL, "Marsh"], marks[OWL, "Late"]) == ("not detected", "no effort")
    richness = {
        row["site"]: row["confirmed"]
        for row in table("species", survey.folder, "--view", "richness")
    }
    assert richness == {"Late": "", "Marsh": "1", "Wood": "1"}
    curve = table("species", survey.folder, "--view", "accumulation")
    assert [row["confirmed"] for row in curve] == ["2", "2"]
    assert float(curve[-1]["detected_in_any_order"]) == int(curve[-1]["detected"])


def test_boxes_alone_place_species_and_make_nothing_absent(project, tmp_path):
    scan(project, [write_card(tmp_path / "S", ["Fen/20240510_050000.wav", "Moor/a.wav"], 20)])
    project.boxes.add(
        [Box(1, 1, 2, tag="Tawny Owl"), Box(1, 12, 13, tag=OWL), Box(2, 1, 2, tag="gate")]
    )
    [owl] = table("species", project.folder)
    assert (owl["confirmed"], owl["first_date"], owl["days_detected"]) == ("2", "2024-05-10", "1")
    marks = [row["status"] for row in table("species", project.folder, "--view", "by-site")]
    assert marks == ["confirmed", "no effort"]
    assert activity_of(project, ClipIndex(project, OWL)).detected.sum() == 2


def test_every_result_can_be_limited_to_sites_and_dates(survey, tmp_path):
    limits = "--site", "marsh", "--first-date", "2024-05-11"
    for command in (["export"], ["export", "--format", "detections"]):
        rows = table(command[0], survey.folder, *command[1:], *limits)
        assert {(row["site"], row["recorded_at"][:10]) for row in rows} == {("Marsh", "2024-05-11")}
    assert {row["confirmed"] for row in table("species", survey.folder, *limits)} == {"0"}
    birdcore("report", survey.folder, "--output", tmp_path / "r", *limits)
    page = (tmp_path / "r/report.html").read_text("utf-8")
    assert "Marsh, from 11 May 2024" in page and "40 s of audio in 1 recording" in page
    assert "Wood<" not in page


def test_a_species_is_marked_until_a_blind_sample_has_validated_it(survey):
    def validated():
        [one, *_] = (
            r for r in table("species", survey.folder) if r["scientific_name"] == TURTLE_DOVE
        )
        caption = daily_cycle(activity_of(survey, ClipIndex(survey, TURTLE_DOVE))).caption
        assert ("Not validated" in caption) == (one["validated"] == "no")
        return one["validated"], float(one["threshold"])

    index = ClipIndex(survey, TURTLE_DOVE)
    waiting = detections_queue(index)
    index.refresh()
    assert index.awaits_blind_review(index.rows(waiting)).all() and validated() == ("no", 0.5)
    for clip_id in waiting.tolist():
        survey.labels.add(
            [clip_id], Label(clip_id % 4 == 3), target=TURTLE_DOVE, queue="validation"
        )
    result = birdcore("estimate", survey.folder, "--target", TURTLE_DOVE, "--precision", 0.9)
    assert "gives 90% precision (95% interval" in result.stderr
    assert validated()[0] == "yes" and validated()[1] != 0.5
    survey.actions.undo()
    survey.actions.undo()
    assert len(detections_queue(index)) == 2


def test_one_sample_of_checklists_gives_every_species_presence_and_recall(named):
    named.sites.save([replace(site, **LANGUEDOC) for site in named.sites.all()])
    waiting = checklist_queue(ClipIndex(named), 12)
    named.labels.add([3, 7, 11], Label.PRESENT, target=TURTLE_DOVE)
    named.labels.add([1], Label.PRESENT, target=OWL)
    assert {row["presence"] for row in table("species", named.folder, "--view", "validation")} == {
        ""
    }
    named.labels.add(waiting, Label.PRESENT, target=NO_OTHERS)
    rows = {r["scientific_name"]: r for r in table("species", named.folder, "--view", "validation")}
    found = (ClipIndex(named, TURTLE_DOVE).probability[[2, 6, 10]] >= 0.5).mean()
    assert float(rows[TURTLE_DOVE]["presence"]) == 0.25
    assert float(rows[TURTLE_DOVE]["recall"]) == pytest.approx(found, abs=1e-4)
    assert float(rows[OWL]["recall"]) == 0


def test_two_sites_are_compared_on_the_day_that_both_recorded(survey):
    result = birdcore("compare", survey.folder, "--site", "Marsh", "--against-site", "Wood")
    assert "Any bird" in result.stdout and "too few to tell" in result.stdout
    assert "about these sites alone" in result.stderr
    assert "overlap" in birdcore("compare", survey.folder).stderr


def test_records_are_confirmed_ones_in_each_databases_form(survey):
    first, owl = table("export", survey.folder, "--format", "darwin-core")
    assert (first["scientificName"], first["identifiedBy"], owl["scientificName"]) == (
        CETTIS,
        "Ann",
        OWL,
    )
    assert (first["eventDate"], first["eventTime"]) == ("2024-05-10", "05:00:00+02:00")
    assert (first["basisOfRecord"], first["decimalLatitude"]) == ("MachineObservation", "43.6")
    assert first["occurrenceID"] != owl["occurrenceID"]
    lines = birdcore("export", survey.folder, "--format", "ebird").stdout
    cettis, _ = csv.reader(io.StringIO(lines))
    assert len(cettis) == 19 and '"' not in lines
    assert cettis[:4] + cettis[8:10] == [
        "Cetti's Warbler",
        "Cettia",
        "cetti",
        "X",
        "05/10/2024",
        "05:00",
    ]


def test_histories_keep_unchecked_and_unsearched_days_apart_from_absence(survey, tmp_path):
    birdcore("export", survey.folder, "--format", "occupancy", "--output", tmp_path / "h")

    def days(name, species, site):
        rows = csv.reader((tmp_path / "h" / name).read_text("utf-8").splitlines())
        return next(row[4:] for row in rows if (row[0], row[3]) == (species, site))

    assert days("confirmed.csv", OWL, "Marsh") == ["0", "0", "NA"]
    assert days("confirmed.csv", OWL, "Wood") == ["1", "NA", "NA"]
    assert days("confirmed.csv", TURTLE_DOVE, "Marsh")[0] == "NA"
    assert days("detected.csv", TURTLE_DOVE, "Marsh")[0] == "1"


def test_the_report_opens_with_species_that_can_be_heard_and_credits_the_model(survey, tmp_path):
    birdcore("report", survey.folder, "--output", tmp_path / "r")
    page = (tmp_path / "r/report.html").read_text("utf-8")
    text = re.sub(r'"data:[^"]*"', "", page)
    assert text.index("<h2>Species") < text.index("The sites") < text.index("<h2>Methods")
    assert "CC BY-NC-SA" in text and "None" not in text and "epochs" not in text
    sounds = re.findall(r'audio/mpeg;base64,([^"]+)', page)
    assert len(sounds) == 2
    samples, rate = soundfile.read(io.BytesIO(base64.b64decode(sounds[0])))
    assert len(samples) / rate == pytest.approx(6, abs=0.1) and np.abs(samples).max() > 0.05


def test_a_sensitive_species_is_placed_nowhere(survey, tmp_path):
    birdcore("species", survey.folder, "--sensitive", "Tawny Owl")
    owl = table("export", survey.folder, "--format", "darwin-core")[-1]
    assert owl["eventDate"] == "2024-05" and not {"Wood", "43.6", "3.7"} & set(owl.values())
    assert "Strix" not in birdcore("export", survey.folder, "--format", "ebird").stdout
    birdcore("report", survey.folder, "--output", tmp_path / "all")
    for path in (tmp_path / "all").rglob("*.csv"):
        assert OWL not in path.read_text("utf-8") or path.name == "species-validation.csv"
    page = (tmp_path / "all/report.html").read_text("utf-8")
    assert "<b>Tawny Owl.</b> Place and time withheld" in page and "<th>Tawny Owl" not in page
    birdcore("report", survey.folder, "--output", tmp_path / "one", "--site", "Wood")
    assert "Tawny Owl" not in (tmp_path / "one/report.html").read_text("utf-8")
    birdcore(
        "report", survey.folder, "--output", tmp_path / "owl", "--target", OWL, "--site", "Wood"
    )
    for path in (tmp_path / "owl").rglob("*.*"):
        if path.suffix in (".csv", ".html", ".json"):
            assert not re.search(
                r"(?<!Kahl, )Wood\b|43\.6", re.sub(r'"data:[^"]*"', "", path.read_text("utf-8"))
            ), path
