"""The precision and recall curves, with a threshold to drag along them."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from birdgui.session.jobs import Jobs
from birdgui.widgets import theme
from birdgui.widgets.chart_view import STEPS, ChartView

LOWEST, HIGHEST, STEP = 0.01, 0.99, 0.01


class ThresholdView(ChartView):
    dragged = Signal(float)
    chosen = Signal(float)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, "Precision and recall by threshold")
        self.threshold = 0.5
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def set_threshold(self, threshold: float) -> None:
        self.threshold = threshold
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.chart is None:
            return
        look, foot = theme.colours(), self.to_pixels(self.threshold, 0)
        handle = QRectF(0, 0, 72, 22)
        handle.moveCenter(foot - QPointF(0, 18))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(look.text), 1.5))
            painter.drawLine(foot, QPointF(foot.x(), self.area.top()))
            painter.setBrush(QColor(look.text))
            painter.drawRoundedRect(handle, 11, 11)
            painter.setPen(QColor(look.panel))
            painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, f"‹  {self.threshold:.2f}  ›")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.buttons() & Qt.MouseButton.LeftButton:
            self._move_to(self.to_units(event.position())[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.threshold)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.chart and (step := STEPS.get(Qt.Key(event.key()))):
            self._move_to(self.threshold + STEP * sum(step))
            self.chosen.emit(self.threshold)
        else:
            super().keyPressEvent(event)

    def _move_to(self, threshold: float) -> None:
        self.set_threshold(round(min(max(threshold, LOWEST), HIGHEST), 2))
        self.dragged.emit(self.threshold)
