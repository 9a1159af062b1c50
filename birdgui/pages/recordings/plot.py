"""A whole recording's spectrogram, at any zoom, with its probability and species below."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from birdcore.detection.events import STEP_SECONDS
from birdcore.workflows.viewing.browsing import Stretch
from birdcore.workflows.viewing.clip_view import ClipView, Regions
from birdcore.workflows.viewing.events import Events
from birdgui.widgets import theme
from birdgui.widgets.sound.plot import ClipPlot

CLOSEST_SECONDS = 0.5
CURVE_POINTS = 500
SPECIES_HEIGHT = 22
MOST_NAMED = 40


class RecordingPlot(ClipPlot):
    """It shows the sharpest picture that it has of what is in view, and never waits for one."""

    def __init__(self, title_of: Callable[[str], str]) -> None:
        self.events: Events | None = None
        self.detail: Stretch | None = None
        self._shown: object = None
        super().__init__()
        self._title_of = title_of
        self.ci.setContentsMargins(0, 8, 0, SPECIES_HEIGHT)
        self.curve.setClickable(False)
        self.area.sigXRangeChanged.connect(self._redraw)

    @property
    def in_view(self) -> tuple[float, float]:
        start, end = self.area.viewRange()[0]
        return start, end

    def show_whole(self, view: ClipView) -> None:
        is_new = self.view is None or self.view.clip.id != view.clip.id
        if is_new:
            self.detail = None
        self.show_clip(view, Regions([], []) if is_new else self.area.layer.regions)
        self.area.setLimits(minXRange=min(CLOSEST_SECONDS, view.end))
        self._shown = None
        self._redraw()

    def show_detail(self, detail: Stretch | None) -> None:
        self.detail = detail
        self._redraw()

    def show_events(self, events: Events | None, note: str = "") -> None:
        self.events, self._curve_note = events, note
        self.curve.setVisible(events is not None)
        self._threshold.setVisible(events is not None)
        if events:
            self._threshold.setValue(events.index.threshold)
        self._redraw()

    def centre_on(self, second: float, width: float | None = None) -> None:
        start, end = self.in_view
        half = (width or end - start) / 2
        self.area.setXRange(second - half, second + half, padding=0)

    def _redraw(self) -> None:
        if self.view is None:
            return
        (start, end), source = self.in_view, Stretch(0, self.view.end, self.view.picture)
        if (detail := self.detail) and detail.start <= start + 1e-3 and end <= detail.end + 1e-3:
            source = detail
        levels = source.picture.levels
        pitch = (source.end - source.start) / levels.shape[1]
        first = min(max(int((start - source.start) / pitch), 0), levels.shape[1] - 1)
        stop = max(min(int((end - source.start) / pitch) + 1, levels.shape[1]), first + 1)
        if self._shown != (shown := (id(source.picture), first, stop)):
            self._shown = shown
            self.image.setImage(np.ascontiguousarray(levels[:, first:stop]), autoLevels=False)
            self.image.setRect(QRectF(source.start + first * pitch, 0, (stop - first) * pitch, 1))
            self.colour_bar.axis.setRange(source.picture.low_db, source.picture.high_db)
        if self.events:
            self.curve.setData(*_outline(self.events.curve, start, end))
        self.viewport().update()  # the species are painted outside any item

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        super().drawForeground(painter, rect)
        if self.events is None:
            return
        (start, end), area, colours = (
            self.in_view,
            self._curve_area.sceneBoundingRect(),
            theme.colours(),
        )
        places, scale = self.events.between(start, end), area.width() / (end - start)
        free_from, metrics = area.left(), painter.fontMetrics()
        for place in places[:: len(places) // (4 * MOST_NAMED) + 1]:
            if name := self.events.species[place][0]:
                left, right = (
                    area.left() + (at - start) * scale
                    for at in self.events.spans[place].clip(start, end)
                )
                painter.fillRect(
                    QRectF(left, area.bottom(), max(right - left, 1), 3), QColor(colours.accent)
                )
                wide = metrics.horizontalAdvance(title := self._title_of(name)) + 10
                if left >= free_from and left + wide <= area.right() + 60:
                    painter.setPen(QColor(colours.text))
                    painter.drawText(
                        QRectF(left, area.bottom() + 3, wide, SPECIES_HEIGHT - 3),
                        Qt.AlignmentFlag.AlignVCenter,
                        title,
                    )
                    free_from = left + wide


def _outline(curve: np.ndarray, start: float, end: float) -> tuple[np.ndarray, np.ndarray]:
    """Where steps outnumber the points, a point is their mean, so that a busy hour stands out."""
    together = max(int((end - start) / STEP_SECONDS / CURVE_POINTS), 1)
    first = max(int(start / STEP_SECONDS) // together - 1, 0) * together
    part = np.nan_to_num(curve[first : int(end / STEP_SECONDS) + 2 * together])
    starts = np.arange(0, len(part), together)
    sizes = np.diff(starts, append=len(part))
    heights = np.add.reduceat(part, starts) / sizes if len(part) else part
    return (first + starts + sizes / 2) * STEP_SECONDS, heights
