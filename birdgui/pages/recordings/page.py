"""The Recordings page: any recording, from half a second of it to all."""

from collections import Counter
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
)

from birdcore.errors import BirdcoreError
from birdcore.formats.deployments import parse_moment
from birdcore.project.recording import Recording
from birdcore.project.zones import as_datetime
from birdcore.workflows.viewing.shelf import Shelf
from birdgui.failures import explain
from birdgui.pages.recordings.loader import WIDEST_WITH_EVENTS, RecordingLoader
from birdgui.pages.recordings.navigator import EventNavigator
from birdgui.pages.recordings.playback import RunningPlayback
from birdgui.pages.recordings.plot import RecordingPlot
from birdgui.pages.recordings.tree import RecordingTree
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.commands import command
from birdgui.widgets.live_page import LivePage, fill_card, row
from birdgui.widgets.messages import named, plain_label
from birdgui.widgets.notice import Notice
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.box_panel import BoxPanel
from birdgui.widgets.sound.commands import SoundCommands
from birdgui.widgets.sound.transport import Transport, action_button
from birdgui.widgets.wording import position

TREE_WIDTH, BOX_WIDTH = 300, 330
AROUND_A_TIME = 60  # seconds in view


class RecordingsPage(LivePage):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._lister = session, session.jobs.latest_worker("Listing the recordings")
        self._wanted: tuple[float, float] | None = None  # a middle and a width, once it is drawn
        self._last_clip: int | None = None
        self.tree, self.plot, self.notice = (
            RecordingTree(session),
            RecordingPlot(session.title_of),
            Notice(),
        )
        self.search = named(
            QLineEdit(placeholderText="Search names (/)", clearButtonEnabled=True), "Search names"
        )
        self.moment = named(
            QLineEdit(placeholderText="Go to 2024-05-01 05:30 (Ctrl+G)"), "Go to a date and time"
        )
        self.species = named(QComboBox(placeholderText="No species here"), "Species to look for")
        self.loader = RecordingLoader(session, self, self.plot)
        self.playback = RunningPlayback(session, self.plot, self._following, self._enter)
        self.boxes = BoxEditor(session, self.plot)
        self.box = BoxPanel(session, self.boxes)
        self.events = EventNavigator(session, self.plot, self.loader, self.boxes, self.go_to)
        self.sound = SoundCommands(
            session, self, self.plot, self.playback, self.boxes, of_clips=False
        )
        self.menus = [self._menu(), *self.sound.menus]
        self.box.add_buttons(self.sound.box_buttons)
        self.title, self.place, self.hint = (
            plain_label(role="section"),
            plain_label(role="muted"),
            plain_label(role="muted"),
        )
        self._stage = QStackedWidget()
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self._stage.addWidget(self.notice)
        self._stage.addWidget(self.plot)
        self.box.setFixedWidth(BOX_WIDTH)
        room = self.box.sizePolicy()
        room.setRetainSizeWhenHidden(True)  # or the plot would jump under a drag
        self.box.setSizePolicy(room)
        self.species.setFixedWidth(200)
        self.species.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for label in (self.title, self.hint):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        jumps = [action_button(action) for action in self._jumps]
        top, below = row(self.title, self.place), row(*jumps, self.species, self.hint, self.box)
        top.setStretch(0, 1)
        below.setStretch(len(jumps) + 1, 1)
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(fill_card(QFrame(), self.search, self.moment, self.tree))
        splitter.addWidget(
            fill_card(
                QFrame(), top, self._stage, Transport(self._session, self.sound.transport), below
            )
        )
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([TREE_WIDTH, TREE_WIDTH])
        QHBoxLayout(self).addWidget(splitter)
        self.setFocusProxy(self.tree)

    def _connect(self) -> None:
        self.search.textChanged.connect(self.tree.search)
        self.moment.returnPressed.connect(self._go_to_moment)
        self.tree.chosen.connect(self.go_to)
        self.box.finished.connect(self.setFocus)
        self.species.activated.connect(self.setFocus)
        self.plot.area.sought.connect(self.playback.play_from)
        self.plot.area.sigXRangeChanged.connect(self._describe)
        self.loader.opened.connect(self._opened)
        self.loader.failed.connect(self._explain)
        self.loader.regions_changed.connect(self.boxes.follow_project)
        self.loader.regions_changed.connect(self._describe)
        self.loader.events_changed.connect(self._list_species)
        self._session.clips_changed.connect(self.outdate)

    def _menu(self) -> QMenu:
        menu = QMenu("&Recording", self)
        self._jumps = [
            command(menu, "Next event", partial(self._jump, 1, False), "E"),
            command(menu, "Accept the event as a box", self._accept, "A"),
            command(menu, "Next of the chosen species", partial(self._jump, 1, True), "W"),
        ]
        for action, text in zip(self._jumps, ("Next event", "Accept it", "Next"), strict=True):
            action.setIconText(f"{text} ({action.shortcut().toString()})")
        command(menu, "Previous event", partial(self._jump, -1, False), "Shift+E")
        command(menu, "Previous of the chosen species", partial(self._jump, -1, True), "Shift+W")
        menu.addSeparator()
        command(menu, "Next recording", partial(self._step, 1), "PgDown", repeats=True)
        command(menu, "Previous recording", partial(self._step, -1), "PgUp", repeats=True)
        command(menu, "Search names", self.search.setFocus, "/", "Ctrl+F")
        command(menu, "Go to a date and time", self.moment.setFocus, "Ctrl+G")
        menu.addSeparator()
        command(menu, "Name the box", self.box.name.start_typing, "T")
        command(menu, "Find similar to the box", self.boxes.find_similar, "F")
        command(menu, "Review this clip", self._review, "R")
        return menu

    def showEvent(self, event: QShowEvent) -> None:
        """It comes to the clip that is being reviewed, unless that has not changed."""
        super().showEvent(event)
        if (clip := self._session.clip) and clip.id != self._last_clip:
            self._last_clip = clip.id
            self.go_to(clip.recording.id)
            self.playback.rewind()
        self.loader.load_events()

    def refresh(self) -> None:
        self._lister.request(partial(Shelf, self._session.index), self._show_shelf)

    def go_to(self, recording_id: int, middle: float | None = None, width: float = 0) -> None:
        self._session.player.stop()
        self._show(self._session.project.recordings.get(recording_id), middle, width)

    def _show(self, recording: Recording, middle: float | None, width: float) -> None:
        self._wanted = None if middle is None else (middle, width)
        if recording != self.loader.recording:
            self.boxes.select(None)
            self.playback.rewind()
            self.loader.open(recording)
            self.tree.reveal(recording.id)
        if self.plot.view and self.plot.view.clip.recording == recording:
            self._opened()

    def _opened(self) -> None:
        self._stage.setCurrentWidget(self.plot)
        if self._wanted:
            self.plot.centre_on(*self._wanted)
        self._wanted = None
        self._describe()

    def _show_shelf(self, shelf: Shelf) -> None:
        self.tree.show_shelf(shelf)
        self.events.shelf, shown = shelf, self.loader.recording
        if shown and shown.id in shelf.by_id:
            self._show(self._session.project.recordings.get(shown.id), *(self._wanted or (None, 0)))
            self.tree.reveal(shown.id)
        elif shelf.by_id:
            self.go_to(next(iter(shelf.by_id)))
        else:
            self.loader.open(None)
            self.notice.say("No recordings yet", "Add a folder under Project > Add recordings.")
            self._stage.setCurrentWidget(self.notice)

    def _following(self, recording: Recording) -> Recording | None:
        shelf = self.tree.shelf
        following = shelf.beside(recording.id, 1) if shelf and recording.id in shelf.by_id else None
        return self._session.project.recordings.get(following.id) if following else None

    def _enter(self, recording: Recording) -> None:
        start, end = self.plot.in_view
        if recording != self.loader.recording:
            self._show(recording, (end - start) / 2, end - start)

    def _step(self, step: int) -> None:
        shelf, shown = self.tree.shelf, self.loader.recording
        if shelf and shown and shown.id in shelf.by_id and (other := shelf.beside(shown.id, step)):
            self.go_to(other.id)

    def _jump(self, step: int, of_species: bool) -> None:
        if of_species and not self.species.currentData():
            self._session.say("Choose a species first. They are listed once they have been named.")
        else:
            self.events.jump(
                step, self.species.currentData() if of_species else None, self.playback.second
            )

    def _accept(self) -> None:
        self.events.accept()

    def _go_to_moment(self) -> None:
        shelf, shown = self.tree.shelf, self.loader.recording
        try:
            moment = parse_moment(self.moment.text())
        except BirdcoreError as error:
            self._session.say(str(error))
            return
        if (found := shelf.at(moment, shown.site_id if shown else None) if shelf else None) is None:
            self._session.say("No recording has a time.")
            return
        nearest, second = found
        self.go_to(nearest.id, second, AROUND_A_TIME)
        self.setFocus()
        if (
            nearest.time
            and abs((moment.replace(tzinfo=None) - nearest.time).total_seconds() - second) > 1
        ):
            self._session.say("Nothing was recorded then. This is the nearest recording.")

    def _review(self) -> None:
        if recording := self.loader.recording:
            start, end = self.plot.in_view
            at = self.playback.second
            at = min(
                at if at is not None and start <= at <= end else (start + end) / 2,
                recording.duration - 1e-3,
            )
            self._last_clip = recording.clips_between(at, at)[0]
            self._session.visit(self._last_clip)
            self._session.show_page(Page.REVIEW)

    def _list_species(self) -> None:
        """This recording's; the chosen one stays, to be looked for in the next."""
        chosen, events = self.species.currentData(), self.plot.events
        heard = Counter(name for name, _ in (events.species if events else ()) if name)
        self.species.clear()
        for name in dict.fromkeys(
            [*(name for name, _ in heard.most_common()), *filter(None, [chosen])]
        ):
            self.species.addItem(f"{self._session.title_of(name)} ({heard[name]})", name)
        self.species.setCurrentIndex(max(self.species.findData(chosen), 0))

    def _describe(self) -> None:
        if (view := self.plot.view) is None:
            return
        (start, end), recording, index = self.plot.in_view, view.clip.recording, self._session.index
        site, rows = (
            self._session.summary.sites.get(recording.site_id),
            index.rows_of_recording(recording.id),
        )
        self.title.setText(f"{site.name if site else ''}  ·  {recording.path.name}")
        local = index.local[rows][:1] + start
        when = (
            f"{as_datetime(local[0]):%d %b %Y, %H:%M:%S} · "
            if len(local) and local[0] == local[0]
            else ""
        )
        self.place.setText(
            f"{when}{position(start)}–{position(end)} of {position(recording.duration)}"
        )
        is_wide = self.loader.hidden_regions or (
            self.plot.events and end - start > WIDEST_WITH_EVENTS
        )
        self.hint.setText("  Zoom in to see boxes and events" if is_wide else "")

    def _explain(self, error: BaseException) -> None:
        self.notice.say("This recording cannot be shown", explain(error))
        self._stage.setCurrentWidget(self.notice)
