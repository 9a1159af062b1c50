"""The user's display choices, applied wherever a spectrogram is drawn."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QImage, qRgb

from birdcore.features.display import DisplaySettings
from birdgui.preferences import Preferences

COLOUR_MAPS = {
    "magma": "Magma",
    "viridis": "Viridis",
    "inferno": "Inferno",
    "cividis": "Cividis",
    "grey": "Black on white",
}
# The preferences that change what a spectrogram looks like.
DISPLAY_PREFERENCES = frozenset(
    {"colour_map", "contrast", "model_view", "mel_axis", "fft_size", "low_hz", "high_hz"}
)


def display_settings(preferences: Preferences) -> DisplaySettings:
    return DisplaySettings(
        mel=preferences.mel_axis,
        fft_size=preferences.fft_size,
        low_hz=preferences.low_hz,
        high_hz=preferences.high_hz,
        contrast=preferences.contrast,
    )


@cache
def colour_table(name: str) -> np.ndarray:
    """uint8 (256, 3), from the quietest level to the loudest."""
    colours = pg.ColorMap(None, ["w", "k"]) if name == "grey" else pg.colormap.get(name)
    return colours.getLookupTable(nPts=256)


@cache
def _qt_colour_table(name: str) -> list[int]:
    return [qRgb(*colour) for colour in colour_table(name).tolist()]


def to_image(levels: np.ndarray, preferences: Preferences) -> QImage:
    """`levels` is uint8 (rows, columns), the lowest frequency first."""
    rows, columns = levels.shape
    pixels = levels[::-1].tobytes()
    image = QImage(pixels, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable(_qt_colour_table(preferences.colour_map))
    return image.convertToFormat(QImage.Format.Format_RGB32)
