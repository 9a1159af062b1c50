import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from birdcore.cli.app import app
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.clips import ClipIndex
from birdcore.project.errors import DamagedProject, ProjectError
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups, journal, layout, migration, recovery
from tests.support.projects import new_recording, whole_project


def work_on(project, number):
    new = new_recording(project.folder.parent / f"card-{number}", "a.wav")
    [recording] = project.recordings.add([new])
    project.labels.add(recording.clip_ids, Label.PRESENT, annotator="Zoë")
    project.boxes.add([Box(recording.id, 1, 2, tag="wren")])
    project.notes.set(number + 1, "line\nbreak")
    project.sites.update(replace(project.sites.get(1), latitude=number))
    project.samples.add([number + 1], [0], [0.5], frame=b"\xff\x00")
    project.settings.set("choice", number)
    project.tags.set(number + 1, ["rain"])
    project.suggestions.add([Suggestion(recording.id, 0, 3, text="Wren", confidence=0.5)])
    project.labels.add_to_recordings({recording.id: Label.PRESENT})
    project.targets.set_threshold(project.targets.add(f"call {number}").name, 0.3)
    project.labels.add([number + 1], Label.ABSENT)
    project.actions.undo()


def scribble(path):
    data = bytearray(path.read_bytes())
    data[8192:] = np.random.default_rng(0).bytes(len(data) - 8192)
    path.write_bytes(data)


DAMAGE = {
    "scribbled on": scribble,
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 3),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_text("not a database " * 999),
    "deleted": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_restoring_loses_nothing_done_since_the_backup(project, damage):
    work_on(project, 0)
    backups.back_up(project.folder)
    work_on(project, 1)
    project.close()
    before = whole_project(project.folder)
    DAMAGE[damage](project.folder / "project.sqlite")
    with pytest.raises(DamagedProject, match="birdcore restore"):
        whole_project(project.folder)
    restored = recovery.restore(project.folder)
    assert whole_project(project.folder) == before
    assert (restored.labels, restored.labels_since_backup) == (8, 4)
    assert (restored.damaged_copy is None) == (damage == "deleted")
    with Project.open(project.folder) as again:
        assert not np.isnan(ClipIndex(again).probability[:72]).any()


def test_the_journal_alone_rebuilds_a_project_that_was_never_backed_up(project):
    work_on(project, 0)
    project.database.close()
    before = whole_project(project.folder)
    scribble(project.folder / "project.sqlite")
    assert recovery.restore(project.folder).backup is None
    assert whole_project(project.folder) == before


def test_backups_roll_and_an_older_one_stands_in_for_a_damaged_one(project):
    for number in range(5):
        backups.back_up(project.folder)
        work_on(project, number)
    project.close()
    before, kept = whole_project(project.folder), backups.list_backups(project.folder)
    assert [backup.generation for backup in kept] == [5, 4, 3]
    for path in (project.folder / "project.sqlite", kept[0].path):
        scribble(path)
    assert recovery.restore(project.folder).backup.generation == 4
    assert whole_project(project.folder) == before


def test_a_restored_project_can_be_worked_on_and_restored_again(project):
    project.close()
    for number in range(2):
        with Project.open(project.folder) as again:
            work_on(again, number)
        before = whole_project(project.folder)
        scribble(project.folder / "project.sqlite")
        recovery.restore(project.folder)
        assert whole_project(project.folder) == before


def test_a_damaged_database_never_pushes_out_a_good_backup(project):
    project.close()
    before = backups.list_backups(project.folder)
    with (project.folder / "project.sqlite").open("rb+") as file:
        file.seek(8192 * 8)
        file.write(b"\xff" * 8192)
    with pytest.raises(DamagedProject):
        backups.back_up(project.folder)
    assert backups.list_backups(project.folder) == before


def test_closing_backs_up_changes_at_most_hourly(project):
    project.close()
    [first] = backups.list_backups(project.folder)
    for hours_old, writes, expected in ((0, True, 1), (2, False, 1), (2, True, 2)):
        os.utime(first.path, (0, first.made.timestamp() - hours_old * 3600))
        with Project.open(project.folder) as again:
            again.labels.add([1] * writes, Label.PRESENT)
        assert len(backups.list_backups(project.folder)) == expected


@pytest.mark.parametrize(
    "damage", ["UPDATE recordings SET rate = 0", "UPDATE scores SET probabilities = x'00'"]
)
def test_rows_that_contradict_each_other_are_restored_too(project, damage):
    work_on(project, 1)
    project.close()
    before = whole_project(project.folder)
    with closing(sqlite3.connect(project.folder / layout.DATABASE)) as connection, connection:
        connection.execute(damage)
    with Project.open(project.folder) as damaged, pytest.raises(DamagedProject):
        ClipIndex(damaged, "bird")

    recovery.restore(project.folder)

    assert whole_project(project.folder) == before


def test_a_sound_project_is_not_restored(project):
    project.close()
    with pytest.raises(ProjectError, match="not damaged"):
        recovery.restore(project.folder)


def test_a_torn_line_costs_only_the_step_that_never_finished(project):
    project.labels.add([1], Label.PRESENT)
    path = journal.journal_path(project.folder / "backups", 0)
    with path.open("a") as file:
        file.write('{"begin":99}\n{"table":"labels","columns":["id"')
    project.labels.add([2], Label.ABSENT)
    project.database.close()
    scribble(project.folder / "project.sqlite")
    assert recovery.restore(project.folder).labels == 2


JOURNAL_LINES = st.binary(max_size=30) | st.sampled_from(
    [
        *(b'{"begin":1}', b'{"end":1}', b"[" * 5000, b'["begin"]', b'{"hex":1}'),
        b'{"table":"labels","columns":["id"],"rows":[[99999999999999999999999]]}',
        b'{"table":"labels","columns":["id) SELECT 1 --"],"rows":[[]]}',
        b'{"table":"sqlite_master","deleted":[[1]]}',
        b'{"table":"labels","deleted":[[{}]]}',
    ]
)


@given(st.lists(JOURNAL_LINES, max_size=8))
def test_rubbish_in_a_journal_changes_nothing(tmp_path, lines):
    (tmp_path / "journal").write_bytes(b"\n".join(lines))
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        migration.migrate(connection)
        before = list(connection.iterdump())
        connection.execute("BEGIN")
        journal.replay([tmp_path / "journal"], connection)
        connection.execute("DELETE FROM counters")
        assert list(connection.iterdump()) == before


def test_the_command_line_points_to_restore_which_mends_the_project(project):
    project.labels.add([1, 2], Label.UNSURE)
    project.close()
    scribble(project.folder / "project.sqlite")
    listing = ["queue", str(project.folder), "--by", "unsure"]
    refused = CliRunner().invoke(app, listing)
    assert (refused.exit_code, "birdcore restore" in refused.stderr) == (1, True)
    assert CliRunner().invoke(app, ["restore", str(project.folder)]).exit_code == 0
    assert len(CliRunner().invoke(app, listing).stdout.splitlines()) == 3
