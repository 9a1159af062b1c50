"""Axes in the units that ecologists read: kHz on any scale, and seconds in the recording."""

import math
from typing import Any

import pyqtgraph as pg

from birdcore.features.display import Spectrogram
from birdgui.widgets import wording

AXIS_WIDTH = 50
COLOUR_BAR_WIDTH = 64
_PIXELS_PER_FREQUENCY = 24
_PIXELS_PER_TIME = 60
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400)
_STEPS = [digit * 10.0**power for power in range(-3, 6) for digit in (1, 2, 5)]

Ticks = list[tuple[float, list[float]]]


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [step * n for n in range(math.ceil(low / step - 1e-6), math.floor(high / step) + 1)]


class FrequencyAxis(pg.AxisItem):
    """Its values are heights in a `Spectrogram`."""

    def __init__(self) -> None:
        super().__init__("left", maxTickLength=4)
        self._scale: Spectrogram | None = None
        self.enableAutoSIPrefix(False)
        self.setStyle(hideOverlappingLabels=False)
        self.setWidth(AXIS_WIDTH)

    def set_scale(self, picture: Spectrogram) -> None:
        same = self._scale is not None and self._scale.edges_hz is picture.edges_hz
        self._scale = picture
        if not same:
            self.picture = None  # pyqtgraph's cached drawing
            self.update()

    def tickValues(self, low: float, high: float, pixels: float) -> Ticks:
        """The roundest frequencies first, then finer ones wherever there is room."""
        if self._scale is None or high <= low:
            return []
        low_hz, high_hz = self._scale.hz_at(low), self._scale.hz_at(high)
        span, gap = high_hz - low_hz, _PIXELS_PER_FREQUENCY * (high - low) / max(pixels, 1)
        steps = [step for step in _STEPS if span / 30 <= step <= span / 3]
        # Twos and fives together would give 4, 5, 6, 8, 10.
        steps = [s for s in steps if not (str(s).strip("0.") == "5" and s * 0.4 in steps)]
        heights: list[float] = []
        for step in reversed(steps):
            for height in map(self._scale.height_of, _multiples(low_hz, high_hz + 1e-6, step)):
                if all(abs(height - other) >= gap for other in heights):
                    heights.append(height)
        return [(1.0, heights)]

    def tickStrings(self, values: list[float], *_: Any) -> list[str]:
        assert self._scale
        return [f"{round(self._scale.hz_at(height)) / 1000:g}" for height in values]


class TimeAxis(pg.AxisItem):
    def __init__(self) -> None:
        super().__init__("bottom", maxTickLength=4)
        self.setStyle(hideOverlappingLabels=False)

    def tickValues(self, low: float, high: float, pixels: float) -> Ticks:
        least = (high - low) * _PIXELS_PER_TIME / max(pixels, 1)
        least *= 1.3 if high >= 3600 else 1  # the labels have hours
        steps = _STEPS if least < 1 else _CLOCK_STEPS
        step = next((step for step in steps if step >= least), steps[-1])
        return [(step, _multiples(max(low, 0), high, step))]

    def tickStrings(self, values: list[float], _scale: float, step: float) -> list[str]:
        decimals = max(0, -math.floor(math.log10(step)))
        if self.range[1] < 60:
            return [f"{value:.{decimals}f} s" for value in values]
        return [wording.position(value, decimals) for value in values]
