"""Running jobs on this machine's cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from threading import local
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from birdcore.progress import Progress

Work = TypeVar("Work")
Result = TypeVar("Result")

# More than this would wait for the disk, and each takes memory.
MOST_WORKERS_BY_DEFAULT = 8
_JOBS_AHEAD_PER_WORKER = 4
_CANCEL_CHECK_SECONDS = 0.1


@dataclass(frozen=True)
class Pool(Generic[Work, Result]):
    submit: Callable[[Work], "Future[Result]"]
    workers: Callable[[], int]  # a cluster's can change

    def map(self, jobs: Iterable[Work], progress: Progress) -> Iterator[tuple[Work, Result]]:
        """Results in the order of `jobs`, which is consumed only a little ahead of them."""
        running: deque[tuple[Work, Future[Result]]] = deque()
        for job in jobs:
            running.append((job, self.submit(job)))
            while len(running) >= max(self.workers(), 1) * _JOBS_AHEAD_PER_WORKER:
                yield _finished(*running.popleft(), progress)
        while running:
            yield _finished(*running.popleft(), progress)


def _finished(job: Work, future: "Future[Result]", progress: Progress) -> tuple[Work, Result]:
    while not future.done():
        progress.check()
        with suppress(TimeoutError):
            return job, future.result(timeout=_CANCEL_CHECK_SECONDS)
    return job, future.result()


def default_workers() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_WORKERS_BY_DEFAULT)


def tuned_for_clips() -> AbstractContextManager[object]:
    # Having freed a block this large, glibc stops handing each clip's arrays back to the system
    # and faulting them in again, which costs more than mixing a stereo clip.
    np.empty(16 * 2**20, np.uint8)
    # The matrices are small: BLAS's own threads would only spin on the cores that ours need.
    return threadpool_limits(1, user_api="blas")


@contextmanager
def thread_pool(
    make_worker: Callable[[], AbstractContextManager[Callable[[Work], Result]]],
    workers: int | None,
) -> Iterator[Pool[Work, Result]]:
    """Each thread runs its jobs through a worker of its own, which is closed at the end."""
    count = workers or default_workers()
    mine = local()

    def run(job: Work) -> Result:
        if not hasattr(mine, "worker"):
            mine.worker = to_close.enter_context(make_worker())
        return mine.worker(job)

    with tuned_for_clips(), ExitStack() as to_close:
        executor = ThreadPoolExecutor(count, thread_name_prefix="birdcore")
        try:
            yield Pool(lambda job: executor.submit(run, job), lambda: count)
        finally:
            executor.shutdown(cancel_futures=True)


def ordered_map(
    work: Callable[[Work], Result], jobs: Iterable[Work], progress: Progress
) -> Iterator[Result]:
    """On all cores, a little ahead of whoever takes the results."""
    with thread_pool(lambda: nullcontext(work), None) as pool:
        yield from (result for _, result in pool.map(jobs, progress))
