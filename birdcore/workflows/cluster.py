"""Scoring on a Dask cluster. Workers only read audio; results come back to the one writer."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.workflows.parallel import Pool, tuned_for_clips
from birdcore.workflows.scoring_task import Job, Scored, ScoringWorker

CONNECT_SECONDS = 10


def score_job(model: Model, job: Job) -> list[Scored]:
    tuned_for_clips()  # and left so: each of a worker's threads runs a job
    with ScoringWorker(model) as worker:
        return worker(job)


@contextmanager
def cluster_pool(address: str, model: Model) -> Iterator[Pool[Job, list[Scored]]]:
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

        def submit(job: Job) -> Any:
            return client.submit(score_job, shared_model, _Opaque(job), pure=False)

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


def _same(model: Model) -> Model:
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
