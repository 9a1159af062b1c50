"""Keeps the plot supplied with pictures, boxes and events, off the GUI thread."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from birdcore.errors import Cancelled
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.recording import Recording
from birdcore.workflows.viewing.browsing import Stretch, pictures, whole
from birdcore.workflows.viewing.clip_view import ClipView, Regions, regions_in
from birdcore.workflows.viewing.events import Event, Events
from birdgui.failures import is_expected
from birdgui.pages.recordings.plot import RecordingPlot
from birdgui.session.jobs import LatestWorker
from birdgui.session.session import Session
from birdgui.widgets.spectrograms import DISPLAY_PREFERENCES, display_settings

MODEL = "Model"
SETTLE_MS = 40
WIDEST_WITH_EVENTS = 130  # seconds in view
MOST_REGIONS = 400
MARGIN = 0.6  # of the view, on each side, so that panning finds a sharp picture there


class RecordingLoader(QObject):
    opened = Signal()  # the first picture of another recording is on screen
    failed = Signal(object)
    regions_changed = Signal()
    events_changed = Signal()

    def __init__(self, session: Session, page: QWidget, plot: RecordingPlot) -> None:
        super().__init__(plot)
        self._session, self._page, self._plot = session, page, plot
        self.recording: Recording | None = None
        self.hidden_regions = 0  # too many to draw at this zoom
        self._workers = {
            name: session.jobs.latest_worker(name)
            for name in ("Overview", "Drawing", "Events", "Boxes")
        }
        self._progress = {name: Progress() for name in self._workers}
        self._asked = 0.0, 0.0
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._follow_view)
        plot.area.sigXRangeChanged.connect(lambda: self._timer.isActive() or self._timer.start())
        session.annotations_changed.connect(self._load_regions)
        for signal in (
            session.scores_changed,
            session.species_changed,
            session.models_changed,
            session.labels_changed,
            session.blind_changed,
        ):
            signal.connect(self.load_events)
        session.preferences.changed.connect(self._apply_preference)
        session.closing.connect(self.stop)

    def open(self, recording: Recording | None) -> None:
        self.stop()
        self.recording = recording
        self._plot.show_events(None)
        self._load_whole()
        self.load_events()

    def stop(self) -> None:
        self._timer.stop()
        for name in self._workers:
            self._restart(name)

    def load_events(self) -> None:
        session, recording = self._session, self.recording
        if (
            recording is None
            or not self._page.isVisible()
            or not session.index.spans_of(np.array([recording.id]))[1][0]
        ):
            return
        worker, progress = self._restart("Events")
        if session.blind:
            self._show_events(None, "Hidden while blind")
            return
        events = Events(session.index, recording, progress)
        worker.request(
            lambda: (events.curve, events.species),
            lambda _: self._show_events(events),
            self._ignore,
        )

    def _show_events(self, events: Events | None, note: str = "") -> None:
        if events and not (events.curve >= 0).any():
            events, note = None, "Shown once a model has scored this recording"
        self._plot.show_events(events, note)
        self._load_regions()
        self.events_changed.emit()

    def _restart(self, name: str) -> tuple[LatestWorker, Progress]:
        self._progress[name].cancel()
        self._workers[name].cancel()
        self._progress[name] = Progress()
        return self._workers[name], self._progress[name]

    def _load_whole(self) -> None:
        self._asked = 0.0, 0.0
        if self.recording:
            self._draw("Overview", 0, self.recording.duration)

    def _draw(self, name: str, start: float, end: float) -> None:
        (worker, progress), recording, preferences = (
            self._restart(name),
            self.recording,
            self._session.preferences,
        )
        assert recording
        made = pictures(
            recording, start, end, display_settings(preferences), preferences.channel, progress
        )

        def show(stretch: Stretch | None) -> None:
            if stretch:
                self._show_whole(stretch) if name == "Overview" else self._plot.show_detail(stretch)
                worker.request(partial(next, made, None), show, self._fail)

        worker.request(partial(next, made, None), show, self._fail)

    def _show_whole(self, stretch: Stretch) -> None:
        assert self.recording
        plot, clip = self._plot, whole(self.recording)
        is_new = plot.view is None or plot.view.clip != clip
        plot.set_colour_map(self._session.preferences.colour_map)
        plot.show_whole(ClipView(clip, 0, clip.end_seconds, stretch.picture, None))
        if is_new:
            self.opened.emit()
        self._follow_view()

    def _follow_view(self) -> None:
        if (
            self.recording is None
            or self._plot.view is None
            or self._plot.view.clip.recording != self.recording
        ):
            return
        (start, end), (first, last), length = (
            self._plot.in_view,
            self._asked,
            self.recording.duration,
        )
        width, spare = end - start, (end - start) * MARGIN / 3
        is_covered = first <= max(start - spare, 0) and min(end + spare, length) <= last
        if not is_covered or last - first > width * (1 + 2 * MARGIN) * 1.25:
            self._asked = max(start - MARGIN * width, 0), min(end + MARGIN * width, length)
            if self._asked == (0, length):
                self._restart("Drawing")
                self._plot.show_detail(None)
            else:
                self._draw("Drawing", *self._asked)
            self._load_regions()

    def _load_regions(self) -> None:
        session, recording, during = self._session, self.recording, self._asked
        if recording is None or not self._page.isVisible() or during == (0, 0):
            return
        start, end = self._plot.in_view
        events = self._plot.events if end - start <= WIDEST_WITH_EVENTS else None
        only_by, names = session.annotator if session.blind else None, session.summary.names
        unnamed = session.target_title

        def work() -> Regions:
            found = regions_in(session.project, recording, during, only_by=only_by)
            heard = events.with_bands(events.between(*during)) if events else ()
            own = [
                Suggestion(
                    recording.id,
                    *one[:4],
                    names.get(one.species, unnamed),
                    one.species_score or one.score,
                    MODEL,
                )
                for one in heard
                if not any(_is_boxed(one, box) for box in found.boxes)
            ]
            return Regions(found.boxes, [*own, *found.suggestions], found.birds)

        self._restart("Boxes")[0].request(work, self._show_regions, self._ignore)

    def _show_regions(self, regions: Regions) -> None:
        boxes, suggestions = regions.boxes, regions.suggestions
        total = len(boxes) + len(suggestions)
        if total > MOST_REGIONS:
            regions = Regions(boxes if len(boxes) <= MOST_REGIONS else [], [], regions.birds)
        self.hidden_regions = total - len(regions.boxes) - len(regions.suggestions)
        if self._plot.view:
            self._plot.area.layer.show_clip(self._plot.view, regions)
            self.regions_changed.emit()

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self.failed.emit(error)

    def _ignore(self, error: BaseException) -> None:
        """If it is the audio's fault, drawing says so."""
        if not is_expected(error):
            self.failed.emit(error)

    def _apply_preference(self, name: str) -> None:
        if name in (*DISPLAY_PREFERENCES, "channel"):
            self._load_whole()


def _is_boxed(event: Event, box: Box) -> bool:
    """Whether the box holds the event's middle, or the event holds the box's."""
    low, high = box.low_hz or 0, box.high_hz or float("inf")
    in_band = low <= (event.high_hz or high) and (event.low_hz or 0) <= high
    return in_band and (
        box.start <= (event.start + event.end) / 2 <= box.end
        or event.start <= (box.start + box.end) / 2 <= event.end
    )
