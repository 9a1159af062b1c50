from dataclasses import replace
from datetime import UTC, date, datetime, time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.recording import State
from birdcore.review.filters import ClipFilter
from birdcore.review.orders import Order
from birdcore.review.queues import count_left, queue
from birdcore.review.ranking import order_by
from tests.support.projects import scored_recording

NAN = float("nan")


@pytest.fixture
def index(project):
    """Clips 1-3 at dusk on 2 May, 4-6 at dawn on 1 May, and 7-8 at no known time."""
    scored_recording(project, "wood/a.wav", [0.9, 0.45, 0.1], start_time=datetime(2024, 5, 2, 22))
    scored_recording(project, "marsh/b.wav", [0.7, 0.02, 0.6], start_time=datetime(2024, 5, 1, 5))
    scored_recording(project, "marsh/c.wav", [NAN, 0.99])
    return ClipIndex(project)


def label(index, labels):
    for clip_id, value in labels.items():
        index.project.labels.add([clip_id], value)
    index.refresh()


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("time", [4, 5, 6, 1, 2, 3, 7, 8]),
        ("likely", [8, 6, 2]),
        ("uncertain", [2, 6, 8]),
        ("disagree", [5, 1]),
        ("unsure", [4]),
        ("conflicts", []),
    ],
)
def test_each_queue_has_its_clips_in_its_order(index, by, expected):
    label(index, {1: Label.ABSENT, 3: Label.ABSENT, 4: Label.UNSURE, 5: Label.PRESENT})
    assert queue(index, by).tolist() == expected
    assert queue(index, by, limit=1).tolist() == expected[:1]


@pytest.mark.parametrize("by", Order)
def test_every_queue_of_an_empty_project_is_empty(project, by):
    index = ClipIndex(project)
    assert count_left(index, by, queue(index, by)) == len(queue(index, by)) == 0


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"site_ids": [1]}, {1, 2, 3}),
        ({"first_date": date(2024, 5, 2)}, {1, 2, 3}),
        ({"last_date": date(2024, 5, 1)}, {4, 5, 6}),
        ({"from_time": time(5, 0, 10), "until_time": time(22)}, {5, 6}),
        ({"from_time": time(21), "until_time": time(5, 0, 10)}, {1, 2, 3, 4}),
        ({"min_probability": 0.6, "max_probability": 0.9}, {1, 4, 6}),
        ({"site_ids": [2], "min_probability": 0.65, "until_time": time(12)}, {4}),
        ({"labels": [Label.PRESENT]}, set()),
    ],
)
@pytest.mark.parametrize("by", ["time", "uncertain", "likely", "random"])
def test_filters_combine_with_the_queues(index, by, conditions, expected):
    assert set(queue(index, by, ClipFilter(**conditions)).tolist()) == expected


def test_a_label_filter_brings_labelled_clips_back(index):
    label(index, {3: Label.PRESENT, 4: Label.PRESENT})
    assert queue(index, "likely", ClipFilter(labels=[Label.PRESENT])).tolist() == [4, 3]


def test_search_looks_in_tags_boxes_and_notes_in_any_case(index):
    project = index.project
    project.tags.set(1, ["Grünspecht"])
    project.tags.set(2, ["rain"])
    project.boxes.add([Box(2, 9, 11, tag="GRÜNSPECHT")])
    project.notes.set(8, "a far grünspecht?")
    assert queue(index, "time", ClipFilter(tag=" grüns")).tolist() == [4, 5, 1, 8]
    assert queue(index, "time", ClipFilter(tag="%")).tolist() == []


def test_the_random_order_survives_labelling_and_follows_its_seed(index):
    before = queue(index, "random").tolist()
    label(index, {before[2]: Label.ABSENT})
    assert queue(index, "random").tolist() == before[:2] + before[3:]
    assert queue(index, "random", seed=1).tolist() != queue(index, "random").tolist()


def test_the_count_falls_as_a_queue_is_worked_through(index):
    label(index, {1: Label.ABSENT, 4: Label.UNSURE})
    queues = {by: queue(index, by) for by in ("likely", "disagree", "unsure")}
    assert [count_left(index, *each) for each in queues.items()] == [5, 1, 1]
    label(index, {1: Label.PRESENT, 4: Label.PRESENT, 2: Label.ABSENT})
    assert [count_left(index, *each) for each in queues.items()] == [4, 0, 0]


def test_the_validation_sample_is_kept_out_of_queues_that_the_model_chooses(index):
    index.project.samples.add([2, 1], [0, 0], [0.25, 0.25])
    label(index, {1: Label.ABSENT})
    assert queue(index, "validation").tolist() == [2]
    assert 2 not in queue(index, "uncertain")
    assert queue(index, "disagree").tolist() == []


def test_clips_that_cannot_be_heard_are_not_offered_for_labelling(project):
    scored_recording(project, "triggered.wav", [0.5, 0.5], stored_seconds=np.array([0, 3]))
    project.recordings.set_state([scored_recording(project, "gone.wav", [0.5]).id], State.MISSING)
    index = ClipIndex(project)
    assert [queue(index, by).tolist() for by in ("uncertain", "time")] == [[2], [2, 3]]


def test_time_order_keeps_recordings_whole_and_holds_when_the_clocks_go_back(project):
    for name, minute in (("late", 70), ("early", 50), ("alongside", 50)):
        start = datetime(2024, 10, 27, *divmod(minute, 60), tzinfo=UTC)
        scored_recording(project, f"{name}.wav", [0.5, 0.5], start_time=start)
    project.sites.update(replace(project.sites.get(1), zone="Europe/London"))
    assert queue(ClipIndex(project), "time").tolist() == [3, 4, 5, 6, 1, 2]


def test_one_shower_does_not_fill_the_head_of_the_uncertain_queue(project):
    """Rain is the most doubtful sound, at five recorders; seven other sounds are less so."""
    rng, sounds = np.random.default_rng(0), np.eye(96)
    for number in range(5):
        rain = sounds[0] + rng.normal(0, 0.01, (50, 96))
        scored_recording(project, f"rain-{number}.wav", rng.uniform(0.49, 0.51, 50), rain)
    others = [
        scored_recording(project, f"{kind}.wav", [0.35, 0.65], sounds[[kind, kind]]).id
        for kind in range(1, 8)
    ]
    index = ClipIndex(project)
    order = queue(index, "uncertain")
    assert sorted(order) == index.clip_id.tolist()
    assert set(index.recording_id[index.rows(order[:10])]) >= set(others)


@given(st.lists(st.floats(width=32, allow_infinity=False)), st.booleans())
def test_the_fast_sort_is_a_stable_sort_with_nan_last(values, descending):
    keys = np.array(values, np.float32)
    expected = np.argsort(-keys if descending else keys, kind="stable")
    assert order_by(keys, descending=descending).tolist() == expected.tolist()


def test_a_sound_that_has_been_labelled_gives_way_to_a_new_one(project):
    for number, (probability, sound) in enumerate([(0.5, [1, 0]), (0.5, [1, 0]), (0.7, [0, 1])]):
        scored_recording(project, f"{number}.wav", [probability], [sound])
    project.labels.add([1], Label.ABSENT)
    assert queue(ClipIndex(project), "uncertain").tolist() == [3, 2]
