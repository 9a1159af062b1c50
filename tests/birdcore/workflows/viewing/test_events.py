import csv

import numpy as np
import pytest

from benchmarks import events as judged
from birdcore.features.display import DisplaySettings
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.workflows.add import add_folders
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import import_labels
from birdcore.workflows.viewing.browsing import COLUMNS, pictures
from birdcore.workflows.viewing.events import Events
from birdcore.workflows.viewing.playback import Tape
from tests.support.sounds import write_recording
from tests.support.species import CETTIS, TURTLE_DOVE

RATE = 32_000


def song(seconds):
    """Quick sweeps from 5 kHz down to 3.5."""
    time = np.arange(seconds * RATE) / RATE % 0.15
    return (
        0.1 * np.sin(2 * np.pi * (5000 - 7500 * time) * time) * np.sin(np.pi * time / 0.1).clip(0)
    )


@pytest.fixture
def sung(project, tmp_path):
    """A song from 9 to 11 s, across two clips, and one from 24 to 25 s."""
    samples = np.random.default_rng(0).normal(0, 0.003, 30 * RATE)
    for second, length in ((9, 2), (24, 1)):
        samples[second * RATE :][: length * RATE] += song(length)
    write_recording(tmp_path / "audio" / "20240501_050000.wav", rate=RATE, samples=samples)
    add_folders(project, [tmp_path / "audio"], workers=1)
    return project.recordings.all()[0]


def events_of(project, recording):
    events = Events(ClipIndex(project), recording)
    return list(events.with_bands(range(len(events.spans))))


def exported(project, format, path, **options):
    export(project, format, path)
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, **options))


def test_a_song_across_a_clip_edge_is_one_event_in_its_own_band(project, sung):
    first, second = events_of(project, sung)
    assert (*first[:2], *second[:2]) == pytest.approx((9, 11, 24, 25), abs=0.4)
    assert 3000 < first.low_hz < 4000 and 4500 < first.high_hz < 5500 and first.score > 0.9


def test_scores_without_a_stored_curve_give_the_same_events(project, sung):
    stored = events_of(project, sung)
    project.database.change("DELETE FROM curves")
    assert events_of(project, sung) == stored


def test_a_clip_that_a_person_ruled_out_has_no_event(project, sung):
    project.labels.add([sung.first_clip + 2], Label.ABSENT)
    assert [round(one.start) for one in events_of(project, sung)] == [9]


def test_events_are_exported_with_their_times_and_as_the_models(project, sung, tmp_path):
    rows = exported(project, "events", tmp_path / "events.csv")
    assert [row["recorded_at"][:18] for row in rows] == ["2024-05-01T05:00:0", "2024-05-01T05:00:2"]
    raven = exported(project, "raven", tmp_path / "raven.txt", delimiter="\t")
    assert [float(row["Begin Time (s)"]) for row in raven] == [float(row["start"]) for row in rows]
    assert [float(row["Low Freq (Hz)"]) for row in raven] == [float(row["low_hz"]) for row in rows]
    assert all("model" in row.values() for row in raven)


def test_events_of_a_missing_file_keep_their_times(project, sung, tmp_path):
    sung.path.unlink()
    rows = exported(project, "events", tmp_path / "events.csv")
    assert [(round(float(row["start"])), row["low_hz"]) for row in rows] == [(9, ""), (24, "")]


def test_the_species_model_names_them(named):
    events = events_of(named, named.recordings.all()[0])
    assert CETTIS in {one.species for one in events if one.end <= 10}
    assert TURTLE_DOVE not in {one.species for one in events if one.end <= 18}


def test_events_agree_with_the_calls_that_people_marked(shared):
    assert judged.f1(judged.marked_clips(shared)) > 0.85


@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_a_long_recordings_pictures_sharpen_and_show_a_sound_where_it_is(project, tmp_path, suffix):
    samples = np.random.default_rng(0).normal(0, 0.003, 300 * RATE)
    samples[225 * RATE :][: 15 * RATE] += 0.1 * np.sin(np.arange(15 * RATE))
    write_recording(tmp_path / "audio" / f"long.{suffix}", rate=RATE, samples=samples)
    add_folders(project, [tmp_path / "audio"], workers=1)

    [recording] = project.recordings.all()
    made = [one.picture for one in pictures(recording, 0, 300, DisplaySettings(), 0, Progress())]
    assert made[0].levels.shape[1] < made[-1].levels.shape[1] == COLUMNS
    for picture in made:
        row = picture.levels[int(picture.height_of(RATE / 2 / np.pi) * len(picture.levels))]
        loud = np.flatnonzero(row > 200) * 300 / len(row)
        assert (loud[0], loud[-1]) == pytest.approx((225, 240), abs=5)


@pytest.mark.parametrize("speed", [0.5, 1, 1.5])
def test_a_tape_joins_its_pieces_and_recordings_without_a_click(project, tmp_path, speed):
    tone = 0.05 * np.sin(2 * np.pi * 200 * np.arange(22 * RATE) / RATE)
    for name, part in zip("ab", np.split(tone, [11 * RATE + 17]), strict=True):
        write_recording(tmp_path / "audio" / f"{name}.wav", rate=RATE, samples=part)
    add_folders(project, [tmp_path / "audio"], workers=1)

    tape, pieces = Tape(output_rate=48_000, speed=speed, automatic_gain=False, channel=0), []
    for recording in project.recordings.all():
        second = 0
        while second < recording.duration:
            piece, second = tape.piece(recording, second)
            pieces.append(piece / 32767)
    heard = np.concatenate(pieces)
    assert len(heard) == pytest.approx(22 * 48_000 / speed, rel=0.002)
    assert np.abs(np.diff(heard[100:], 2)).max() < 3e-4


@pytest.mark.parametrize("target", ["bird", CETTIS])
@pytest.mark.parametrize("format", ["csv", "events", "detections", "raven"])
def test_no_export_of_the_models_comes_back_as_a_persons(named, tmp_path, format, target):
    export(named, format, tmp_path / "out.txt", target=target)
    import_labels(named, [tmp_path / "out.txt"])
    assert not named.boxes.all() and not list(named.labels.history())
