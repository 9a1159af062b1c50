"""Playback for the whole window: one sound at a time."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from birdcore.errors import BirdcoreError
from birdcore.project.recording import Clip, Recording
from birdcore.workflows.viewing.browsing import whole
from birdcore.workflows.viewing.playback import Tape, audible
from birdgui.failures import explain
from birdgui.preferences import Preferences
from birdgui.session.jobs import Jobs

if TYPE_CHECKING:
    from birdgui.session.speaker import Speaker

PLAYHEAD_EVERY_MS = 30


AHEAD_SECONDS = 3
Following = Callable[[Recording], Recording | None]


@dataclass(frozen=True)
class Passage:
    """Times are seconds within the recording."""

    clip: Clip
    start: float
    end: float
    at: float  # where to begin the first time round
    band: tuple[float, float] | None
    following: Following | None = None  # if it runs on to the end, and then into what this gives


class Cue(NamedTuple):
    """After so many seconds of sound, the tape is at this second of this recording."""

    played: float
    recording: Recording
    second: float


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

    def play_on(self, recording: Recording, at: float, following: Following) -> None:
        """From this second, and on into the `following` recordings."""
        self._play(Passage(whole(recording), 0, recording.duration, at, None, following))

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
        self.state_changed.emit()
        if passage.following:
            choices = self._preferences
            self._tape = Tape(
                output_rate=self._rate,
                speed=self._speed,
                automatic_gain=choices.automatic_gain,
                channel=choices.channel,
            )
            self._cues: deque[Cue] = deque()
            self._next: Cue | None = Cue(0, passage.clip.recording, passage.at)
            self._wind_on()
            return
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

    def _wind_on(self) -> None:
        if (cue := self._next) and not self._worker.busy:
            piece = partial(self._tape.piece, cue.recording, cue.second)
            self._worker.request(piece, partial(self._append, cue), self._fail)

    def _append(self, cue: Cue, piece: tuple[np.ndarray, float]) -> None:
        assert self._passage and self._passage.following
        (samples, second), recording = piece, cue.recording
        played = cue.played + (second - cue.second) / self._speed
        if second < recording.duration:
            self._next = Cue(played, recording, second)
        else:
            following = self._passage.following(recording)
            self._next = Cue(played, following, 0) if following else None
        self._cues.append(cue)
        if self._timer.isActive():
            self._output().add(samples)
        else:
            self._sound(samples)

    def _follow_tape(self, played: float | None) -> None:
        assert self._passage
        if self._next and (played is None or self._next.played - played < AHEAD_SECONDS):
            self._wind_on()
        if played is None:
            if not self._next:
                self.stop()
                self.finished.emit()
            return
        while len(self._cues) > 1 and self._cues[1].played <= played:
            self._cues.popleft()
        since, recording, second = self._cues[0]
        if recording != self._passage.clip.recording:
            self._passage = replace(self._passage, clip=whole(recording), end=recording.duration)
            self.state_changed.emit()
        self._position = min(second + (played - since) * self._speed, recording.duration)
        self.moved.emit(self._position)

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
        self._sound(samples[skipped:])

    def _sound(self, samples: np.ndarray) -> None:
        try:
            self._output().start(samples, self._rate)
        except BirdcoreError as error:
            self._fail(error)
        else:
            self._timer.start()

    def _follow(self) -> None:
        assert self._passage
        played = self._output().seconds_played()
        if self._passage.following:
            self._follow_tape(played)
        elif played is not None:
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
