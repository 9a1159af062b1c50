"""The Review page's menus, and with them its keys."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QWidget

from birdcore.audio.channels import are_apart
from birdcore.errors import BirdcoreError
from birdcore.project.label import Label
from birdgui.pages.review.annotations import Annotations
from birdgui.pages.review.box_editor import BoxEditor
from birdgui.pages.review.plot import ClipPlot
from birdgui.pages.review.queue_panel import QueuePanel
from birdgui.pages.review.snapshot import save_image
from birdgui.pages.review.species_panel import MOST_ROWS, SpeciesPanel
from birdgui.pages.review.transport import MOST_CONTRAST, SPEEDS, Playback
from birdgui.session.session import Session
from birdgui.widgets.commands import ONE_OF_MANY, command, submenu, switch
from birdgui.widgets.theme import set_icon
from birdgui.widgets.wording import LABEL_KEYS

PAGE_OF_CLIPS = 20
ZOOM_STEP = 1.5
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


class ReviewCommands:
    def __init__(
        self,
        session: Session,
        page: QWidget,
        *,
        plot: ClipPlot,
        playback: Playback,
        boxes: BoxEditor,
        queue_panel: QueuePanel,
        annotations: Annotations,
        species: SpeciesPanel,
    ) -> None:
        self._session, self._preferences, self._page = session, session.preferences, page
        self._plot, self._playback, self._boxes = plot, playback, boxes
        self._queue_panel, self._annotations = queue_panel, annotations
        self.menus = [
            self._review(),
            self._species(species),
            self._sound(),
            self._picture(),
            self._box_menu(),
        ]

    def judge(self, label: Label) -> None:
        """Label the clip and move on. If the label cannot be saved, the clip stays."""
        session = self._session
        if session.clip_id is None:
            return
        self._annotations.save()
        try:
            session.label([session.clip_id], label)
        except BirdcoreError as error:
            session.jobs.failed.emit("The label was not saved", error)
            return
        if label != Label.NONE:
            session.move_on(label)

    def wander(self, clips: int) -> None:
        """To a neighbour in the recording, whether or not it is in the queue."""
        if (clip := self._session.clip) and clip.id + clips in clip.recording.clip_ids:
            self._session.visit(clip.id + clips)

    def _review(self) -> QMenu:
        page, session = self._page, self._session
        menu = QMenu("&Review", page)
        self.verdicts = {
            label: command(menu, label.title(), partial(self.judge, label), key)
            for label, key in LABEL_KEYS.items()
        }
        command(menu, "Remove the label", partial(self.judge, Label.NONE), "Backspace")
        menu.addSeparator()
        for text, steps, keys in (
            ("Next clip", 1, ("Right", "Down")),
            ("Previous clip", -1, ("Left", "Up")),
            (f"{PAGE_OF_CLIPS} clips on", PAGE_OF_CLIPS, ("PgDown",)),
            (f"{PAGE_OF_CLIPS} clips back", -PAGE_OF_CLIPS, ("PgUp",)),
        ):
            command(menu, text, partial(session.cursor.step, steps), *keys, repeats=True)
        command(menu, "First clip", partial(session.cursor.go_to_position, 0), "Home")
        command(menu, "Last clip", lambda: session.cursor.step(len(session.queue)), "End")
        command(menu, "Next unlabelled clip", session.go_to_unlabelled, "J")
        command(menu, "Later in the recording", partial(self.wander, 1), ".", repeats=True)
        command(menu, "Earlier in the recording", partial(self.wander, -1), ",", repeats=True)
        menu.addSeparator()
        command(menu, "Choose a queue", self._queue_panel.queues.showPopup, "Q")
        command(menu, "Filter…", self._queue_panel.show_filters, "Ctrl+L")
        command(menu, "Search tags and notes", self._queue_panel.start_search, "/", "Ctrl+F")
        command(menu, "Refresh the queue", session.cursor.refresh, "F5")
        menu.addSeparator()
        self.similar = command(menu, "Find similar", self._boxes.find_similar, "F")
        command(menu, "Tag the clip or box", self._annotations.type_tag, "T")
        command(menu, "Write a note", self._annotations.note.setFocus, "O")
        return menu

    def _species(self, panel: SpeciesPanel) -> QMenu:
        menu, confirming = QMenu("Spec&ies", self._page), self._session.confirming
        for verb, label, shift in (
            ("Confirm", Label.PRESENT, ""),
            ("Reject", Label.ABSENT, "Shift+"),
        ):
            inner = submenu(menu, verb)
            for digit in range(1, MOST_ROWS + 1):
                judge = partial(panel.judge, digit - 1, label)
                item = command(inner, f"{verb} species {digit}", judge, f"{shift}{digit}")
                item.setProperty(ONE_OF_MANY, f"{shift}1 to 9|{verb} that species" * (digit == 1))
        command(menu, "Add or correct a species", panel.field.setFocus, "C")
        command(menu, "And no others", panel.close_list, "E")
        menu.addSeparator()
        command(menu, "Next species to confirm", partial(confirming.step, 1), "Ctrl+Right")
        command(menu, "Previous species to confirm", partial(confirming.step, -1), "Ctrl+Left")
        return menu

    def _sound(self) -> QMenu:
        page, preferences = self._page, self._preferences
        menu = QMenu("&Sound", page)
        self.transport = {
            "play": command(menu, "Play or pause", self._playback.toggle, "Space"),
            "loop": switch(menu, "Loop", preferences, "loop", "L"),
            "autoplay": switch(menu, "Autoplay", preferences, "autoplay", "A"),
            "gain": switch(menu, "Boost quiet clips", preferences, "automatic_gain", "G"),
        }
        command(menu, "Play from the start", partial(self._playback.play_from, None), "Shift+Space")
        command(menu, "Slower", partial(self._change_speed, -1), "[")
        command(menu, "Faster", partial(self._change_speed, 1), "]")
        command(menu, "Next channel", self._next_channel, "K")
        return menu

    def _picture(self) -> QMenu:
        page, preferences = self._page, self._preferences
        menu = QMenu("Spe&ctrogram", page)
        command(menu, "Zoom in", partial(self._plot.zoom, 1 / ZOOM_STEP), "+", "=", repeats=True)
        command(menu, "Zoom out", partial(self._plot.zoom, ZOOM_STEP), "-", repeats=True)
        self.transport["fit"] = command(menu, "Show the whole clip", self._plot.zoom_to_fit, "0")
        command(menu, "Pan right", partial(self._plot.pan, 1), "Shift+Right", repeats=True)
        command(menu, "Pan left", partial(self._plot.pan, -1), "Shift+Left", repeats=True)
        command(menu, "More contrast", partial(self._change_contrast, 1), "Shift+Up")
        command(menu, "Less contrast", partial(self._change_contrast, -1), "Shift+Down")
        self.transport["model_view"] = switch(
            menu, "What the model sees", preferences, "model_view", "M"
        )
        command(
            menu,
            "Save as an image…",
            partial(save_image, self._session, self._plot),
            "Ctrl+Shift+S",
        )
        for name in ("loop", "fit"):
            set_icon(self.transport[name], name)
        self.transport["gain"].setIconText("Boost")
        self.transport["model_view"].setIconText("Model view")
        return menu

    def _box_menu(self) -> QMenu:
        boxes = self._boxes
        menu = QMenu("Bo&xes", self._page)
        command(menu, "Add a box", boxes.add, "X")
        command(menu, "Select the next box", boxes.select_next, "S")
        command(menu, "Stop typing, or select none", self._escape, "Esc")
        self.box_buttons = [
            set_icon(command(menu, "Play only the box", self._play_box, "P"), "play"),
            set_icon(command(menu, "Delete the box", boxes.delete, "Del"), "trash"),
        ]
        for title, words, modifiers, resize in (
            ("Move", ("earlier", "later", "higher", "lower"), "Alt", False),
            ("Resize", ("shorter", "longer", "taller", "flatter"), "Alt+Shift", True),
        ):
            inner = submenu(menu, title)
            for word, (key, direction) in zip(words, ARROWS.items(), strict=True):
                nudge = partial(boxes.nudge, *direction, resize=resize)
                command(inner, f"Box {word}", nudge, f"{modifiers}+{key}", repeats=True)
        return menu

    def _escape(self) -> None:
        if not isinstance(self._page.focusWidget(), QLineEdit | QPlainTextEdit):
            self._boxes.select(None)
        self._page.setFocus()

    def _play_box(self) -> None:
        if box := self._boxes.selected:
            self._playback.play_box(box)

    def _next_channel(self) -> None:
        """Each in turn, and then whichever suits the clip again."""
        channels = self._session.clip.recording.channels if self._session.clip else 1
        if are_apart(channels):
            self._preferences.channel = (self._preferences.channel + 1) % (channels + 1)
        else:
            self._session.say("This recording has no channels to choose between.")

    def _change_speed(self, direction: int) -> None:
        now = self._preferences.speed
        beyond = [speed for speed in SPEEDS if (speed - now) * direction > 0]
        self._preferences.speed = min(beyond, key=lambda speed: abs(speed - now), default=now)

    def _change_contrast(self, steps: int) -> None:
        wanted = self._preferences.contrast + steps
        self._preferences.contrast = max(-MOST_CONTRAST, min(wanted, MOST_CONTRAST))
