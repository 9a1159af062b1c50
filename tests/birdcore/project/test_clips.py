from copy import copy
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.detection.model import shipped_model
from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.project.scores import RecordingScores
from birdcore.project.zones import as_datetime, offsets_at_utc, parse_zone
from tests.support.projects import new_recording


@pytest.fixture
def empty(tmp_path):
    with Project.create(tmp_path / "empty") as project:
        yield project


def add(project, name, seconds=30, **fields):
    return project.recordings.add([new_recording(project.folder, name, seconds, **fields)])[0]


def times(project, start, seconds=30, **site):
    """UTC and local time of each clip, as text."""
    recording = add(project, "wood/a.wav", seconds, start_time=start)
    project.sites.update(replace(project.sites.get(recording.site_id), **site))
    index = ClipIndex(project)
    return [
        [None if np.isnan(moment) else f"{as_datetime(moment):%H:%M:%S}" for moment in column]
        for column in (index.utc, index.local)
    ]


def test_the_columns_agree_with_each_clip(empty):
    for number, seconds in enumerate((0.3, 14.9, 15, 64)):
        add(empty, f"{number}.wav", seconds)
    index = ClipIndex(empty)
    clips = [empty.clip(clip_id) for clip_id in index.clip_id]
    assert index.effort.tolist() == pytest.approx([0.3, 14.9, 10, 5, 10, 10, 10, 10, 10, 14])
    assert [(clip.recording.id, clip.start, clip.end) for clip in clips] == list(
        zip(index.recording_id, index.start, index.end, strict=True)
    )


def test_an_empty_project_has_an_empty_index(empty):
    index = ClipIndex(empty)
    assert (len(index), index.contains([0, 1]).tolist()) == (0, [False, False])


def test_a_triggered_recorder_listens_all_along_and_a_dead_one_does_not(empty):
    add(empty, "triggered.wav", stored_seconds=np.array([2, 0, 10]))
    add(empty, "dying.wav", sound_frames=12 * 48_000)
    index = ClipIndex(empty)
    assert index.effort.tolist() == [10, 10, 10, 10, 2, 0]
    assert index.has_sound.tolist() == [True, False, True, True, True, False]


def test_an_unknown_time_stays_unknown(empty):
    assert times(empty, None, 10, zone="Europe/London") == [[None], [None]]


def test_without_a_zone_a_plain_clock_gives_no_utc(empty):
    assert times(empty, datetime(2024, 7, 1, 5), 10) == [[None], ["05:00:00"]]


def test_a_plain_clock_is_read_in_the_zone_of_its_site(empty):
    found = times(empty, datetime(2024, 7, 1, 5), 10, zone="Europe/London")
    assert found == [["04:00:00"], ["05:00:00"]]


def test_a_recorders_own_offset_wins_and_the_correction_is_added(empty):
    start = datetime(2024, 7, 1, 5, tzinfo=timezone(timedelta(hours=2)))
    found = times(empty, start, 10, zone="UTC+05:30", clock_correction=-90)
    assert found == [["02:58:30"], ["08:28:30"]]


@pytest.mark.parametrize(
    ("day", "local"),
    [((3, 31), ["00:59:50", "02:00:00"]), ((10, 27), ["01:59:50", "01:00:00"])],
)
def test_the_clocks_can_change_within_a_recording(empty, day, local):
    start = datetime(2024, *day, 0, 59, 50, tzinfo=UTC)
    assert times(empty, start, 20, zone="Europe/London") == [["00:59:50", "01:00:00"], local]


@given(
    st.sampled_from(["America/St_Johns", "Australia/Lord_Howe", "America/Santiago"]),
    st.integers(1_600_000_000, 1_800_000_000),
)
def test_offsets_match_the_standard_library(name, first):
    moments = first + np.arange(400) * 7919.0
    expected = [datetime.fromtimestamp(one, ZoneInfo(name)).utcoffset() for one in moments]
    found = offsets_at_utc(moments, parse_zone(name))
    assert found.tolist() == [offset.total_seconds() for offset in expected]


