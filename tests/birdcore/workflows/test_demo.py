from birdcore.detection.model import shipped_model
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.results.activity.sun import HOURS_BEFORE_SUNRISE
from birdcore.workflows.activity import activity_of
from birdcore.workflows.demo import create_demo
from birdcore.workflows.score import score_paths, score_project


def test_the_demo_is_a_small_synthetic_survey_with_a_dawn_chorus_and_keeps_its_labels(tmp_path):
    with Project.open(create_demo(folder=tmp_path)) as project:
        assert "synthetic" in project.name
        assert project.problems.all() == []
        assert sum(one.size for one in project.recordings.all()) < 25e6
        score_project(project)
        activity = activity_of(project, ClipIndex(project))
        project.labels.add([1], Label.UNSURE)
    assert (len(activity.sites), len(activity.days)) == (3, 5)
    assert (activity.by_site_and_day().hours == 0).sum() == 1
    by_hour = activity.by_hour_since_sunrise().rate
    assert by_hour[HOURS_BEFORE_SUNRISE] > 1.5 * by_hour[HOURS_BEFORE_SUNRISE + 8]

    with Project.open(create_demo(folder=tmp_path)) as project:
        assert len(ClipIndex(project)) == len(activity.clip_ids)
        assert project.labels.get(1) == Label.UNSURE


def test_the_demo_opens_on_a_bird(tmp_path):
    with Project.open(create_demo(folder=tmp_path)) as project:
        clip = project.clip(project.memos.get("bookmark")["clip"])
    [scored] = score_paths([clip.path], shipped_model())
    assert scored.probabilities[clip.id - clip.recording.first_clip] > 0.9
