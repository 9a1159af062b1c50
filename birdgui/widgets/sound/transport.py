"""Playing the clip on screen, and the row of controls under the spectrogram."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QMenu, QSlider, QToolButton, QWidget

from birdcore.project.annotations.boxes import Box
from birdgui.session.session import Session
from birdgui.widgets.messages import named
from birdgui.widgets.sound.display_menu import add_display_choices
from birdgui.widgets.sound.plot import ClipPlot
from birdgui.widgets.theme import set_icon, styled

SPEEDS = {speed: f"{speed:g}×" for speed in (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0)}
MOST_CONTRAST = 8


class Playback(QObject):
    """Keeps the playhead, so that Space pauses and goes on."""

    def __init__(self, session: Session, plot: ClipPlot) -> None:
        super().__init__(plot)
        self._session, self._player, self._plot = session, session.player, plot
        self._at: float | None = None
        self._player.moved.connect(self._move)
        self._player.finished.connect(self.rewind)
        plot.area.region_chosen.connect(self.play_box)

    def toggle(self) -> None:
        if self._player.clip:
            self._player.stop()
        else:
            self.play_from(self._at)

    def play_from(self, seconds: float | None) -> None:
        """From a point in the context, the context plays too."""
        view = self._plot.view
        if view is None or view.clip.id != self._session.clip_id:
            if self._session.clip:
                self._player.play(self._session.clip)
            return
        clip = view.clip
        at = clip.start_seconds if seconds is None else min(max(seconds, view.start), view.end)
        end = view.end if at >= clip.end_seconds else clip.end_seconds
        self._move(at)
        self._player.play(clip, min(at, clip.start_seconds), end, at=at)

    def play_box(self, box: Box) -> None:
        if view := self._plot.view:
            clip = view.clip
            band = (box.low_hz or 0.0, box.high_hz or clip.rate / 2)
            self._player.play(clip, max(box.start, view.start), min(box.end, view.end), band=band)

    def rewind(self) -> None:
        self._move(None)

    def _move(self, seconds: float | None) -> None:
        if self._plot.isVisible() or seconds is None:
            self._at = seconds
            self._plot.move_playhead(seconds)


class Transport(QWidget):
    def __init__(self, session: Session, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._session, self._preferences = session, session.preferences
        self.buttons = {name: action_button(action) for name, action in actions.items()}
        styled(self.buttons["play"], "primary").setMinimumWidth(44)
        self._play = actions["play"]
        self.speed = named(QComboBox(), "Speed")
        self.speed.setToolTip("Speed. Slower is also lower.")
        self.speed.addItems(list(SPEEDS.values()))
        self.speed.activated.connect(self._choose_speed)
        self.contrast = named(QSlider(Qt.Orientation.Horizontal), "Contrast")
        self.contrast.setToolTip("Contrast. The middle is automatic.")
        self.contrast.setRange(-MOST_CONTRAST, MOST_CONTRAST)
        self.contrast.setPageStep(2)
        self.contrast.setFixedWidth(80)
        self.contrast.valueChanged.connect(lambda to: setattr(self._preferences, "contrast", to))
        display = set_icon(styled(named(QToolButton(), "Display"), "flat"), "display")
        display.setToolTip("Colour map, frequency axis and FFT size")
        display.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        display.setMenu(QMenu(display))
        add_display_choices(display.menu(), self._preferences, self)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for name in ("play", "loop", "autoplay", "gain"):
            if name in self.buttons:
                row.addWidget(self.buttons[name])
        row.addWidget(self.speed)
        row.addStretch()
        if "model_view" in self.buttons:
            row.addWidget(self.buttons["model_view"])
        automatic = set_icon(styled(QToolButton(), "flat"), "contrast")
        automatic.setAccessibleName("Automatic contrast")
        automatic.setToolTip("Back to automatic contrast")
        automatic.clicked.connect(lambda: self.contrast.setValue(0))
        for widget in (automatic, self.contrast, self.buttons["fit"], display):
            row.addWidget(widget)
        for control in (self.speed, automatic, self.contrast, display):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        session.player.state_changed.connect(self._show_playing)
        self._preferences.changed.connect(self._show_preferences)
        self._show_playing()
        self._show_preferences()

    def _choose_speed(self, place: int) -> None:
        self._preferences.speed = list(SPEEDS)[place]

    def _show_preferences(self) -> None:
        self.speed.setCurrentText(f"{self._preferences.speed:g}×")
        self.contrast.setValue(self._preferences.contrast)

    def _show_playing(self) -> None:
        set_icon(self._play, "pause" if self._session.player.clip else "play", "on_accent")


def action_button(action: QAction) -> QToolButton:
    """A button for a menu item, whose tooltip teaches the key."""
    name = action.text().replace("&", "")
    action.setToolTip(f"{name} ({action.shortcut().toString()})")
    action.setIconVisibleInMenu(False)
    button = named(QToolButton(), name)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setDefaultAction(action)
    return styled(button, "flat")