@pytest.mark.parametrize(
    "change",
    [
        {"zone": "Mars/Olympus"},
        {"zone": "../x"},
        {"latitude": 91},
        {"name": " "},
        {"name": "site-2"},
    ],
)
def test_an_impossible_site_is_refused(project, change):
    before = project.sites.all()
    with pytest.raises(BirdcoreError):
        project.sites.update(replace(before[0], **change))
    assert project.sites.all() == before


def test_folders_of_one_name_are_different_sites(empty):
    for name in ("north/card/a.wav", "south/card/a.wav"):
        add(empty, name)
    assert [site.name for site in empty.sites.all()] == ["card", "south/card"]


def test_refresh_takes_in_what_another_connection_wrote(project):
    index = ClipIndex(project)
    assert not any(index.refresh())
    with Project.open(project.folder) as other:
        other.labels.add([8], Label.UNSURE)
        other.scores.put(index.active_model_id, [RecordingScores(2, np.full(6, 0.25))])
        other.samples.add([9], [0], [0.1])
        other.targets.set_threshold("bird", 0.2)
    changes = index.refresh()
    assert (changes.labels, changes.scores, changes.validation, changes.clips) == (1, 1, 1, 0)
    assert index.verdicts()[6:9].tolist() == [Label.PRESENT, Label.UNSURE, Label.PRESENT]
    assert index.clip_id[index.in_validation].tolist() == [9]
    add(project, "new.wav")
    assert index.refresh().clips


def test_scores_go_stale_when_another_model_is_activated(project):
    index, model = ClipIndex(project), shipped_model()
    other = project.models.add(replace(model, network=model.network + b"\0"), activate=True)
    project.scores.put(other.id, [RecordingScores(1, np.zeros(6))])
    index.refresh()
    assert index.stale.tolist() == [False] * 6 + [True] * 66
    assert list(project.scores.pending(other.id)) == list(range(2, 13))


def test_a_changed_file_starts_afresh_and_gets_its_labels_back_with_its_old_content(empty):
    old = add(empty, "a.wav")
    empty.labels.add([old.first_clip], Label.PRESENT)
    new = add(empty, "a.wav", fingerprint="edited")
    index = ClipIndex(empty)
    assert empty.recordings.get(old.id).state is State.CHANGED
    assert (index.clip_id.tolist(), index.label.max()) == (list(new.clip_ids), Label.NONE)
    with pytest.raises(BirdcoreError):
        index.rows([old.first_clip])
    assert add(empty, "a.wav").id == old.id
    assert ClipIndex(empty).label.tolist() == [1, -1, -1]


def test_a_file_name_that_is_not_text_is_kept_exactly(empty):
    name = "caf\udce9/a..b: c.wav"
    add(empty, name, fingerprint="print")
    with Project.open(empty.folder) as again:
        assert again.clip(1).recording.relative_path == name


def test_another_targets_index_shares_the_table_and_has_its_own_columns(project):
    birds = ClipIndex(project)
    project.labels.add([3], Label.PRESENT, target=project.targets.add("owl").name)
    owls, afresh = birds.for_target("OWL"), ClipIndex(project, "owl")
    assert owls.local is birds.local and owls.target == "owl"
    assert (owls.label == afresh.label).all() and np.isnan(owls.probability).all()
    assert (owls.label[2], birds.label[2]) == (Label.PRESENT, Label.NONE)
    assert (owls.for_target("bird").probability == birds.probability).all()


def test_refreshing_a_copy_leaves_what_another_thread_reads_alone(project):
    shown = ClipIndex(project)
    before = shown.label.copy(), shown.probability.copy()
    project.labels.add([8], Label.UNSURE)
    project.scores.put(shown.active_model_id, [RecordingScores(2, np.full(6, 0.25))])
    newer = copy(shown)
    newer.refresh()
    assert (newer.label[7], newer.probability[7]) == (Label.UNSURE, 0.25)
    assert (shown.label == before[0]).all() and (shown.probability == before[1]).all()
