import csv
from dataclasses import astuple, replace

import numpy as np
import pytest
import soundfile

from birdcore.errors import BirdcoreError
from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label
from birdcore.workflows.add import add_folders
from birdcore.workflows.boxes.naming import delete_box, names_in_use, rename, save_box
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import import_labels
from tests.support.cards import birdcore
from tests.support.projects import whole_project
from tests.support.sounds import RATE, write_recording

WREN, ROBIN = "Troglodytes troglodytes", "Erithacus rubecula"


@pytest.fixture
def recording(project, tmp_path):
    """Hiss, with a tone of 3 kHz from 12 to 13 s that is 20 dB above it from 2 to 4 kHz."""
    samples = np.random.default_rng(0).normal(0, 0.01, 30 * RATE)
    power = 99 * 0.01**2 * 2000 / (RATE / 2)
    tone = np.sqrt(2 * power) * np.sin(2 * np.pi * 3000 * np.arange(RATE) / RATE)
    samples[12 * RATE : 13 * RATE] += tone
    write_recording(tmp_path / "audio" / "20240501_050000.wav", samples=samples)
    add_folders(project, [tmp_path / "audio"], workers=1)
    return project.recordings.all()[0]


def draw(project, start, end, name):
    with project.actions.group("Box"):
        return save_box(project, Box(1, start, end, 2000, 4000, name))


def labels(project):
    given = ((clip, project.labels.on_clip(clip)) for clip in (1, 2, 3))
    return {
        (clip, target): one.label
        for clip, verdicts in given
        for target, one in verdicts.items()
        if one.label != Label.NONE
    }


@pytest.mark.parametrize("name", ["Eurasian Wren", WREN.lower(), "Eurasian Wren?", "rain", "bird"])
def test_a_named_box_labels_as_an_imported_one_does(project, recording, tmp_path, name):
    draw(project, 8, 13, name)
    drawn = labels(project)
    project.actions.undo()
    assert not labels(project)

    table = tmp_path / "boxes.csv"
    table.write_text(
        f"file,start,end,low_hz,high_hz,label\n{recording.path.name},8,13,2000,4000,{name}"
    )
    import_labels(project, [table])
    assert drawn == labels(project) and bool(drawn) == (name != "rain")


def test_labels_follow_a_box_but_a_persons_own_stay(project, recording):
    project.labels.add([2], Label.PRESENT)
    box = draw(project, 12, 13, "Eurasian Wren")
    box = save_box(project, replace(box, start=22, end=23))
    assert set(labels(project)) == {(2, "bird"), (3, "bird"), (3, WREN)}

    draw(project, 25, 26, WREN)
    delete_box(project, box, "")
    assert (3, WREN) in labels(project)


def test_names_are_merged_in_one_step_that_can_be_undone(project, recording):
    draw(project, 1, 2, "Eurasian Wren")
    draw(project, 12, 13, "robn")
    project.tags.set(3, ["ROBN", "wind"])
    before = labels(project), names_in_use(project)

    assert rename(project, ["robn", "eurasian wren"], "European Robin") == 3
    assert names_in_use(project) == {"European Robin": 3, "wind": 1}
    assert {key for key in labels(project) if key[1] != "bird"} == {(1, ROBIN), (2, ROBIN)}
    project.actions.undo()
    assert (labels(project), names_in_use(project)) == before


def test_renaming_what_is_not_there_changes_nothing(project, recording):
    before = whole_project(project.folder)
    with pytest.raises(BirdcoreError, match="No box or tag"):
        rename(project, ["robn"], "robin")
    assert whole_project(project.folder) == before


def test_the_command_renames_and_lists(project, recording):
    draw(project, 1, 2, "car")
    assert (
        "traffic,1"
        in birdcore("names", project.folder, "--rename", "car", "--to", "traffic").stdout
    )


def test_the_boxes_export_has_species_and_measurements(project, recording, tmp_path):
    draw(project, 12, 13, "Eurasian Wren")
    draw(project, 20, 21, "=rain")
    export(project, "boxes", tmp_path / "boxes.csv")
    with (tmp_path / "boxes.csv").open(encoding="utf-8-sig") as file:
        wren, rain = csv.DictReader(file)

    assert (wren["scientific_name"], wren["recorded_at"][11:19]) == (WREN, "05:00:12")
    assert float(wren["duration"]) == 1 and float(wren["peak_hz"]) == pytest.approx(3000, abs=40)
    assert float(wren["db_above_background"]) == pytest.approx(20, abs=0.7)
    assert float(rain["db_above_background"]) == pytest.approx(0, abs=0.7)
    assert not rain["scientific_name"] and not rain["name"].startswith("=")


def test_chosen_boxes_are_written_as_their_own_samples_with_padding(project, recording, tmp_path):
    draw(project, 0.25, 1, "wren/call")
    draw(project, 12, 13, "rain")
    export(project, "box-wav", tmp_path / "cuts", names=["Wren/call"], padding=1)

    [cut] = (tmp_path / "cuts").rglob("*.wav")
    assert np.array_equal(soundfile.read(cut)[0], soundfile.read(recording.path)[0][: 2 * RATE])


def test_the_boxes_export_imports_again(project, recording, tmp_path):
    draw(project, 12, 13, "Eurasian Wren")
    draw(project, 20, 21, "rain")
    before = labels(project), [astuple(box)[:6] for box in project.boxes.all()]
    export(project, "boxes", tmp_path / "boxes.csv")
    for _ in range(2):
        project.actions.undo()
    import_labels(project, [tmp_path / "boxes.csv"])
    assert (labels(project), [astuple(box)[:6] for box in project.boxes.all()]) == before
