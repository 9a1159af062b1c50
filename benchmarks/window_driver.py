"""Drives the real window by keys, and times what a user would see. Used by `benchmarks.window`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest

from birdgui.app import create_application
from birdgui.shell.window import MainWindow

KEY_REPEAT_MS = 33
LONGEST_WAIT_SECONDS = 600


class Driver(QObject):
    def __init__(self, folder: Path) -> None:
        self.app = create_application()
        super().__init__()
        self.window = MainWindow()
        self.window.failed.connect(self._note_failure)
        self.window.resize(1366, 740)
        self.window.show()
        self.window.open_folders([folder])
        self._failure: BaseException | None = None
        self._painted: int | None = None
        self.wait(lambda: self.window.workspace)
        self.session, self.page = self.window.session, self.window.workspace.review
        self.page.plot.viewport().installEventFilter(self)
        self.page.plot.viewport().update()
        self.window.activateWindow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.page.plot.view:
            self._painted = self.page.plot.view.clip.id
        return False

    def clip_is_drawn(self) -> bool:
        return self._painted is not None and self._painted == self.session.clip_id

    def wait(self, done: Callable[[], object], *, every_ms: int = 1) -> None:
        """In a real event loop, which releases the interpreter's lock as the app's own does."""
        loop, deadline = QEventLoop(), time.monotonic() + LONGEST_WAIT_SECONDS
        timer = QTimer(loop, interval=every_ms)
        timer.timeout.connect(
            lambda: (done() or self._failure or time.monotonic() > deadline) and loop.quit()
        )
        timer.start()
        loop.exec()
        timer.stop()
        if self._failure or time.monotonic() > deadline:
            raise self._failure or TimeoutError

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end, every_ms=10)

    def settle(self) -> None:
        self.wait(lambda: self.session.jobs.idle, every_ms=20)

    def press(self, key: Qt.Key) -> None:
        QTest.keyClick(self.window.focusWidget(), key)

    def timed(self, act: Callable[[], object], done: Callable[[], object]) -> float:
        """Seconds from acting until it is done, and painted."""
        began = time.perf_counter()
        act()
        self.wait(done)
        self.app.processEvents()
        return time.perf_counter() - began

    @contextmanager
    def arrow_held(self, gaps: list[float]) -> Iterator[None]:
        """Appends to `gaps` each stretch, in seconds, for which the event loop did not turn."""
        last = time.perf_counter()

        def beat() -> None:
            nonlocal last
            now = time.perf_counter()
            gaps.append(now - last)
            last = now

        def repeat() -> None:
            self.press(Qt.Key.Key_Right if self.session.cursor.upcoming(1) else Qt.Key.Key_Home)

        timers = [QTimer(interval=5), QTimer(interval=KEY_REPEAT_MS)]
        for timer, act in zip(timers, (beat, repeat), strict=True):
            timer.timeout.connect(act)
            timer.start()
        yield
        for timer in timers:
            timer.stop()

    def _note_failure(self, title: str, error: BaseException) -> None:
        self._failure = error
