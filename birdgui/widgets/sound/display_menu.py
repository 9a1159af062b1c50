"""How the spectrogram is drawn, as menu items."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QMenu, QWidget

from birdgui.preferences import Preferences
from birdgui.widgets.commands import choice, command
from birdgui.widgets.messages import named
from birdgui.widgets.spectrograms import COLOUR_MAPS

FFT_SIZES = {
    0: "Automatic",
    128: "128 (sharpest in time)",
    **{size: f"{size:,}" for size in (256, 512, 1024, 2048, 4096)},
    8192: "8,192 (sharpest in frequency)",
}
HIGHEST_KHZ = 192
NARROWEST_KHZ = 0.5


def add_display_choices(menu: QMenu, preferences: Preferences, parent: QWidget) -> None:
    choice(menu, "Colour map", preferences, "colour_map", COLOUR_MAPS)
    choice(menu, "Frequency axis", preferences, "mel_axis", {True: "Mel", False: "Linear"})
    choice(menu, "FFT size", preferences, "fft_size", FFT_SIZES)
    command(menu, "Frequency range…", lambda: FrequencyRange(preferences, parent).open())


class FrequencyRange(QDialog):
    def __init__(self, preferences: Preferences, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Frequency range")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._preferences = preferences
        self.low, self.high = (
            named(QDoubleSpinBox(suffix=" kHz", decimals=1, maximum=HIGHEST_KHZ), name)
            for name in ("Lowest frequency", "Highest frequency")
        )
        self.low.setMaximum(HIGHEST_KHZ - NARROWEST_KHZ)
        self.low.setValue(preferences.low_hz / 1000)
        self.high.setValue(preferences.high_hz / 1000)
        button = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(button.Ok | button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("From", self.low)
        form.addRow("Up to", self.high)
        form.addRow(buttons)

    def accept(self) -> None:
        low, high = sorted((self.low.value(), self.high.value()))
        self._preferences.low_hz = round(low * 1000)
        self._preferences.high_hz = round(max(high, low + NARROWEST_KHZ) * 1000)
        super().accept()
