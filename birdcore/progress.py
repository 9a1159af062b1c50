"""How long work reports on itself and is stopped."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from birdcore.errors import Cancelled


@dataclass(frozen=True)
class Update:
    stage: str
    done: int = 0
    total: int = 0  # 0 when the amount of work is unknown
    seconds_left: float | None = None
    loss: float | None = None  # set while a network is being fitted
    detail: str = ""  # such as "epoch 3 of 12"


class Progress:
    """Passed to a workflow. `listener` runs on the working thread; any thread may `cancel`."""

    def __init__(self, listener: Callable[[Update], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()
        self._stage = ""
        self._stage_began = 0.0
        self._done_at_start = 0

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if the work should stop."""
        if self._cancelled.is_set():
            raise Cancelled

    def report(
        self, stage: str, done: int = 0, total: int = 0, loss: float | None = None, detail: str = ""
    ) -> None:
        self.check()
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._stage_began, self._done_at_start = stage, now, done
        seconds_left = None
        if total and done > self._done_at_start:
            pace = (now - self._stage_began) / (done - self._done_at_start)
            seconds_left = pace * (total - done)
        if self._listener:
            self._listener(Update(stage, done, total, seconds_left, loss, detail))
