"""Work that runs off the GUI thread. Callbacks and signals always arrive on the GUI thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from birdcore.errors import Cancelled
from birdcore.progress import Progress, Update

SECONDS_BETWEEN_UPDATES = 0.1

OnDone = Callable[[Any], object]
OnError = Callable[[BaseException], object]


class Job(QObject):
    """One run of a workflow. `ended` comes last, whether it succeeded, failed or was cancelled."""

    updated = Signal(object)  # an Update
    ended = Signal()

    def __init__(self, jobs: "Jobs", title: str, *, quiet: bool) -> None:
        super().__init__(jobs)
        self.title = title
        self.quiet = quiet
        self.cancelled = False
        self.progress = Progress(self._relay)
        self._jobs = jobs
        self._last_stage = ""
        self._last_time = 0.0

    def cancel(self) -> None:
        self.cancelled = True
        self.progress.cancel()

    def _relay(self, update: Update) -> None:
        now = time.monotonic()
        if update.stage != self._last_stage or now - self._last_time > SECONDS_BETWEEN_UPDATES:
            self._last_stage, self._last_time = update.stage, now
            self._jobs.post(partial(self.updated.emit, update))


class Jobs(QObject):
    """Every thread of a window, so that closing it can stop them all."""

    started = Signal(object)  # a Job
    failed = Signal(str, object)  # title and error, for failures that nobody else handles
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads: dict[Job, threading.Thread] = {}
        self._workers: list[LatestWorker] = []
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Job]:
        return list(self._threads)

    @property
    def idle(self) -> bool:
        return not self._threads and not any(worker.busy for worker in self._workers)

    def run(
        self,
        title: str,
        work: Callable[[Progress], Any],
        on_done: OnDone | None = None,
        on_error: OnError | None = None,
        *,
        quiet: bool = False,
    ) -> Job:
        """Call `work(progress)` on a new thread, with progress and Cancel in the status bar.

        `quiet` leaves the status bar alone. Without `on_error`, a failure is shown in a message
        box. A cancelled job calls neither callback.
        """
        job = Job(self, title, quiet=quiet)

        def attempt() -> None:
            try:
                self.post(partial(self._end, job, on_done, work(job.progress)))
            except Cancelled:
                self.post(partial(self._end, job, None, None))
            except Exception as error:
                report = on_error or partial(self.failed.emit, title)
                self.post(partial(self._end, job, report, error))

        self._threads[job] = threading.Thread(target=attempt, name=title)
        self.started.emit(job)
        self._threads[job].start()
        return job

    def latest_worker(self, title: str) -> "LatestWorker":
        """A worker that lives as long as these jobs do. `title` heads its error messages."""
        self._workers.append(LatestWorker(self, title))
        return self._workers[-1]

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have the GUI thread make a call, unless it has closed by then."""
        self._posted.emit(call)

    def close(self) -> None:
        self._closed = True
        for job in self._threads:
            job.cancel()
        for worker in self._workers:
            worker.close()
        for thread in self._threads.values():
            thread.join()
        self._threads.clear()

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _end(self, job: Job, callback: OnDone | None, outcome: object) -> None:
        self._threads.pop(job).join()
        try:
            if callback:
                callback(outcome)
        finally:
            job.ended.emit()
            job.deleteLater()


class LatestWorker:
    """One thread that serves the newest request and drops those it has superseded."""

    def __init__(self, jobs: Jobs, title: str) -> None:
        self._jobs = jobs
        self._title = title
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=title)
        self._newest: Future[Any] | None = None

    @property
    def busy(self) -> bool:
        return self._newest is not None

    def request(
        self,
        work: Callable[[], Any],
        on_done: OnDone | None = None,
        on_error: OnError | None = None,
    ) -> None:
        self.cancel()
        self._newest = self._thread.submit(work)
        self._newest.add_done_callback(
            lambda future: self._jobs.post(partial(self._deliver, future, on_done, on_error))
        )

    def cancel(self) -> None:
        if self._newest:
            self._newest.cancel()
        self._newest = None

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _deliver(
        self, future: Future[Any], on_done: OnDone | None, on_error: OnError | None
    ) -> None:
        if future is not self._newest:
            return
        self._newest = None
        if (error := future.exception()) is not None:
            (on_error or partial(self._jobs.failed.emit, self._title))(error)
        elif on_done:
            on_done(future.result())
