"""The menus, and so the keys, for hearing, seeing and boxing."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QMenu, QPlainTextEdit, QWidget

from birdcore.audio.channels import are_apart
from birdgui.session.session import Session
from birdgui.widgets.commands import command, submenu, switch
from birdgui.widgets.sound.box_editor import BoxEditor
from birdgui.widgets.sound.plot import ClipPlot
from birdgui.widgets.sound.snapshot import save_image
from birdgui.widgets.sound.transport import MOST_CONTRAST, SPEEDS, Playback
from birdgui.widgets.theme import set_icon

ZOOM_STEP = 1.5
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


class SoundCommands:
    """`of_clips` adds what makes sense only for one clip at a time."""

    def __init__(
        self,
        session: Session,
        page: QWidget,
        plot: ClipPlot,
        playback: Playback,
        boxes: BoxEditor,
        *,
        of_clips: bool,
    ) -> None:
        self._session, self._preferences, self._page = session, session.preferences, page
        self._plot, self._playback, self._boxes, self._of_clips = plot, playback, boxes, of_clips
        self.menus = [self._sound(), self._picture(), self._box_menu()]

    def _sound(self) -> QMenu:
        page, preferences = self._page, self._preferences
        menu = QMenu("&Sound", page)
        self.transport = {
            "play": command(menu, "Play or pause", self._playback.toggle, "Space"),
            "loop": switch(menu, "Loop", preferences, "loop", "L"),
            "gain": switch(menu, "Boost quiet clips", preferences, "automatic_gain", "G"),
        }
        if self._of_clips:
            self.transport["autoplay"] = switch(menu, "Autoplay", preferences, "autoplay", "A")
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
        whole = f"Show the whole {'clip' if self._of_clips else 'recording'}"
        self.transport["fit"] = command(menu, whole, self._plot.zoom_to_fit, "0")
        command(menu, "Pan right", partial(self._plot.pan, 1), "Shift+Right", repeats=True)
        command(menu, "Pan left", partial(self._plot.pan, -1), "Shift+Left", repeats=True)
        command(menu, "More contrast", partial(self._change_contrast, 1), "Shift+Up")
        command(menu, "Less contrast", partial(self._change_contrast, -1), "Shift+Down")
        if self._of_clips:
            model_view = switch(menu, "What the model sees", preferences, "model_view", "M")
            model_view.setIconText("Model view")
            self.transport["model_view"] = model_view
        command(
            menu,
            "Save as an image…",
            partial(save_image, self._session, self._plot),
            "Ctrl+Shift+S",
        )
        for name in ("loop", "fit"):
            set_icon(self.transport[name], name)
        self.transport["gain"].setIconText("Boost")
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
        command(menu, "Save the box's sound…", boxes.save_audio)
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
        channels = self._plot.view.clip.recording.channels if self._plot.view else 1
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
