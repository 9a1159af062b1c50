"""Playback for the whole window: one sound at a time."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from birdcore.errors import BirdcoreError
from birdcore.project.recording import Clip
from birdcore.workflows.viewing.playback import audible
from birdgui.failures import explain
from birdgui.preferences import Preferences
from birdgui.session.jobs import Jobs

if TYPE_CHECKING:
    from birdgui.session.speaker import Speaker

PLAYHEAD_EVERY_MS = 30


@dataclass(frozen=True)
class Passage:
    """Times are seconds within the recording."""

    clip: Clip
    start: float
    end: float
    at: float  # where to begin the first time round
    band: tuple[float, float] | None


class Player(QObject):
    state_changed = Signal()
    moved = Signal(float)  # seconds within the recording
    finished = Signal()  # played to the end
    failed = Signal(str)

    def __init__(self, jobs: Jobs, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self.speaker: Speaker | None = None
        self._preferences = preferences
        self._worker = jobs.latest_worker("Playing")
        self._passage: Passage | None = None
        self._position = 0.0
        self._timer = QTimer(self, interval=PLAYHEAD_EVERY_MS)
        self._timer.timeout.connect(self._follow)
        preferences.changed.connect(self._apply_preference)

    @property
    def clip(self) -> Clip | None:
        """What is playing."""
        return self._passage.clip if self._passage else None

    def play(
        self,
        clip: Clip,
        start: float | None = None,
        end: float | None = None,
        *,
        at: float | None = None,
        band: tuple[float, float] | None = None,
    ) -> None:
        """The whole clip, unless given seconds within its recording. `band` is in Hz."""
        start = clip.start_seconds if start is None else start
        end = clip.end_seconds if end is None else end
        self._play(Passage(clip, start, end, start if at is None else at, band))

    def toggle(self, clip: Clip) -> None:
        if self.clip and self.clip.id == clip.id:
            self.stop()
        else:
            self.play(clip)

    def stop(self) -> None:
        self._silence()
        if self._passage:
            self._passage = None
            self.state_changed.emit()

    def _silence(self) -> None:
        self._worker.cancel()
        self._timer.stop()
        if self.speaker:
            self.speaker.stop()

    def _play(self, passage: Passage) -> None:
        self._silence()
        try:
            self._rate = self._output().rate()
        except BirdcoreError as error:
            self._fail(error)
            return
        self._passage, self._position, self._speed = passage, passage.at, self._preferences.speed
        render = partial(
            audible,
            passage.clip,
            passage.start,
            passage.end,
            output_rate=self._rate,
            band=passage.band,
            speed=self._speed,
            automatic_gain=self._preferences.automatic_gain,
            channel=self._preferences.channel,
        )
        self._worker.request(render, self._start, self._fail)
        self.state_changed.emit()

    def _output(self) -> "Speaker":
        if self.speaker is None:
            try:
                from birdgui.session.speaker import Speaker
            except ImportError as error:
                raise BirdcoreError(f"Sound needs a library that is missing: {error}") from error
            self.speaker = Speaker(self)
        return self.speaker

    def _start(self, samples: np.ndarray) -> None:
        assert self._passage
        self._samples = samples
        skipped = round((self._passage.at - self._passage.start) * self._rate / self._speed)
        try:
            self._output().start(samples[skipped:], self._rate)
        except BirdcoreError as error:
            self._fail(error)
        else:
            self._timer.start()

    def _follow(self) -> None:
        assert self._passage
        if (played := self._output().seconds_played()) is not None:
            self._position = min(self._passage.at + played * self._speed, self._passage.end)
            self.moved.emit(self._position)
        elif self._preferences.loop and len(self._samples):
            self._passage = replace(self._passage, at=self._passage.start)
            self._start(self._samples)
        else:
            self.stop()
            self.finished.emit()

    def _apply_preference(self, name: str) -> None:
        if self._passage and name in ("speed", "automatic_gain", "channel"):
            self._play(replace(self._passage, at=self._position))

    def _fail(self, error: BaseException) -> None:
        self.stop()
        self.failed.emit(explain(error))
