import csv
import io
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.targets import NO_OTHERS
from birdcore.workflows.species.listing import SpeciesList, species_list
from tests.support.species import CETTIS, LANGUEDOC, NIGHTINGALE


def birdcore(*arguments):
    result = CliRunner().invoke(app, [str(word) for word in arguments])
    return result, list(csv.DictReader(io.StringIO(result.stdout)))


def listed(project, **options):
    table = species_list(ClipIndex(project), **options)
    return {(one.site.name, one.sound.name): one for one in table}


def label(project, rows, value, target, **fields):
    clip_ids = ClipIndex(project).clip_id[rows].tolist()
    project.labels.add_verdicts(Verdict(one, value, target=target, **fields) for one in clip_ids)


def place(project, **position):
    project.sites.save([replace(site, **position) for site in project.sites.all()])


def test_an_unexpected_bird_is_flagged_and_never_dropped(named):
    assert listed(named)["Marsh", CETTIS].expected is None
    place(named, **LANGUEDOC)
    assert listed(named)["Marsh", CETTIS].expected is True
    place(named, latitude=44.0, longitude=-72.0)
    assert ("Marsh", CETTIS) not in listed(named)
    assert listed(named, everything=True)["Marsh", CETTIS].expected is False
    label(named, [0], Label.PRESENT, CETTIS)
    assert listed(named)["Marsh", CETTIS].confirmed == 1


@pytest.mark.parametrize(
    ("value", "target"),
    [(Label.ABSENT, CETTIS), (Label.ABSENT, "bird"), (Label.PRESENT, NO_OTHERS)],
)
def test_what_a_person_has_ruled_out_leaves_the_list(named, value, target):
    label(named, slice(0, 8), value, target)
    assert ("Marsh", CETTIS) not in listed(named, everything=True)
    assert ClipIndex(named, CETTIS).label.tolist() == [Label.ABSENT] * 8 + [Label.NONE] * 4


def test_a_verdict_accepted_in_bulk_confirms_nothing(named):
    label(named, [0], Label.PRESENT, CETTIS, accepted=True)
    assert listed(named)["Marsh", CETTIS].confirmed == 0


def test_a_bird_that_the_model_missed_is_listed_once_confirmed(named):
    label(named, [3], Label.PRESENT, "Tawny Owl")
    owl = listed(named)["Marsh", "Strix aluco"]
    assert (owl.detections, owl.confirmed) == (1, 1)
    assert ClipIndex(named).label[3] == Label.PRESENT


def test_questions_ask_about_different_recordings_and_skip_what_is_confirmed(named):
    label(named, [1], Label.PRESENT, NIGHTINGALE)
    evidence = SpeciesList(index := ClipIndex(named))
    asked = {(q.site.name, q.sound.name): q.clip_ids for q in evidence.questions(evidence.table)}
    assert ("Marsh", NIGHTINGALE) not in asked
    assert index.rows(asked["Marsh", CETTIS])[0] % 4 == 0
    for clip_ids in asked.values():
        assert len(set(index.recording_id[index.rows(clip_ids)])) == len(clip_ids)


def test_the_commands(birds, species_model, tmp_path):
    result, rows = birdcore("score", birds / "Marsh", "--species", "--min-probability", 0.5)
    assert (result.exit_code, min(float(row["probability"]) for row in rows) >= 0.5) == (0, True)
    assert {(row["scientific_name"], row["common_name"]) for row in rows} > {
        (CETTIS, "Cetti's Warbler")
    }
    assert birdcore("add", tmp_path / "p", birds, "--species")[0].exit_code == 0
    result, rows = birdcore("species", tmp_path / "p")
    assert ("Marsh", CETTIS, "0") in {
        (r["site"], r["scientific_name"], r["confirmed"]) for r in rows
    }
    assert "No coordinates for Marsh, Wood" in result.stderr
    result, rows = birdcore("queue", tmp_path / "p", "--by", "likely", "--target", "cetwar1")
    assert float(rows[0]["start"]) == 0


def test_without_a_model_the_command_says_how_to_get_one(birds):
    result, rows = birdcore("score", birds, "--species")
    assert (result.exit_code, rows) == (1, [])
    assert "--species-model" in result.stderr
