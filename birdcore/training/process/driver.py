"""Drives the training process, whose crash harms nothing and whose end frees its memory."""

import json
import logging
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Self

from birdcore.crashes import cause_of_ending
from birdcore.errors import BirdcoreError
from birdcore.files import NO_CONSOLE
from birdcore.progress import Progress
from birdcore.training.process.folder import TrainingFolder

_CANCEL_CHECK_SECONDS = 0.1


class TrainingFailed(BirdcoreError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"Training stopped: {reason.rstrip('.')}. Your labels and active model are unchanged."
        )


class TrainingProcess:
    """Starts at once, so that TensorFlow loads while the caller prepares the job."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P: no module is ever taken from the working folder, which may be someone's project.
            [sys.executable, "-P", "-m", "birdcore.training.process.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=os.environ
            | {
                "KERAS_BACKEND": "tensorflow",
                "TF_CPP_MIN_LOG_LEVEL": "2",
                "OPENBLAS_NUM_THREADS": "1",
            },
            creationflags=NO_CONSOLE,
        )
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        for line in self._process.stdout or ():
            self._lines.put(line.strip())
        self._lines.put(None)

    def run(self, job: TrainingFolder, progress: Progress) -> None:
        progress.report("Starting TensorFlow")
        # If the process has already died, its last words below say why.
        with suppress(OSError):
            print(json.dumps(str(job.folder.resolve())), file=self._process.stdin, flush=True)
        chatter: deque[str] = deque(maxlen=60)
        while (line := self._next_line(progress)) is not None:
            if not line.startswith('{"'):
                chatter.append(line)
                continue
            message = json.loads(line)
            if "error" in message:
                raise TrainingFailed(message["error"])
            if "finished" in message:
                return
            progress.report(**message)
        output = "\n".join(chatter)
        logging.getLogger(__name__).info("The training process wrote:\n%s", output)
        cause = cause_of_ending(self._process.wait(), output)
        raise TrainingFailed(f"TensorFlow could not go on: {cause}")

    def _next_line(self, progress: Progress) -> str | None:
        while True:
            progress.check()
            with suppress(queue.Empty):
                return self._lines.get(timeout=_CANCEL_CHECK_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._reader.join()
        with suppress(OSError):  # closing flushes a request that nobody is left to read
            self._process.__exit__(None, None, None)
