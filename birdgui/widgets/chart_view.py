"""A chart that is drawn off the GUI thread, and whose cells answer to the mouse and the keys."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from birdcore.results.charts.canvas import Chart, ChartImage, Ink, Spot, picture
from birdgui.failures import explain
from birdgui.session.jobs import Jobs
from birdgui.widgets import theme

STEPS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class ChartView(QWidget):
    drawn = Signal()  # `chart` has changed, perhaps to None
    pointed_at = Signal(object)  # a Spot, or None
    opened = Signal(object)  # a Spot that has clips

    def __init__(self, jobs: Jobs, name: str) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.message = ""  # shown in place of a chart
        self._make: Callable[[], Chart] | None = None
        self._picture: ChartImage | None = None
        self._image = QImage()
        self._spot: Spot | None = None
        self._worker = jobs.latest_worker(name)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setMinimumSize(240, 170)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.events.changed.connect(self._draw)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def show_chart(self, make: Callable[[], Chart]) -> None:
        """`make` runs on the worker thread, and may raise `NothingToShow`."""
        self._make = make
        self._draw()

    def show_message(self, message: str) -> None:
        self._worker.cancel()
        self._make = self.chart = self._picture = None
        self.message = message
        self._announce()

    def to_pixels(self, x: float, y: float) -> QPointF:
        assert self._picture
        (left, right), (bottom, top), area = self._picture.x_range, self._picture.y_range, self.area
        return area.topLeft() + QPointF(
            area.width() * (x - left) / (right - left), area.height() * (top - y) / (top - bottom)
        )

    def to_units(self, point: QPointF) -> tuple[float, float]:
        assert self._picture
        (left, right), (bottom, top), area = self._picture.x_range, self._picture.y_range, self.area
        return (
            left + (right - left) * (point.x() - area.left()) / area.width(),
            top - (top - bottom) * (point.y() - area.top()) / area.height(),
        )

    @property
    def area(self) -> QRectF:
        """Where the axes are; empty if no chart shows."""
        if (shown := self._picture) is None:
            return QRectF()
        return QRectF(
            QPointF(shown.left * self.width(), shown.top * self.height()),
            QPointF(shown.right * self.width(), shown.bottom * self.height()),
        )

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Show, kinds.Resize, kinds.DevicePixelRatioChange):
            self._draw()
        elif event.type() == kinds.Leave:
            self._point_at(None)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._picture is None:
                painter.setPen(QColor(theme.colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                margin = max(12, (self.width() - 480) // 2)
                painter.drawText(self.rect().adjusted(margin, 0, -margin, 0), flags, self.message)
                return
            painter.drawImage(self.rect(), self._image)
            if spot := self._spot:
                corner = self.to_pixels(spot.left, spot.top)
                for colour, width in ((theme.colours().panel, 4), (theme.colours().text, 1.5)):
                    painter.setPen(QPen(QColor(colour), width))
                    painter.drawRect(QRectF(corner, self.to_pixels(spot.right, spot.bottom)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot_at = self.chart.spot_at if self.chart else None
        inside = self.area.contains(event.position())
        self._point_at(spot_at(*self.to_units(event.position())) if spot_at and inside else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, spot = Qt.Key(event.key()), self._spot
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        elif key in STEPS and self.chart and self.chart.spot_at:
            across, up = STEPS[key]
            x, y = (spot.left + across, spot.bottom + up) if spot else (0, 0)
            self._point_at(self.chart.spot_at(x + 0.5, y + 0.5))
        else:
            super().keyPressEvent(event)

    def _open(self) -> None:
        if self._spot and self._spot.clip_ids:
            self.opened.emit(self._spot)

    def _point_at(self, spot: Spot | None) -> None:
        self._spot = spot
        if self.chart and self.chart.spot_at:
            shapes = Qt.CursorShape
            self.setCursor(
                shapes.PointingHandCursor if spot and spot.clip_ids else shapes.ArrowCursor
            )
        self.pointed_at.emit(spot)
        self.update()

    def _draw(self) -> None:
        if (make := self._make) is None or not self.isVisible():
            return
        look = theme.colours()
        ink = Ink(look.panel, look.text, look.muted, look.border, look.accent, look.unsure)
        size = self.width(), self.height(), self.devicePixelRatioF()

        def work() -> tuple[Chart, ChartImage]:
            chart = make()
            return chart, picture(chart, *size, ink)

        self._worker.request(work, self._show, self._refuse)

    def _show(self, drawn: tuple[Chart, ChartImage]) -> None:
        chart, self._picture = drawn
        self.chart, self.message, self._make = chart, "", lambda: chart
        height, width, _ = self._picture.rgba.shape
        pixels = self._picture.rgba.data
        self._image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).copy()
        self._announce()

    def _refuse(self, error: BaseException) -> None:
        self.show_message(explain(error))

    def _announce(self) -> None:
        self.setAccessibleDescription(self.chart.caption if self.chart else self.message)
        self._point_at(None)
        self.drawn.emit()
