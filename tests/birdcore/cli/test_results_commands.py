import csv
import json
import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.project.clips import ClipIndex
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.results.metrics import auc
from birdcore.workflows.evaluate import all_changed_verdicts, evaluate
from birdcore.workflows.validation import enlarge_sample
from tests.support.projects import made_up_project, scored_recording
from tests.support.results import labelled_survey, other_model, truth_of
from tests.support.sounds import write_recording


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def table(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def project(tmp_path):
    with made_up_project(tmp_path / "project", recordings=90, clips_each=20) as project:
        yield project


@pytest.fixture
def survey(tmp_path):
    with labelled_survey(tmp_path) as project:
        yield project


def validate_in_a_spreadsheet(project, tmp_path):
    """Returns the true presence."""
    index = ClipIndex(project)
    truth, firsts = truth_of(index), {str(r.path): r.first_clip for r in project.recordings.all()}
    enlarge_sample(project, index, 300, seed=3)
    rows = table(run("queue", project.folder, "--by", "validation", "--limit", 300).stdout)
    for row in rows:
        assert row["probability"] == ""
        clip_id = firsts[row["path"]] + int(float(row["start"])) // 10
        row["label"] = "bird" if truth[index.rows(clip_id)] else "no_bird"
    with (tmp_path / "sample.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    run("import", project.folder, tmp_path / "sample.csv")
    return truth.mean()


def test_without_a_sample_estimate_says_how_to_draw_one(project):
    result = run("estimate", project.folder, "--json", status=1)
    assert json.loads(result.stdout)["presence"] is None
    assert "--by validation" in result.stderr
    assert "not known" in run("estimate", project.folder, "--precision", 0.9, status=1).stderr


def test_an_imported_sample_gives_estimates_and_a_stored_threshold(project, tmp_path):
    truth = validate_in_a_spreadsheet(project, tmp_path)
    found = json.loads(run("estimate", project.folder, "--json", "--precision", 0.9).stdout)
    assert found["presence"]["low"] < truth < found["presence"]["high"]
    assert found["sample"] == {
        "sampled": 300,
        "waiting": 0,
        "answered": 300,
        "unsure": 0,
        "skipped": 0,
    }
    assert [site["site"] for site in found["sites"]] == ["site-1", "site-2", "site-3"]
    assert found["precision"]["estimate"] >= 0.9
    assert project.targets.get().threshold == found["threshold"] > 0.5
    text = run("estimate", project.folder, "--threshold", 0.333, "--margin", 0.02).stdout
    assert "at a threshold of 0.333" in text
    assert re.search(r"margin of 2.0%: about \d{3}", text)


def test_the_report_is_one_file_of_the_projects_facts_with_every_figure_beside_it(
    project, tmp_path
):
    validate_in_a_spreadsheet(project, tmp_path)
    site = project.sites.all()[0]
    project.sites.update(replace(site, name="<script>Å", latitude=52, longitude=0, zone="UTC"))
    project.problems.add([Problem(tmp_path / "<b>.wav", ProblemKind.UNREADABLE, "It is empty.")])
    out = tmp_path / "out"
    run("report", project.folder, "--output", out)

    html = (out / "report.html").read_text("utf-8")
    presence = json.loads((out / "estimates.json").read_text())["presence"]["estimate"]
    for fact in (
        "5.0 h of audio in 90 recordings made at 3 sites between 2024-05-01 and 2024-05-02",
        f"An estimated {presence:.1%}",
        project.models.active().content_id,
        "&lt;script&gt;Å",
        "&lt;b&gt;.wav",
    ):
        assert fact in html
    assert "<script" not in html
    assert re.findall(r'(?:src|href)="(\w+)', html) == ["data"] * 8
    for suffix, start in (
        (".png", b"\x89PNG"),
        (".svg", b"<?xml"),
        (".pdf", b"%PDF"),
        (".csv", b"\xef"),
    ):
        assert [f.read_bytes()[: len(start)] for f in out.glob(f"figures/*{suffix}")] == [start] * 8

    sample = table((out / "validation-sample.csv").read_text("utf-8-sig"))
    birds = sum(1 / float(row["inclusion_probability"]) for row in sample if row["label"] == "bird")
    assert birds / 1800 == pytest.approx(presence)
    assert len(table((out / "detection-history.csv").read_text("utf-8"))) == 3


def test_a_report_without_a_sample_times_or_model_says_what_it_lacks(tmp_path):
    with Project.create(tmp_path / "project") as project:
        assert (
            "nothing to report"
            in run("report", project.folder, "--output", tmp_path / "out", status=1).stderr
        )
        scored_recording(project, "a.wav", [0.2, 0.8])
        project.targets.add("owl")
    for target, lack in (("bird", "no known start time"), ("owl", "No model has been trained")):
        run("report", project.folder, "--output", tmp_path / target, "--target", target)
        html = (tmp_path / target / "report.html").read_text("utf-8")
        assert "No validation sample was reviewed" in html
        assert lack in html


def test_models_are_compared_away_from_the_training_clips_of_either(survey):
    index = ClipIndex(survey)
    survey.models.add(other_model(trained_on=[survey.clip(1)]))
    found = json.loads(run("evaluate", survey.folder, "--model", "second", "--json").stdout)
    assert (found["model"], found["clips"], found["left_out"]) == ("second", 10, 2)
    old = found["compared_with"]
    assert old["model"] == "default"
    assert old["auc"]["estimate"] == auc(index.label[2:], index.probability[2:])
    assert sum(found["confusion"].values()) == 10
    assert "second: AUC" in run("evaluate", survey.folder, "--against", "second").stdout

    changed = evaluate(survey, index, "second").changed
    everywhere = all_changed_verdicts(survey, index, "second", "default")
    run("models", survey.folder, "--use", "second")
    flipped = index.clip_id[ClipIndex(survey).model_verdicts() != index.model_verdicts()]
    assert sorted(everywhere) == flipped.tolist()
    assert sorted(changed) == flipped[flipped > 2].tolist() != []


def test_the_active_model_is_compared_with_the_one_it_replaced_not_with_a_rejected_one(survey):
    survey.models.add(other_model("rejected"))
    third = other_model("third")
    survey.models.add(replace(third, features=replace(third.features, low_hz=50.0)), activate=True)
    found = json.loads(run("evaluate", survey.folder, "--json").stdout)
    assert (found["model"], found["compared_with"]["model"]) == ("third", "default")


def test_evaluate_says_what_is_missing(project):
    assert "Label more clips" in run("evaluate", project.folder, status=1).stderr
    assert "default" in run("evaluate", project.folder, "--model", "nope", status=1).stderr
    project.targets.add("owl")
    assert "no model for owl" in run("evaluate", project.folder, "--target", "owl", status=1).stderr


def test_a_colleagues_model_is_loaded_unused_then_used_and_saved(survey, tmp_path):
    other_model().save(tmp_path / "theirs.birdmodel")
    listed = table(run("models", survey.folder, "--load", tmp_path / "theirs.birdmodel").stdout)
    assert [(row["name"], row["active"]) for row in listed] == [
        ("default", "yes"),
        ("second", "no"),
    ]
    run("models", survey.folder, "--use", "second")
    assert not ClipIndex(survey).stale.any()
    run("models", survey.folder, "--save", tmp_path / "mine.birdmodel")
    assert (tmp_path / "mine.birdmodel").read_bytes() == (
        tmp_path / "theirs.birdmodel"
    ).read_bytes()


def test_unfit_model_files_are_refused_with_the_reason(project, tmp_path):
    path = tmp_path / "theirs.birdmodel"

    def refusal():
        return run("models", project.folder, "--load", path, status=1).stderr

    assert "Cannot read" in refusal()
    other_model(target="frog").save(path)
    assert 'detects "frog", not "bird"' in refusal()
    path.write_bytes(path.read_bytes()[:-200])
    assert "damaged" in refusal()
    replace(other_model(), network=b"no network").save(path)
    assert "cannot be run" in refusal()
    project.models.active().load().save(path)
    assert 'already has that model, as "default"' in refusal()
    assert len(project.models.all()) == 1


def test_a_damaged_version_is_not_activated_and_a_model_is_not_saved_over_audio(survey):
    survey.models.add(other_model()).path.write_bytes(b"")
    assert "damaged" in run("models", survey.folder, "--use", "second", status=1).stderr
    assert survey.models.active().name == "default"
    audio = survey.clip(1).path
    assert "recording" in run("models", survey.folder, "--save", audio, status=1).stderr
    assert audio.read_bytes().startswith(b"RIFF")


def test_adding_for_a_target_without_a_model_scores_birds_and_says_so(tmp_path):
    with Project.create(tmp_path / "project") as project:
        project.targets.add("owl")
        audio = write_recording(tmp_path / "audio/a.wav").parent
        assert (
            "no model yet" in run("add", project.folder, audio, "--target", "owl", status=3).stderr
        )
        assert ClipIndex(project).probability[0] >= 0
