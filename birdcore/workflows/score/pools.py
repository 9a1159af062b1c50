"""Where scoring runs: on this machine's threads and helper processes, or on a Dask cluster.

Workers only read audio. Results come back to the one program that writes to the project.
"""

import os
import pickle
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from typing import IO, Any, Self

from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.files import NO_CONSOLE
from birdcore.workflows.feature_cache import FeatureCache
from birdcore.workflows.parallel import Pool, thread_pool, tuned_for_clips
from birdcore.workflows.score.worker import PartBatch, Scored, ScoringWorker

CONNECT_SECONDS = 10
_CLIPS_WORTH_A_PROCESS = 80  # what could be scored while one starts


class ScoringProcess:
    """A worker in a process that ends when its input does, so it never outlives a killed parent.

    About a fifth of scoring holds Python's lock, and most of decoding MP3 does, so threads alone
    cannot keep many cores busy. `multiprocessing` would run a user's script again.
    """

    def __init__(self, model: Model, cache: FeatureCache | None) -> None:
        self._process = subprocess.Popen(
            # -P: import nothing from the working folder
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=NO_CONSOLE,
        )
        self._unsent: list[object] = [(model, cache)]

    def __call__(self, job: PartBatch) -> list[Scored]:
        assert self._process.stdin and self._process.stdout
        messages, self._unsent = [*self._unsent, job], []
        try:
            for message in messages:
                _send(message, self._process.stdin)
            outcome = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise BirdcoreError(
                f"A scoring process stopped unexpectedly, at or soon after {job[0].path}. "
                "Score again to go on."
            ) from error
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()  # it is idle, and Python takes a while to shut down tidily
        with suppress(OSError):
            self._process.__exit__(None, None, None)


def local_pool(
    model: Model, cache: FeatureCache | None, workers: int, clips: int
) -> AbstractContextManager[Pool[PartBatch, list[Scored]]]:
    """One worker is a thread, which starts at once; so are the others, if the work is short."""
    processes = min(clips // _CLIPS_WORTH_A_PROCESS, workers) - 1
    numbers = count()

    def make_worker() -> ScoringWorker | ScoringProcess:
        kind = ScoringProcess if 0 < next(numbers) <= processes else ScoringWorker
        return kind(model, cache and cache.share(workers))

    return thread_pool(make_worker, workers)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    jobs, outcomes = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a decoder prints must stay out of the pipe
    try:
        with tuned_for_clips(), ScoringWorker(*pickle.load(jobs)) as worker:
            while jobs.peek():  # type: ignore[union-attr]
                _send(worker(pickle.load(jobs)), outcomes)
    except Exception as error:
        _send(error, outcomes)


def run_job(kind: Callable[[Any], Any], model: object, job: PartBatch) -> list:
    tuned_for_clips()  # and left so: each of a worker's threads runs a job
    with kind(model) as worker:
        return worker(job)


@contextmanager
def cluster_pool(
    address: str, kind: Callable[[Any], Any], model: object
) -> Iterator[Pool[PartBatch, list]]:
    """`kind` makes a worker from the model."""
    try:
        import distributed
    except ImportError as error:
        raise BirdcoreError(
            "--scheduler needs Dask. Install BirdGUI with its `cluster` extra."
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BirdcoreError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        # A task rather than scattered data, so that Dask can make it again if a worker dies.
        shared_model = client.submit(_same, model, key=f"model-{uuid.uuid4()}")

        def submit(job: PartBatch) -> Any:
            return client.submit(run_job, kind, shared_model, _Opaque(job), pure=False)

        try:
            yield Pool(submit, _ThreadCount(client))
        except (
            distributed.KilledWorker,
            distributed.client.FutureCancelledError,
            OSError,
        ) as error:
            raise BirdcoreError(
                f"The cluster stopped working: {error}\nRun the command again to go on."
            ) from error


def _same(model: object) -> object:
    return model


class _Opaque(list):
    """Dask searches plain lists and dataclasses for futures, and rebuilds them as it goes."""


class _ThreadCount:
    """Asks the scheduler now and then, since queued workers join while scoring runs."""

    _CALLS_BETWEEN_ASKING = 16

    def __init__(self, client: Any) -> None:
        self._client = client
        self._calls = self._threads = 0

    def __call__(self) -> int:
        if self._calls % self._CALLS_BETWEEN_ASKING == 0:
            self._threads = sum(self._client.nthreads().values())
        self._calls += 1
        return self._threads
