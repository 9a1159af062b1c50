"""A project may come from anyone, or from a later version."""

import sqlite3
from contextlib import closing

import pytest

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.errors import DamagedProject, NewerProject, NotAProject, ProjectError
from birdcore.project.project import Project
from birdcore.project.storage import recovery
from tests.support.links import link_to


def altered(project, sql):
    project.close()
    with closing(sqlite3.connect(project.folder / "project.sqlite")) as connection:
        connection.executescript(sql)
    return project.folder


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.mark.parametrize(
    "use", [Project.open, lambda folder: Project.create(folder, exist_ok=True), recovery.restore]
)
def test_a_project_from_a_newer_version_is_refused_untouched(project, use):
    folder = altered(project, "PRAGMA user_version = 99; CREATE TABLE future (id)")
    before = snapshot(folder)
    with pytest.raises(NewerProject, match="Update BirdGUI"):
        use(folder)
    assert snapshot(folder) == before


def test_another_programs_database_is_not_a_project(tmp_path):
    with pytest.raises(NotAProject):
        Project.open(tmp_path)
    with closing(sqlite3.connect(tmp_path / "project.sqlite")) as connection:
        connection.execute("CREATE TABLE theirs (id)")
    with pytest.raises(NotAProject):
        Project.open(tmp_path)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER wipe AFTER INSERT ON labels BEGIN DELETE FROM labels; END",
        "DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE n(id) AS "
        "(SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n",
        "PRAGMA user_version = -1",
    ],
)
def test_a_trigger_or_a_view_is_never_run_and_restoring_removes_it(project, sql):
    folder = altered(project, sql)
    with pytest.raises(DamagedProject, match="another program has altered it"):
        Project.open(folder)
    recovery.restore(folder)
    with Project.open(folder) as restored:
        assert restored.notes.all() == {}


@pytest.mark.parametrize("path", ["../up.wav", "a/../../up.wav", "/top.wav"])
def test_a_recording_outside_its_root_is_refused(project, path):
    folder = altered(project, f"UPDATE recordings SET path = CAST('{path}' AS BLOB) WHERE id = 3")
    with pytest.raises(ProjectError, match="outside its audio folders"):
        Project.open(folder)


@pytest.mark.parametrize(
    "sql",
    [
        "UPDATE models SET content_id = '../../elsewhere'",
        "UPDATE recordings SET clip_count = 1000000000000 WHERE id = 12",
        "UPDATE recordings SET first_clip = 1000000000000 WHERE id = 12",
        "UPDATE recordings SET rate = 0",
        "UPDATE scores SET probabilities = x'00000000'",
        "UPDATE scores SET probabilities = x'00' WHERE id = 1",
    ],
)
def test_impossible_contents_give_a_message(project, sql):
    with Project.open(altered(project, sql)) as foreign, pytest.raises(BirdcoreError):
        foreign.models.active()
        ClipIndex(foreign)


@pytest.mark.parametrize(
    "name",
    ["cache", "cache/key/features", "backups/000001.journal", "project.sqlite-wal", ".lock"],
)
def test_a_link_out_of_the_project_is_never_written_through(project, tmp_path, name):
    project.close()
    link, outside = project.folder / name, tmp_path / "outside"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link_to(link, outside)
    for use in (Project.open, lambda folder: Project.create(folder, exist_ok=True)):
        with pytest.raises(ProjectError, match="is a link"):
            use(project.folder)
    assert not outside.exists()
