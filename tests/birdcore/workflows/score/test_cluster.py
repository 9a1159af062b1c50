"""A real Dask scheduler and worker processes, on loopback."""

import ctypes
import gc
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import psutil
import pytest

from birdcore.detection.model import shipped_model
from birdcore.errors import BirdcoreError
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.score import runs as score
from birdcore.workflows.score import score_paths, score_project
from tests.support.sounds import problems_of, stored_scores, write_long_recording, write_recording

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(
    os.name == "nt" and hasattr(ctypes.cdll.ntdll, "wine_get_version"),
    reason="Dask's own networking hangs under Wine",
)


@pytest.fixture(autouse=True)
def no_client_left_for_later():
    yield
    gc.collect()


@pytest.fixture
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as running:
        yield running


def test_scores_equal_a_local_runs_although_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(score, "_CLIPS_A_CLUSTER_JOB", 4)
    monkeypatch.chdir(tmp_path)
    audio = tmp_path / "audio"
    write_long_recording(audio / "long.wav", clips=40)
    for seed in range(80):
        write_recording(audio / f"{seed}.wav", seed=seed)
    local = {one.path.name: one.probabilities for one in score_paths([audio], shipped_model())}
    victims = [psutil.Process(next(iter(cluster.workers.values())).pid)]

    def kill_a_worker(_):
        if victims:
            victims.pop().kill()

    with Project.create(tmp_path / "project") as project:
        scan(project, [audio])
        (audio / "79.wav").unlink()
        score_project(project, scheduler=cluster.scheduler_address, on_scored=kill_a_worker)
        stored = stored_scores(project)
        assert problems_of(project) == {("79.wav", ProblemKind.MISSING)}
    loose = score_paths(["audio"], shipped_model(), scheduler=cluster.scheduler_address)
    del local["79.wav"]
    assert not victims
    for remote in (stored, {one.path.name: one.probabilities for one in loose}):
        assert remote.keys() == local.keys()
        assert all(np.array_equal(remote[name], local[name]) for name in local)


def test_an_address_that_is_not_one_gives_a_plain_message(tmp_path):
    path = write_recording(tmp_path / "a.wav")
    with pytest.raises(BirdcoreError, match="No Dask scheduler"):
        list(score_paths([path], shipped_model(), scheduler="nonsense://"))


@pytest.mark.skipif(not shutil.which("openssl") or os.name == "nt", reason="needs sh and openssl")
def test_the_documented_cluster_listens_only_here_and_only_to_its_key(tmp_path):
    page = (Path(__file__).parents[4] / "docs/cluster.md").read_text(encoding="utf-8")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).replace("8786", str(port))
    write_recording(tmp_path / "recordings/a.wav")
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    with subprocess.Popen(
        ["sh", "-ec", f"{script}echo scored; wait"],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path), "PATH": path},
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as shell:
        try:
            assert shell.stdout.readline() == b"scored\n"
            family = psutil.Process(shell.pid).children(recursive=True)
            sockets = [one for member in family for one in member.net_connections()]
            assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
            # Apart, as a client that failed to connect can deadlock Dask when it is collected.
            keyless = f"import distributed; distributed.Client('tcp://127.0.0.1:{port}', timeout=1)"
            refused = subprocess.run([sys.executable, "-c", keyless], capture_output=True)
            assert b"CommClosedError" in refused.stderr or b"OSError" in refused.stderr
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    with Project.open(tmp_path / "survey-project") as project:
        assert list(stored_scores(project)) == ["a.wav"]
