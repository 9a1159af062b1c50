"""Playing on through a recording and into the next, with the view following."""

from collections.abc import Callable

from birdcore.project.recording import Recording
from birdgui.pages.recordings.plot import RecordingPlot
from birdgui.session.player import Following
from birdgui.session.session import Session
from birdgui.widgets.sound.transport import Playback

TURN_AT = 0.95  # of the view, where it moves on


class RunningPlayback(Playback):
    def __init__(
        self,
        session: Session,
        plot: RecordingPlot,
        following: Following,
        enter: Callable[[Recording], None],
    ) -> None:
        super().__init__(session, plot)
        self._following, self._enter = following, enter

    @property
    def second(self) -> float | None:
        return self._at

    def toggle(self) -> None:
        start, end = self._plot.area.viewRange()[0]
        if not self._player.clip and (self._at is None or not start <= self._at <= end):
            self._at = start
        super().toggle()

    def play_from(self, seconds: float | None) -> None:
        if view := self._plot.view:
            at = min(max(seconds or 0, 0), view.end)
            self._player.play_on(view.clip.recording, at, self._following)
            self._move(at)

    def _move(self, seconds: float | None) -> None:
        view, playing, before = self._plot.view, self._player.clip, self._at
        if seconds is not None and playing and view and self._plot.isVisible():
            if playing.recording.id != view.clip.recording.id:
                self._enter(playing.recording)
                return
            start, end = self._plot.area.viewRange()[0]
            # Someone who has panned away is looking at something, and is left there.
            was_in_view = before is None or start <= before <= end or seconds < before
            if was_in_view and not start <= seconds <= start + TURN_AT * (end - start):
                self._plot.area.translateBy(x=seconds - start - (1 - TURN_AT) * (end - start))
        super()._move(seconds)
