"""Turning a chart into pixels for the window, or into a file for a paper."""

import io
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from birdcore.results.charts import fonts

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_FORMATS = ("png", "svg", "pdf")
PAPER_INCHES = (7.2, 3.9)
SCREEN_DPI = 96
_matplotlib_in_use = threading.Lock()  # its settings are global


@dataclass(frozen=True)
class Ink:
    paper: str = "#ffffff"
    text: str = "#1b242c"
    muted: str = "#586572"
    rule: str = "#d3d9df"
    first: str = "#0b7a75"
    second: str = "#a85b00"


PRINT = Ink()


@dataclass(frozen=True)
class Spot:
    """A part of a chart that stands for some clips, as a box in the chart's own units."""

    left: float
    right: float
    bottom: float
    top: float
    name: str
    detail: str
    clip_ids: Callable[[], np.ndarray] | None  # None where nothing was recorded
    target: str = ""  # the species that it is about, in a chart of several


@dataclass(frozen=True)
class Chart:
    name: str  # also its file name
    title: str
    caption: str
    draw: Callable[["Axes", Ink], None]
    header: Sequence[str]
    rows: Callable[[], Iterator[Sequence[object]]]
    spot_at: Callable[[float, float], Spot] | None = None
    inches: tuple[float, float] = PAPER_INCHES  # on paper

    def about(self, site: str) -> "Chart":
        """The same chart, saying that it shows one site only."""
        safe = re.sub(r"\W+", "-", site).strip("-")[:50]
        return replace(self, name=f"{self.name}-{safe}", caption=f"{site}. {self.caption}")


@dataclass(frozen=True)
class ChartImage:
    """A drawn chart, and where its axes lie as fractions of its width and height from top left."""

    rgba: np.ndarray
    left: float
    top: float
    right: float
    bottom: float
    x_range: tuple[float, float]
    y_range: tuple[float, float]  # at the bottom, then at the top


def picture(
    chart: Chart, width: int, height: int, scale: float = 1, ink: Ink = PRINT
) -> ChartImage:
    """Draw for a widget of this size, with `scale` device pixels to each of its own."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with _drawn(chart, (width / SCREEN_DPI, height / SCREEN_DPI), ink) as figure:
        figure.set_dpi(SCREEN_DPI * scale)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        axes = figure.axes[0]
        box = axes.get_position()
        rgba = np.array(canvas.buffer_rgba())
        return ChartImage(
            rgba, box.x0, 1 - box.y1, box.x1, 1 - box.y0, axes.get_xlim(), axes.get_ylim()
        )


def figure_files(chart: Chart, formats: Sequence[str] = FIGURE_FORMATS) -> dict[str, bytes]:
    """The chart at the width of a journal page, in each format."""
    files = {}
    with _drawn(chart, chart.inches, PRINT) as figure:
        for extension in formats:
            content = io.BytesIO()
            figure.savefig(content, format=extension, dpi=300)
            figure.set_layout_engine("none")  # laid out once is enough
            files[extension] = content.getvalue()
    return files


@contextmanager
def _drawn(chart: Chart, inches: tuple[float, float], ink: Ink) -> Iterator["Figure"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with _matplotlib_in_use, rc_context(_style(ink)):
        figure = Figure(inches, layout="constrained")
        chart.draw(figure.add_subplot(), ink)
        fonts.cover_texts(figure)
        yield figure


def _style(ink: Ink) -> dict[Any, Any]:
    return {
        "text.parse_math": False,  # a site may be called "$5 field"
        "text.usetex": False,
        "font.family": fonts.BASIC,
        "font.size": 9,
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        "figure.facecolor": ink.paper,
        "axes.facecolor": ink.paper,
        "axes.edgecolor": ink.rule,
        "axes.labelcolor": ink.text,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "text.color": ink.text,
        "xtick.color": ink.muted,
        "ytick.color": ink.muted,
        "grid.color": ink.rule,
        "grid.linewidth": 0.5,
        "hatch.linewidth": 0.6,
        "legend.frameon": False,
    }
