"""Marks and axes that several charts share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from birdcore.results.activity.sun import as_date
from birdcore.results.activity.tallies import BREAK_DAYS
from birdcore.results.charts.canvas import Ink

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMES_SHOWN = 40
LONGEST_NAME = 22


def legend_above(axes: "Axes") -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, borderaxespad=0.2)


def hatch_background(axes: "Axes", ink: Ink) -> Any:
    """Fill the axes with the pattern for "not recorded", to be covered wherever there is data."""
    from matplotlib.colors import to_rgba
    from matplotlib.patches import Rectangle

    pattern = Rectangle((0, 0), 1, 1, transform=axes.transAxes, zorder=-2, label="Not recorded")
    pattern.set(facecolor=ink.paper, edgecolor=to_rgba(ink.muted, 0.4), hatch="////", linewidth=0)
    return axes.add_artist(pattern)


def columns(
    axes: "Axes", left: np.ndarray, width: float, height: np.ndarray, floor: float = 0, **style: Any
) -> None:
    """Bars as one artist: a season of `Axes.bar` patches takes a second to draw."""
    from matplotlib.collections import PolyCollection

    x = left[:, None] + np.array([0, 0, width, width])
    y = floor + height[:, None] * np.array([0, 1, 1, 0])
    axes.add_collection(PolyCollection(list(np.dstack([x, y])), **style), autolim=False)


def percent_axis(axis: Any, label: str) -> None:
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axis.set_label_text(label)


def day_axis(axes: "Axes", days: np.ndarray) -> None:
    """One unit for each of `days`, with a dotted line where a long gap was cut.

    Each stretch between gaps begins with a label of its own, with the year.
    """
    starts = np.r_[0, np.flatnonzero(np.diff(days) > 1) + 1]
    step = -(-len(days) // 8)
    shown: list[int] = []
    for start, stop in pairwise([*starts.tolist(), len(days)]):
        last = stop if stop == len(days) else max(stop - max(BREAK_DAYS, step // 2), start + 1)
        shown += range(start, last, step)
    dates = [as_date(day) for day in days[shown]]
    labels = [
        f"{date.day} {date:%b}"
        + (f"\n{date.year}" if shown[n] in starts or date.year != dates[n - 1].year else "")
        for n, date in enumerate(dates)
    ]
    crowded = len(shown) > 1 and np.diff(shown).min() < len(days) / 16
    if crowded:
        labels = [f"{date.day} {date:%b %Y}" for date in dates]
    axes.set_xticks(np.array(shown) + 0.5, labels, rotation=90 * bool(crowded))
    axes.set_xlim(0, len(days))
    for number, start in enumerate(starts[1:].tolist()):
        label = "" if number else "Break in time"
        axes.axvline(start - 1, color="gray", linestyle=":", linewidth=1.5, label=label)


def name_axis(axes: "Axes", names: Sequence[str]) -> None:
    """One unit for each name."""
    shown = np.arange(0, len(names), -(-len(names) // MOST_NAMES_SHOWN))
    labels = [short(names[n]) for n in shown.tolist()]
    crowded = len(labels) * max(map(len, labels)) > 80
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(shown + 0.5, labels, **(slant if crowded else {}))
    axes.set_xlim(0, len(names))


def short(name: str) -> str:
    """Names of folders and of models differ at the end, so a long one loses its start."""
    return name if len(name) <= LONGEST_NAME else "…" + name[-LONGEST_NAME:]
