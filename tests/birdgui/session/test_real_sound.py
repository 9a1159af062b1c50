"""Through a PulseAudio server of the test's own, whose output is recorded."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from tests.support.sounds import write_recording

RATE = 48_000


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture
def sound_server(qtbot, monkeypatch):
    if not shutil.which("pulseaudio") or sys.platform != "linux":
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PulseAudio")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        socket = Path(folder, "socket")
        for name in ("XDG_RUNTIME_DIR", "HOME"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{socket}")
        with running(
            *("pulseaudio", "-n", "--exit-idle-time=-1", "--disable-shm"),
            f"--load=module-null-sink sink_name=out rate={RATE} channels=1 norewinds=1",
            f"--load=module-native-protocol-unix auth-anonymous=1 socket={socket}",
        ):
            qtbot.waitUntil(socket.exists)
            yield


def test_no_gap_is_heard_at_a_clips_edge_or_a_files(sound_server, tmp_path):
    tone = 0.4 * np.sin(2 * np.pi * 500 * np.arange(14 * RATE) / RATE)
    for name, part in zip("ab", np.split(tone, [12 * RATE + 17]), strict=True):
        write_recording(tmp_path / "audio" / f"{name}.wav", rate=RATE, samples=part)
    with Project.create(tmp_path / "project") as project:
        add_folders(project, [tmp_path / "audio"], workers=1)

    layout = "--format=float32le", f"--rate={RATE}", "--channels=1", "--latency-msec=50"
    with (
        (tmp_path / "heard").open("wb") as file,
        running("parec", "--device=out.monitor", *layout, stdout=file),
    ):
        subprocess.run(
            [sys.executable, "-m", "tests.support.listening", project.folder], check=True
        )

    heard = np.fromfile(tmp_path / "heard", np.float32)
    first, last = np.flatnonzero(np.abs(heard) > 0.1)[[0, -1]]
    assert (last - first) / RATE == pytest.approx(7, abs=0.1)
    assert np.abs(np.diff(heard[first + 2000 : last - 2000], 2)).max() < 0.01
