import csv
import shutil
from datetime import datetime

import numpy as np
import pytest

from birdcore.detection.model import shipped_model
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores
from birdcore.results.charts.activity import season
from birdcore.results.charts.canvas import PRINT
from birdcore.workflows.activity import activity_of, history_of
from birdcore.workflows.add import add_folders
from birdcore.workflows.exporting import export
from birdcore.workflows.report import save_history, save_report
from birdcore.workflows.score import score_paths
from birdcore.workflows.validation import validation_queue
from tests.support.projects import new_recording, scored_recording
from tests.support.results import other_model
from tests.support.sounds import RATE, problems_of, sound, write_recording


def on_day(project, day, scores, start=(5,), year=2024):
    when = datetime(year, 5, day, *start)
    return scored_recording(project, f"wood/{when:%Y%m%d%H}.wav", scores, start_time=when)


def history(project, **options):
    path = project.folder.with_name("history.csv")
    remark = save_history(project, ClipIndex(project), path, **options)
    [row] = csv.DictReader(path.read_text().splitlines())
    return " ".join(value for name, value in row.items() if name.startswith("y.")) + remark


def test_labels_override_scores_and_only_listening_with_a_verdict_is_effort(tmp_path):
    with Project.create(tmp_path / "project") as project:
        scores = [0.9, 0.1, 0.9, np.nan, 0.6]
        one = scored_recording(
            project, "a/b.wav", scores, sound_frames=42 * 48_000, latitude=5, longitude=6
        )
        for clip_id, label in zip(
            one.clip_ids, (Label.ABSENT, Label.PRESENT, Label.UNSURE), strict=False
        ):
            project.labels.add([clip_id], label)
        activity = activity_of(project, ClipIndex(project))
        assert activity.detected.tolist() == [False, True, True]
        assert activity.unscored == 1
        assert activity.by_site().hours == pytest.approx(22 / 3600)
        assert activity.sites[one.site_id].latitude == 5
        assert history_of(project, ClipIndex(project), confirmed_only=True)[0].detected.sum() == 1
        project.targets.set_threshold("bird", 0.7)
        assert activity_of(project, ClipIndex(project)).detected.sum() == 1


def test_the_rate_is_the_same_however_the_audio_is_cut_into_files(project, tmp_path):
    model = project.models.active().id
    for site, lengths in (("long", [600]), ("short", [15] * 40), ("brief", [3] * 200)):
        names = (new_recording(tmp_path, f"{site}/{n}.wav", s) for n, s in enumerate(lengths))
        added = project.recordings.add(names)
        project.scores.put(model, [RecordingScores(r.id, np.ones(r.clip_count)) for r in added])
    assert activity_of(project, ClipIndex(project)).by_site().rate == pytest.approx([360] * 3)
    methods = save_report(project, ClipIndex(project), tmp_path / "report").read_text("utf-8")
    assert "340 clips of 3 to 10 s (200 of them 3 s long)" in methods


def test_the_confirmed_history_has_zeros_only_where_someone_checked(project):
    days = [on_day(project, day, [0.9, 0.1]) for day in range(1, 8)]
    overnight = on_day(project, 8, [0.1, 0.1], start=(23, 59, 50))
    confirmed, whole, _, rejected, unsettled, in_bulk, unsure = days
    labels = project.labels
    labels.add([confirmed.first_clip], Label.PRESENT)
    labels.add_to_recordings({whole.id: Label.PRESENT, overnight.id: Label.PRESENT})
    labels.add([rejected.first_clip, unsettled.first_clip + 1], Label.ABSENT)
    labels.add_verdicts([Verdict(in_bulk.first_clip, Label.PRESENT, accepted=True)])
    labels.add([unsure.first_clip], Label.ABSENT)
    labels.add([unsure.first_clip + 1], Label.UNSURE)
    assert history(project, confirmed_only=True) == "1 1 NA 0 NA NA NA NA NA"
    assert history(project) == "1 1 1 0 1 1 0 NA NA"


def test_results_never_mix_two_models_scores(project, tmp_path):
    first, _ = on_day(project, 1, [0.1, 0.1]), on_day(project, 2, [0.9, 0.9])
    newer = project.models.add(other_model(), activate=True)
    project.scores.put(newer.id, [RecordingScores(first.id, np.array([0.8, 0.1]))])
    assert history(project) == (
        "1 NA Incomplete: 2 of the project's clips are not scored by the model in use."
    )
    for name, options in (("raven", {}), ("dcase", {"with_model": True}), ("kaggle", {})):
        assert export(project, name, tmp_path / "out.txt", **options).left_out
        assert "20240502" not in (tmp_path / "out.txt").read_text()


def test_a_second_year_is_labelled_and_the_break_explained(project):
    from matplotlib.figure import Figure

    for year, days in ((2024, range(1, 31)), (2025, (10, 11))):
        for day in days:
            on_day(project, day, [0.9], year=year)
    chart = season(activity_of(project, ClipIndex(project)))
    chart.draw(axes := Figure().add_subplot(), PRINT)
    ticks = {label.get_position()[0]: label.get_text() for label in axes.get_xticklabels()}
    assert (ticks[0.5], ticks[32.5]) == ("1 May\n2024", "10 May\n2025")
    assert not any("Jun" in text for text in ticks.values())
    assert "without recordings: 2024-05-31 to 2025-05-09" in chart.caption


def added_alone(project, sample):
    folder = project.folder.with_name("card")
    folder.mkdir()
    shutil.copy(sample, folder)
    add_folders(project, [folder])
    return ClipIndex(project)


def test_a_triggered_audiomoth_listens_for_the_whole_recording(project, shared):
    index = added_alone(project, shared / "intake/recordings/20240501_050000T.WAV")
    tally = activity_of(project, index).by_site()
    assert (tally.hours[0] * 60, tally.rate[0]) == pytest.approx((2, 30), rel=0.03)
    offered = validation_queue(project, index, 100)
    assert offered.tolist() == index.clip_id[index.has_sound].tolist() and len(offered) == 1


def test_a_dying_recorders_zeros_are_neither_effort_nor_verdicts(project, shared):
    index = added_alone(project, shared / "intake/recordings/20230901_050000_REC.wav")
    assert index.effort.sum() == pytest.approx(10, abs=0.01)
    assert (index.verdicts() != Label.NONE).tolist() == [True, False, False, False]
    assert ("20230901_050000_REC.wav", ProblemKind.SILENT) in problems_of(project)
    assert activity_of(project, index).unscored == 0


def test_zeros_in_the_middle_have_no_score_and_a_rescan_finds_an_old_projects_tail(
    project, tmp_path
):
    samples = np.concatenate([sound(10), np.zeros(10 * RATE), sound(13), np.zeros(17 * RATE)])
    path = write_recording(tmp_path / "audio/a.flac", samples=samples)
    [file] = score_paths([path], shipped_model())
    assert np.isnan(file.probabilities).tolist() == [False, True, False, False, True]
    assert "digital silence" in file.problem
    add_folders(project, [path.parent])
    project.database.change(
        "UPDATE recordings SET sound_frames = NULL, is_read = 0"
    )  # as the migration leaves it
    add_folders(project, [path.parent])
    hours = activity_of(project, ClipIndex(project)).by_site().hours
    assert hours * 3600 == pytest.approx([23], abs=0.01)
