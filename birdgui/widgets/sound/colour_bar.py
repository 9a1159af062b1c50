"""The key to the spectrogram's colours."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from birdgui.widgets.sound.axes import COLOUR_BAR_WIDTH

GAP, STRIP_WIDTH = 8, 10


class ColourBar(pg.GraphicsLayout):
    """pyqtgraph's own is a whole plot, with menus that are slow to build and never freed."""

    def __init__(self) -> None:
        super().__init__()
        self.axis = pg.AxisItem("right", maxTickLength=3)
        self.axis.setWidth(COLOUR_BAR_WIDTH - GAP - STRIP_WIDTH)
        self.axis.setStyle(maxTickLevel=0)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.image.setImage(np.arange(256, dtype=np.uint8)[:, None], autoLevels=False)
        strip = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        strip.setFixedWidth(STRIP_WIDTH)
        strip.addItem(self.image)
        strip.setRange(QRectF(0, 0, 1, 256))
        self.setContentsMargins(GAP, 0, 0, 0)
        self.setSpacing(0)
        self.addItem(strip)
        self.addItem(self.axis)
        self.setFixedWidth(COLOUR_BAR_WIDTH)
