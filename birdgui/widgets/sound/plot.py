"""The spectrogram, its colour bar, and probability over time on the same axis."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsView

from birdcore.workflows.viewing.clip_view import ClipView, Regions
from birdgui.widgets import theme
from birdgui.widgets.sound.axes import AXIS_WIDTH, FrequencyAxis, TimeAxis
from birdgui.widgets.sound.colour_bar import ColourBar
from birdgui.widgets.sound.gestures import SpectrogramArea
from birdgui.widgets.spectrograms import colour_table

CURVE_HEIGHT = 92
CLOSEST_SECONDS, CLOSEST_HEIGHT = 0.1, 0.05


class ClipPlot(pg.GraphicsLayoutWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view: ClipView | None = None
        self.area = SpectrogramArea()
        self.frequency_axis = FrequencyAxis()
        self.time_axis = TimeAxis()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.curve = pg.PlotCurveItem(fillLevel=0, antialias=True)
        self.playhead = pg.InfiniteLine()
        self.colour_bar = ColourBar()
        self._curve_area = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self._curve_axis = pg.AxisItem("left", maxTickLength=4)
        self._threshold = pg.InfiniteLine(angle=0)
        self._curve_note = self._colour_map = ""
        self._curve_shown: object = None
        self._lay_out()
        self.viewport().installEventFilter(self)
        self.setAccessibleName("Spectrogram, with probability over time below it")
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._apply_theme()
        theme.events.changed.connect(self._apply_theme)

    def _lay_out(self) -> None:
        self.ci.setContentsMargins(0, 8, 0, 0)
        self.ci.setSpacing(0)
        self.addItem(self.frequency_axis, 0, 0)
        self.addItem(self.area, 0, 1)
        self.addItem(self.colour_bar, 0, 2)
        self.addItem(self.time_axis, 1, 1)
        self.addItem(self._curve_axis, 2, 0)
        self.addItem(self._curve_area, 2, 1)
        self.ci.layout.setRowFixedHeight(1, 26)
        self.ci.layout.setRowFixedHeight(2, CURVE_HEIGHT)
        self.frequency_axis.linkToView(self.area)
        self.time_axis.linkToView(self.area)
        self._curve_axis.linkToView(self._curve_area)
        self._curve_axis.setWidth(AXIS_WIDTH)
        self._curve_axis.setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        self._curve_area.setRange(xRange=(0, 1), yRange=(-0.12, 1.12))
        self.area.sigXRangeChanged.connect(self._follow_time_range)
        self.curve.setSegmentedLineMode("on")  # several times quicker than one smoothed path
        self.playhead.setZValue(2)
        self.playhead.hide()
        self.area.addItem(self.image)
        self.area.addItem(self.playhead)
        self._curve_area.addItem(self._threshold)
        self._curve_area.addItem(self.curve)

    def show_clip(self, view: ClipView, regions: Regions) -> None:
        """The zoom is kept while the clip stays the same."""
        previous, self.view = self.view, view
        self.area.layer.show_clip(view, regions)
        if view is previous:
            return
        self.image.setImage(view.picture.levels, autoLevels=False)
        self.image.setRect(QRectF(view.start, 0, view.end - view.start, 1))
        self.frequency_axis.set_scale(view.picture)
        self.colour_bar.axis.setRange(view.picture.low_db, view.picture.high_db)
        if previous is None or previous.clip.id != view.clip.id:
            self.area.abandon_drag()
            self.area.setLimits(
                xMin=view.start,
                xMax=view.end,
                minXRange=min(CLOSEST_SECONDS, view.end - view.start),
                yMin=0,
                yMax=1,
                minYRange=CLOSEST_HEIGHT,
            )
            self.zoom_to_fit()

    def show_curve(self, threshold: float, *, hidden_because: str = "") -> None:
        if (self.view, threshold, hidden_because) == self._curve_shown:
            return
        self._curve_shown = self.view, threshold, hidden_because
        self._curve_note = hidden_because
        detection = self.view.detection if self.view and not hidden_because else None
        self.curve.setVisible(detection is not None)
        self._threshold.setVisible(detection is not None)
        self._threshold.setValue(threshold)
        if self.view and detection:
            clip = self.view.clip
            edges = np.linspace(clip.start_seconds, clip.end_seconds, len(detection.curve) + 1)
            times = np.concatenate([edges[:1], (edges[1:] + edges[:-1]) / 2, edges[-1:]])
            self.curve.setData(times, np.pad(detection.curve, 1, "edge"))
        self._curve_area.update()
        self.scene().prepareForPaint()  # left to the paint itself, this would cause a second one

    def set_colour_map(self, name: str) -> None:
        if name == self._colour_map:
            return
        self._colour_map = name
        for image in (self.image, self.colour_bar.image):
            image.setLookupTable(colour_table(name))
        self.playhead.setPen(
            "#d62728" if name == "grey" else "w", width=1.5 * self.devicePixelRatioF()
        )

    def move_playhead(self, seconds: float | None) -> None:
        self.playhead.setVisible(seconds is not None)
        if seconds is not None:
            self.playhead.setValue(seconds)

    def zoom(self, factor: float) -> None:
        """In time, about the playhead if it is in sight."""
        start, end = self.area.viewRange()[0]
        on_playhead = self.playhead.isVisible() and start <= self.playhead.value() <= end
        centre = QPointF(self.playhead.value() if on_playhead else (start + end) / 2, 0.5)
        self.area.scaleBy(x=factor, center=centre)

    def pan(self, direction: int) -> None:
        self.area.translateBy(x=direction * self.area.viewRect().width() / 4)

    def zoom_to_fit(self) -> None:
        if self.view:
            self.area.setRange(xRange=(self.view.start, self.view.end), yRange=(0, 1))

    # pyqtgraph paints from inside a Python method, and PySide crashes if an item raises there.
    # Painted straight from Qt, the error reaches the window's handler instead.
    paintEvent = QGraphicsView.paintEvent

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self.scene().prepareForPaint()
        return False

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        if self._curve_note:
            painter.setPen(QColor(theme.colours().muted))
            place = self._curve_area.sceneBoundingRect()
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, self._curve_note)

    def _follow_time_range(self, _area: object, seconds: list[float]) -> None:
        self._curve_area.setXRange(*seconds)

    def _apply_theme(self) -> None:
        colours = theme.colours()
        self.setBackground(colours.panel)
        self._curve_area.setBackgroundColor(colours.raised)
        for axis, title in (
            (self.frequency_axis, "kHz"),
            (self.time_axis, None),
            (self._curve_axis, "Probability"),
            (self.colour_bar.axis, "dB above background"),
        ):
            axis.setPen(colours.panel)
            axis.setTickPen(colours.faint)
            axis.setTextPen(colours.muted)
            axis.enableAutoSIPrefix(False)
            if title:
                axis.setLabel(title, color=colours.muted)
        pen = pg.mkPen(colours.accent, width=1.6 * self.devicePixelRatioF())
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.curve.setPen(pen)
        self.curve.setBrush(theme.translucent(colours.accent, 0.22))
        self._threshold.setPen(colours.faint, style=Qt.PenStyle.DashLine)
