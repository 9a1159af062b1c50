"""Going from event to event, through a site's recordings, and accepting one as a box."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject

from birdcore.audio.errors import UnreadableAudio
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.workflows.viewing.events import Events
from birdcore.workflows.viewing.shelf import Shelf
from birdgui.pages.recordings.loader import MODEL, WIDEST_WITH_EVENTS, RecordingLoader
from birdgui.pages.recordings.plot import RecordingPlot
from birdgui.session.session import Session
from birdgui.widgets.sound.box_editor import BoxEditor

EVENT_SECONDS = 12  # in view, when the zoom was too wide to show one


class EventNavigator(QObject):
    def __init__(
        self,
        session: Session,
        plot: RecordingPlot,
        loader: RecordingLoader,
        boxes: BoxEditor,
        go_to: Callable[[int, float, float], None],
    ) -> None:
        super().__init__(plot)
        self._session, self._plot, self._loader, self._boxes = session, plot, loader, boxes
        self._go_to, self._layer = go_to, plot.area.layer
        self.shelf: Shelf | None = None
        self.place: tuple[int, float] | None = None  # the recording and start of the last event
        self._finder = session.jobs.latest_worker("Finding the next event")
        self._progress = Progress()
        plot.area.suggestion_clicked.connect(self._mark)
        loader.regions_changed.connect(self._mark_again)
        session.closing.connect(lambda: self._progress.cancel())

    def jump(self, step: int, species: str | None, second: float | None) -> None:
        """From the last event if it is still in view, or else from `second` or the view's edge."""
        recording, shelf, session = self._loader.recording, self.shelf, self._session
        if recording is None or shelf is None or recording.id not in shelf.by_id:
            return
        if session.blind:
            session.say("Events are hidden while you review blind.")
            return
        start, end = self._plot.in_view
        since = (
            second
            if second is not None and start <= second <= end
            else (start - 1e-3 if step > 0 else end)
        )
        if self.place and self.place[0] == recording.id and start - 5 <= self.place[1] <= end:
            since = self.place[1]
        self._progress.cancel()
        self._progress = Progress()
        search = partial(self._search, shelf, recording.id, since, step, species, self._progress)
        self._finder.request(search, partial(self._arrive, species), lambda _: None)

    def accept(self) -> None:
        if (event := self._layer.current) is None or event not in self._layer.regions.suggestions:
            self._session.say(
                "Press E to go to an event, or click one. A then accepts it as a box."
            )
            return
        self._layer.current = None
        self._boxes.save(Box(*event[:6]))

    def _search(
        self,
        shelf: Shelf,
        recording_id: int,
        since: float,
        step: int,
        species: str | None,
        progress: Progress,
    ) -> tuple[int, float, float] | None:
        index, shown = self._session.index, self._plot.events
        while True:
            progress.check()
            is_shown = shown and shown.recording.id == recording_id
            events = (
                shown
                if shown and is_shown
                else Events(index, index.project.recordings.get(recording_id), progress)
            )
            with suppress(UnreadableAudio):
                for place in range(len(events.spans))[::step]:
                    start, end = events.spans[place].round(3).tolist()
                    if (start - since) * step > 0 and species in (None, events.species[place][0]):
                        return recording_id, start, end
            if (following := shelf.beside(recording_id, step)) is None:
                return None
            recording_id, since = following.id, -step * float("inf")

    def _arrive(self, species: str | None, found: tuple[int, float, float] | None) -> None:
        if found is None:
            what = self._session.title_of(species) if species else "event"
            self._session.say(f"There is no further {what} at this site.")
            return
        recording_id, start, end = found
        first, last = self._plot.in_view
        fits = end - start < last - first <= WIDEST_WITH_EVENTS / 4
        self._boxes.select(None)
        self.place = recording_id, start
        self._go_to(recording_id, (start + end) / 2, last - first if fits else EVENT_SECONDS)
        self._mark_again()

    def _mark(self, event: Suggestion) -> None:
        self._layer.current, self.place = event, (event.recording_id, event.start)
        self._layer.update()

    def _mark_again(self) -> None:
        shown, current = self._layer.regions.suggestions, self._layer.current
        if not (current in shown and current and current[:2] == self.place):
            self._layer.current = next(
                (one for one in shown if one[:2] == self.place and one.source == MODEL), None
            )
            self._layer.update()
