import random
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from birdcore.project.clips import ClipIndex
from birdcore.project.errors import ProjectError
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups, migration, recovery
from birdcore.project.storage.schema import MIGRATIONS

LABELLER = """
import sys
from birdcore.project.project import Project
project = Project.open(sys.argv[1])
for step in range(int(sys.argv[3])):
    name = f"{sys.argv[2]} {step}"
    project.labels.add([1 + step % 70, 72], step % 2, annotator=name)
    print(name, flush=True)
"""

# A next format, slow enough to be interrupted.
NEXT_FORMAT = (
    "ALTER TABLE labels ADD COLUMN weight REAL",
    "CREATE TABLE filler (number)",
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 300000) "
    "INSERT INTO filler SELECT i FROM n",
    "UPDATE labels SET weight = 1",
)
MIGRATOR = f"""
import sys, time
from birdcore.project.storage import migration
from birdcore.project.project import Project
migration.MIGRATIONS.append((*{NEXT_FORMAT!r}, "SELECT pause()"))
migrate = migration.migrate
def announced(connection, to_version=None):
    if to_version is None:
        connection.create_function("pause", 0, lambda: time.sleep(60))
        print("migrating", flush=True)
    migrate(connection, to_version)
migration.migrate = announced
Project.open(sys.argv[1])
"""


@contextmanager
def running(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def killed_after(seconds, script, *arguments):
    """The lines that it printed. The time runs from the first."""
    with running(script, *arguments) as process:
        first = process.stdout.readline()
        assert first
        time.sleep(seconds)
        process.kill()
        return (first + process.stdout.read()).split("\n")[:-1]


def annotators(folder):
    with Project.open(folder) as project:
        return [verdict.annotator for verdict in project.labels.history()]


def test_a_kill_while_labelling_loses_no_acknowledged_label_and_leaves_no_half_step(project):
    project.close()
    moments, acknowledged = random.Random(1), set()
    for run in range(6):
        acknowledged.update(
            killed_after(moments.random() / 20, LABELLER, project.folder, run, 10**6)
        )
        found = annotators(project.folder)
        assert acknowledged <= set(found)
        assert found[::2] == found[1::2]
        assert not recovery.is_damaged(project.folder)
    (project.folder / "project.sqlite").unlink()
    recovery.restore(project.folder)
    assert acknowledged <= set(annotators(project.folder))


def test_a_kill_while_migrating_leaves_the_old_format_whole_and_the_next_start_finishes(project):
    project.labels.add(range(1, 40), Label.PRESENT, annotator="A")
    project.close()
    moments = random.Random(2)
    for _ in range(4):
        killed_after(moments.random() / 3, MIGRATOR, project.folder)
        assert annotators(project.folder) == ["A"] * 39
    MIGRATIONS.append(NEXT_FORMAT)
    try:
        with Project.open(project.folder) as migrated:
            assert migrated.database.value("SELECT sum(weight) FROM labels") == 39
        with closing(sqlite3.connect(backups.list_backups(project.folder)[0].path)) as copy:
            assert migration.format_version(copy) == len(MIGRATIONS) - 1
    finally:
        MIGRATIONS.pop()


def test_two_processes_and_several_threads_label_at_once_and_see_each_other(project):
    index = ClipIndex(project)

    def label(name):
        for _ in range(20):
            project.labels.add([71], Label.UNSURE, annotator=name)

    with running(LABELLER, project.folder, "other", 70) as other, ThreadPoolExecutor() as threads:
        other.stdout.readline()
        work = [threads.submit(label, name) for name in "abc"]
        backups.back_up(project.folder)
        for each in work:
            each.result()
        assert other.wait() == 0
    assert len(annotators(project.folder)) == 2 * 70 + 3 * 20
    assert index.refresh().labels
    assert index.label.tolist() == [0, 1] * 35 + [2, 1]


def test_a_long_write_elsewhere_does_not_stop_a_project_from_being_opened_and_read(project):
    project.labels.add([1], Label.PRESENT)

    def read():
        with Project.open(project.folder) as other:
            return ClipIndex(other).label[:2].tolist()

    with ThreadPoolExecutor() as thread, project.actions.group("Import"):
        project.labels.add([2], Label.PRESENT)
        assert thread.submit(read).result(20) == [1, -1]


def test_two_programs_creating_one_project_get_the_same(tmp_path):
    def create(name):
        with Project.create(tmp_path / "new", exist_ok=True) as project:
            project.targets.add(name)

    with ThreadPoolExecutor() as threads:
        list(threads.map(create, "abcd"))
    with Project.open(tmp_path / "new") as project:
        assert sorted(project.targets.names()) == ["a", "b", "bird", "c", "d"]


@contextmanager
def files_limited_to(size):
    """The system refuses writes past this size, as it does on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("room", [100, 300_000], ids=["journal fails", "database fails"])
def test_a_full_disk_is_named_and_labelling_goes_on_when_there_is_room(project, room):
    project.close()
    saved = []
    with Project.open(project.folder) as project:
        project.labels.get(1)
        refusal = pytest.raises(ProjectError, match=r"(disk is full|too large).*work is kept")
        with refusal, files_limited_to(room):
            for step in range(500):
                project.labels.add([1], Label.PRESENT, annotator=str(step))
                saved.append(str(step))
        assert annotators(project.folder) == saved
        project.labels.add([1], Label.ABSENT, annotator="later")
    assert annotators(project.folder) == [*saved, "later"]
    (project.folder / "project.sqlite").unlink()
    recovery.restore(project.folder)
    assert annotators(project.folder) == [*saved, "later"]


def test_a_backup_that_does_not_fit_leaves_nothing_behind_and_closing_succeeds(project):
    project.labels.add([1], Label.PRESENT, annotator="A")
    project.database.close()
    with files_limited_to(100_000):
        project.close()
    assert not list((project.folder / "backups").glob("*sqlite*"))
    assert annotators(project.folder) == ["A"]
