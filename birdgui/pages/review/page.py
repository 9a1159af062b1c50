"""The Review page: one clip at a time."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from birdcore.audio.errors import UnavailableAudio
from birdcore.project.recording import Clip
from birdcore.review.filters import ClipFilter
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdcore.workflows.recording_audio import ChangedAudio
from birdcore.workflows.viewing.clip_view import ClipView, Regions
from birdgui.failures import explain
from birdgui.pages.review.annotations import Annotations
from birdgui.pages.review.commands import ReviewCommands
from birdgui.pages.review.loader import ClipLoader
from birdgui.pages.review.overview import Overview
from birdgui.pages.review.question import QuestionStrip
from birdgui.pages.review.queue_panel import QueuePanel
from birdgui.pages.review.species_panel import SpeciesPanel
from birdgui.pages.review.verdict import VerdictPanel
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.notice import Notice
from birdgui.widgets.sound.axes import AXIS_WIDTH, COLOUR_BAR_WIDTH
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.plot import ClipPlot
from birdgui.widgets.sound.regions import Lane
from birdgui.widgets.sound.transport import Playback, Transport
from birdgui.widgets.theme import styled
from birdgui.widgets.wording import position

QUEUE_WIDTH = 372
LEAST_DRAWN = 0.1
WHY_EMPTY: dict[str, str] = {
    Order.UNCERTAIN: "This queue holds scored clips that have no label yet.",
    Order.LIKELY: "This queue holds scored clips that have no label yet.",
    Order.RANDOM: "Every clip has a label.",
    Order.DISAGREE: "The model agrees with every label so far.",
    Order.UNSURE: "No clip is marked unsure.",
    Order.CONFLICTS: "No two annotators differ on a clip.",
}


class ReviewPage(QWidget):
    relink_wanted = Signal()
    problems_wanted = Signal()
    folder_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.plot = ClipPlot()
        self.playback = Playback(session, self.plot)
        self.boxes = BoxEditor(session, self.plot)
        self.queue_panel = QueuePanel(session)
        self.annotations = Annotations(session, self.boxes)
        self.species = SpeciesPanel(session)
        self.question = QuestionStrip(session)
        self.commands = commands = ReviewCommands(
            session,
            self,
            plot=self.plot,
            playback=self.playback,
            boxes=self.boxes,
            queue_panel=self.queue_panel,
            annotations=self.annotations,
            species=self.species,
        )
        self.annotations.box.add_buttons(commands.sound.box_buttons)
        self.verdict = VerdictPanel(
            session, commands.verdicts, commands.similar, self.species, self.annotations
        )
        self.transport = Transport(session, commands.sound.transport)
        self.overview = Overview(session)
        self.notice = Notice()
        self.file_name, self.place = plain_label(role="section"), plain_label(role="muted")
        self._stage = QStackedWidget()
        self._loader = ClipLoader(session, self)
        self._lay_out()
        self.setFocusProxy(self.queue_panel.table)
        self.annotations.finished.connect(self.setFocus)
        self.species.field.finished.connect(self.setFocus)
        self.species.changed.connect(self._draw_species)
        self.queue_panel.finished.connect(self.setFocus)
        self.plot.area.sought.connect(self.playback.play_from)
        self._loader.loaded.connect(self._draw)
        self._loader.failed.connect(self._explain_failure)
        self._loader.overdue.connect(self._explain_delay)
        session.clip_changed.connect(self._change_clip)
        session.labels_changed.connect(self._show_curve)
        for signal in (
            session.queue_changed,
            session.cursor.outdated_changed,
            session.summary_changed,
            session.scoring.state_changed,
        ):
            signal.connect(self._explain_emptiness)
        self._change_clip()

    def _lay_out(self) -> None:
        self._stage.addWidget(self.notice)
        self._stage.addWidget(self.plot)
        self.file_name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.place.setSizePolicy(self.file_name.sizePolicy())
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight)
        caption = QHBoxLayout()
        caption.setContentsMargins(AXIS_WIDTH, 0, COLOUR_BAR_WIDTH, 0)
        caption.addWidget(self.file_name, 3)
        caption.addWidget(self.place, 2)
        centre = styled(QFrame(), "card")
        rows = QVBoxLayout(centre)
        rows.setContentsMargins(8, 8, 8, 8)
        rows.setSpacing(4)
        rows.addWidget(self.question)
        rows.addLayout(caption)
        rows.addWidget(self.overview)
        rows.addWidget(self._stage, 1)
        rows.addWidget(self.transport)
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(self.queue_panel)
        splitter.addWidget(centre)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([QUEUE_WIDTH, QUEUE_WIDTH])
        across = QHBoxLayout(self)
        across.setContentsMargins(8, 8, 8, 4)
        across.setSpacing(8)
        across.addWidget(splitter, 1)
        across.addWidget(self.verdict)

    @property
    def selection(self) -> list[int] | None:
        return None if self.session.clip_id is None else [self.session.clip_id]

    def showEvent(self, event: QShowEvent) -> None:
        self._loader.load()

    def _change_clip(self) -> None:
        clip = self.session.clip
        self.boxes.select(None)
        self.playback.rewind()
        if self.isVisible():
            self.session.player.stop()
        self.transport.setEnabled(clip is not None)
        self.file_name.setText(clip.recording.relative_path if clip else "")
        self.file_name.setToolTip(tooltip(str(clip.path) if clip else ""))
        self.place.clear()
        if clip:
            self.notice.say("", "")
            self._show_place(clip)
        self._loader.load()
        self._explain_emptiness()

    def _show_place(self, clip: Clip, channel: str = "") -> None:
        span = f"{position(clip.start_seconds)}–{position(clip.end_seconds)}"
        length = position(clip.recording.duration)
        self.place.setText(f"{span} of {length} · {clip.rate / 1000:g} kHz{channel}")

    def _draw(self, view: ClipView, regions: Regions) -> None:
        session = self.session
        arrived = self.plot.view is None or self.plot.view.clip.id != view.clip.id
        self.plot.set_colour_map(session.preferences.colour_map)
        self.plot.show_clip(view, regions)
        channel = "all channels" if view.channel is None else f"channel {view.channel + 1}"
        self._show_place(view.clip, f" · {channel} (K)" * (view.clip.recording.channels > 1))
        self.boxes.follow_project()
        self._show_curve()
        self._draw_species()
        if view.detection:
            self.verdict.show_fresh_score(view.clip.id, view.detection.probability)
        self._stage.setCurrentWidget(self.plot)
        if arrived and session.preferences.autoplay and self.isVisible():
            self.playback.play_from(None)

    def _show_curve(self) -> None:
        session, view = self.session, self.plot.view
        if view is None or not session.index.contains(view.clip.id):
            return
        reason = "" if view.detection else "Shown once a model has scored this clip"
        if session.hides_score(view.clip.id):
            reason = "Hidden while blind"
        self.plot.show_curve(session.index.threshold, hidden_because=reason)

    def _draw_species(self) -> None:
        session, view, about = self.session, self.plot.view, self.session.summary.species_model
        lanes = []
        if about and view and view.clip.id == session.clip_id:
            seconds = about.window_seconds
            lanes = [
                Lane(
                    f"{digit}  {session.title_of(one.name)}",
                    [(n * seconds, (n + 1) * seconds) for n in one.windows],
                )
                for digit, one in enumerate(self.species.listed, 1)
                if one.windows and (one.probability >= LEAST_DRAWN or one.name == session.target)
            ]
        self.plot.area.layer.show_lanes(lanes)

    def _explain_delay(self) -> None:
        self.notice.say("", "Reading the recording…")
        self._stage.setCurrentWidget(self.notice)

    def _explain_failure(self, error: BaseException) -> None:
        heading, text = "This clip cannot be shown", explain(error)
        if isinstance(error, UnavailableAudio):
            self.notice.say(heading, text, "Relink moved audio…", self.relink_wanted.emit)
        elif isinstance(error, ChangedAudio):
            self.notice.say(heading, text, "Look for new recordings", self.session.scan)
        else:
            self.notice.say(heading, text)
        self._stage.setCurrentWidget(self.notice)

    def _explain_emptiness(self) -> None:
        session, say = self.session, self.notice.say
        if session.clip:
            return
        listing = session.cursor.listing
        show_all = partial(session.cursor.show, Listing())
        if session.cursor.building:
            say("", "")
        elif not len(session.index) and session.scoring.job:
            say("Looking for recordings…", "Clips appear as soon as they are found.")
        elif not len(session.index) and session.summary.problems:
            see = self.problems_wanted.emit
            say(
                "None of these files could be used",
                "The list of problems says why.",
                "Show problems",
                see,
            )
        elif not len(session.index):
            formats = "BirdGUI reads WAV, FLAC, MP3, M4A and Ogg, in a folder and all below it."
            say("No recordings here yet", formats, "Add a folder…", self.folder_wanted.emit)
        elif listing.name == Order.VALIDATION:
            hint = "Draw or enlarge the sample, and see what it shows, on the Results page."
            say(
                "No validation clips are waiting",
                hint,
                "Go to Results",
                partial(session.show_page, Page.RESULTS),
            )
        elif listing.filter != ClipFilter():
            say("No clips match", "Loosen the filters or the search.", "Show all clips", show_all)
        else:
            say("This queue is empty", WHY_EMPTY.get(listing.name, ""), "Show all clips", show_all)
        self._stage.setCurrentWidget(self.notice)
