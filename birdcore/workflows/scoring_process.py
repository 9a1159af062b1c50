"""A `ScoringWorker` in a process of its own.

About a fifth of scoring holds Python's lock, and most of decoding MP3 does, so threads alone cannot
keep many cores busy. This is not `multiprocessing`, which would run a user's script again.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any, Self

from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.workflows.feature_cache import FeatureCache
from birdcore.workflows.parallel import tuned_for_clips
from birdcore.workflows.scoring_task import Job, Scored, ScoringWorker


class ScoringProcess:
    """The process ends when its input does, so it never outlives even a killed parent."""

    def __init__(self, model: Model, cache: FeatureCache | None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the working folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._unsent: list[object] = [(model, cache)]

    def __call__(self, job: Job) -> list[Scored]:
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


def _send(message: Any, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    jobs, outcomes = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a decoder prints must stay out of the pipe
    try:
        with tuned_for_clips(), ScoringWorker(*pickle.load(jobs)) as worker:
            while jobs.peek():  # type: ignore[union-attr]
                _send(worker(pickle.load(jobs)), outcomes)
    except Exception as error:
        _send(error, outcomes)


if __name__ == "__main__":
    _serve()
