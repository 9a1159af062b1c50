"""What the operating system and its libraries do to us."""

import os
import sqlite3
import subprocess
import sys
import threading

import pytest

from birdcore.crashes import cause_of_ending
from birdcore.errors import BirdcoreError
from birdcore.files import replacing
from birdcore.project.project import Project

NO_DLL = "DLL load failed while importing _pywrap: The specified module could not be found."
ADVICE = "If you need help, include the entire stack trace above this error message."


@pytest.mark.parametrize(
    ("status", "output", "cause"),
    [
        (-4, "", "processor"),
        (0xC000001D, "", "processor"),
        (
            -6,
            "compiled to use AVX instructions, but these aren't available on your machine.",
            "AVX",
        ),
        (-9, "", "memory"),
        (-11, "", "crashed"),
        (1, "python.exe: No module named birdcore", "No module"),
        (1, f"ImportError: {NO_DLL}\n{ADVICE}", "Visual C++"),
        (1, f"ImportError: libm.so: bad\nImportError: Traceback\n{ADVICE}", "libm.so"),
    ],
)
def test_a_process_that_dies_is_blamed_on_the_real_cause(status, output, cause):
    assert cause in cause_of_ending(status, output)


def run_birdcore(*arguments, **environment):
    command = [sys.executable, "-m", "birdcore.cli", *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment)


def test_scoring_without_the_runtime_names_it(tmp_path):
    (tmp_path / "ai_edge_litert.py").write_text(f"raise ImportError({NO_DLL!r})")
    done = run_birdcore("score", tmp_path, PYTHONPATH=str(tmp_path))
    assert done.returncode == 1 and b"Visual C++" in done.stderr and b"Traceback" not in done.stderr


def test_piped_errors_are_utf8(tmp_path):
    done = run_birdcore("problems", tmp_path / "Łąka", PYTHONIOENCODING="cp1252")
    assert "Łąka".encode() in done.stderr


def test_replacing_a_file_outlasts_a_scanner_that_has_it_open(tmp_path):
    (path := tmp_path / "table.csv").write_text("old")
    scanner = threading.Timer(0.3, path.open().close)
    scanner.start()
    with replacing(path) as scratch:
        scratch.write_text("new")
    scanner.join()
    assert path.read_text() == "new"


def test_too_old_an_sqlite_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(BirdcoreError, match="SQLite"):
        Project.create(tmp_path / "project")


def test_the_write_ahead_log_stays_small_without_sqlites_own_checkpoints(tmp_path):
    with Project.create(tmp_path / "project") as project:
        project.database.change("CREATE TABLE filler (content)")
        for _ in range(40):
            project.database.change("INSERT INTO filler VALUES (zeroblob(1000000))")
        assert project.database.value("PRAGMA wal_autocheckpoint") == 0
        assert (project.folder / "project.sqlite-wal").stat().st_size < 6_000_000
