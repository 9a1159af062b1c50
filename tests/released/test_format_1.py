"""What commit 24d1a3f stored opens whole, and goes on working whatever later formats add."""

import csv
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from birdcore.detection import model as model_files
from birdcore.detection.card import ModelCard
from birdcore.detection.model import load_model
from birdcore.features.settings import FeatureSettings
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups, recovery
from birdcore.project.storage.schema import MIGRATIONS
from birdcore.workflows.estimate import estimate
from birdcore.workflows.exporting import export
from birdcore.workflows.models import predecessor
from birdcore.workflows.scan.relink import relink
from birdcore.workflows.score import score_paths, score_project
from birdcore.workflows.validation import enlarge_sample
from tests.support.projects import whole_project

RELEASED = Path(__file__).with_name("format-1")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(RELEASED / "survey.tar.xz", folder, filter="data")
    return folder


@pytest.fixture
def folder(unpacked, tmp_path):
    return shutil.copytree(unpacked / "project", tmp_path / "project")


@pytest.fixture(params=["today's format", "one with a new column in every table"])
def any_format(request, folder, tmp_path):
    if request.param == "today's format":
        yield
        return
    with Project.create(tmp_path / "new") as new:
        tables = new.database.rows(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
    MIGRATIONS.append(
        (
            *(f"ALTER TABLE {name} ADD COLUMN later TEXT" for (name,) in tables),
            "UPDATE labels SET later = 'migrated'",
        )
    )
    yield
    MIGRATIONS.pop()


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {"path": row["path"].replace("\\", "/")} for row in rows]


def find_everything(project, scratch):
    for name in ("history", "csv"):
        export(project, name, scratch / "now.csv")
        then = table(RELEASED / f"{'clips' if name == 'csv' else name}.csv")
        now = [row for row in table(scratch / "now.csv") if row["target"]]  # not boxes or notes
        by = "verdict_by" if name == "csv" else "given_by"
        assert [row[by] for row in now].count("accepted") == 4  # the page that V labelled
        now = [row | {by: row[by].replace("accepted", "person")} for row in now]
        assert [{column: row[column] for column in then[0]} for row in now] == then
    assert project.boxes.all() == [Box(1, 1, 3, 2000, 4000, "Tūī", "first", id=1)]
    assert project.suggestions.all() == [Suggestion(2, 0, 3, None, None, "Wren", 0.8, "BirdNET")]
    assert (project.notes.all(), project.tags.all()) == (
        {3: "two\nlines"},
        {3: ["rain", "distant"]},
    )
    assert project.targets.get("trill").threshold == 0.7
    assert project.sites.get(1).zone == "Europe/London"
    assert project.actions.next_redo().description == "Unsure"
    assert len(project.samples.clip_ids()) == 12
    assert project.models.active().load().card.parent == predecessor(project).name == "default"


def test_the_project_opens_whole_and_is_written_to_backed_up_and_restored(
    any_format, folder, unpacked, tmp_path
):
    with Project.open(folder) as project:
        find_everything(project, tmp_path)
        assert estimate(project, ClipIndex(project)).waiting == 3  # two were labelled with V
        assert relink(project, [unpacked / "audio"]).relinked == 8
        project.actions.redo()
        backups.back_up(folder)
        project.labels.add([30], Label.ABSENT, target="trill")
        project.labels.add_to_recordings({7: Label.PRESENT})
        project.boxes.add([Box(2, 0, 1)])
        project.suggestions.add([Suggestion(3, 0, 3)])
        project.notes.set(4, "later")
        project.tags.set(4, ["wind"])
        assert enlarge_sample(project, ClipIndex(project), 2) == 2
        project.models.activate("default")
        assert score_project(project, workers=1).clips == 32
    before = whole_project(folder)
    (folder / "project.sqlite").unlink()
    recovery.restore(folder)
    assert whole_project(folder) == before
    assert not recovery.is_damaged(folder)


@pytest.mark.parametrize("kept", ["the backup", "only the journal"])
def test_a_format_1_journal_is_replayed_after_an_upgrade(any_format, folder, tmp_path, kept):
    released_backups = set((folder / "backups").glob("*.sqlite"))
    with Project.open(folder) as project:
        project.notes.set(9, "after the upgrade")
        project.notes.set(9, "")
    before = whole_project(folder)
    for path in (folder / "project.sqlite", *(folder / "backups").glob("*.sqlite")):
        if kept != "the backup" or path not in released_backups:
            path.unlink()
    recovery.restore(folder)
    assert whole_project(folder) == before


def test_the_retrained_model_keeps_its_identity_when_settings_and_cards_gain_a_field(
    unpacked, monkeypatch, tmp_path
):
    @dataclass(frozen=True)
    class LaterSettings(FeatureSettings):
        emphasis: float = 0.0

    @dataclass(frozen=True)
    class LaterCard(ModelCard):
        species: tuple[str, ...] = field(default_factory=tuple)

    then = load_model(unpacked / "retrained.birdmodel")
    with monkeypatch.context() as later:
        later.setattr(model_files, "FeatureSettings", LaterSettings)
        later.setattr(model_files, "ModelCard", LaterCard)
        now = load_model(unpacked / "retrained.birdmodel")
        assert (now.id, now.features.emphasis, now.card.species) == (then.id, 0, ())
        now.save(tmp_path / "same.birdmodel")
        emphasised = LaterSettings(**then.features.stated(), emphasis=0.9)
        assert emphasised.key != then.features.key
        model_files.Model(now.card, emphasised, now.network, now.weights).save(tmp_path / "new")
    assert load_model(tmp_path / "same.birdmodel").id == then.id
    with pytest.raises(model_files.BadModel, match="newer BirdGUI"):
        load_model(tmp_path / "new")


def test_the_retrained_model_gives_the_scores_that_it_gave(unpacked):
    model = load_model(unpacked / "retrained.birdmodel")
    assert (unpacked / "project" / "models" / f"{model.id}.birdmodel").is_file()
    scored = [file.probabilities for file in score_paths([unpacked / "audio"], model, 1)]
    then = [float(row["probability"]) for row in table(RELEASED / "clips.csv")]
    assert np.concatenate(scored) == pytest.approx(then, abs=2e-3)
