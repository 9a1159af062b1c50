"""The charts of a validation sample's estimates."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from birdcore.results.charts import drawing
from birdcore.results.charts.canvas import Chart, Ink, Spot
from birdcore.results.empty import NothingToShow
from birdcore.results.interval import Interval
from birdcore.results.validation.summary import Estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_SAMPLE = "Draw a validation sample and label it, to see this."
NO_ANSWERS = "Label the clips of the validation sample, to see this."


def threshold_curves(estimates: Estimates, *, marked: bool = True) -> Chart:
    """Precision and recall by threshold; `marked` draws the chosen one."""
    if (accuracy := estimates.accuracy) is None:
        raise NothingToShow(NO_ANSWERS if estimates.sampled else NO_SAMPLE)

    def draw(axes: "Axes", ink: Ink) -> None:
        for (middle, low, high), label, colour, dashes in (
            (accuracy.precision.T, "Precision", ink.first, "-"),
            (accuracy.recall.T, "Recall", ink.second, "--"),
        ):
            axes.fill_between(accuracy.thresholds, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.plot(accuracy.thresholds, middle, dashes, color=colour, label=label)
        if marked:
            label = f"Threshold {estimates.threshold:g}"
            axes.axvline(estimates.threshold, color=ink.text, linewidth=1, label=label)
        axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="Threshold")
        drawing.percent_axis(axes.yaxis, "")
        axes.grid()
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        values = np.c_[accuracy.precision, accuracy.recall].round(5).tolist()
        for threshold, detected, row in zip(
            accuracy.thresholds.tolist(), accuracy.detected.tolist(), values, strict=True
        ):
            yield threshold, detected, *row

    caption = (
        "Precision is the share of the model's detections that are right, and recall the share of "
        f"clips with {estimates.sound} that it finds. Bands are 95% intervals."
    )
    limits = [f"{name}{end}" for name in ("precision", "recall") for end in ("", "_low", "_high")]
    header = ("threshold", "clips_detected", *limits)
    caption += f" {estimates.scope}." * bool(estimates.scope)
    return Chart("precision-and-recall", "Precision and recall", caption, draw, header, rows)


def presence_by_site(estimates: Estimates) -> Chart:
    if (overall := estimates.presence) is None:
        raise NothingToShow(NO_ANSWERS if estimates.sampled else NO_SAMPLE)
    sites = estimates.sites
    middle, low, high = np.array([one.presence or (np.nan,) * 3 for one in sites]).T
    top = min(1.02, 1.1 * max(np.nanmax(high), 0.01))

    def draw(axes: "Axes", ink: Ink) -> None:
        x = np.arange(len(sites)) + 0.5
        axes.axhspan(overall.low, overall.high, color=ink.second, alpha=0.15, linewidth=0)
        axes.axhline(overall.estimate, color=ink.second, linestyle="--", label="All sites")
        axes.vlines(x, low, high, color=ink.first, linewidth=min(1.5, 60 / len(sites)))
        axes.plot(x, middle, "o", color=ink.first, markersize=5, clip_on=False, label="Site")
        if len(unknown := x[np.isnan(middle)]):
            axes.plot(unknown, 0 * unknown, "x", color=ink.muted, clip_on=False, label="No labels")
        drawing.name_axis(axes, [one.site for one in sites])
        drawing.percent_axis(axes.yaxis, "Clips with the target")
        axes.set_ylim(0, top)
        axes.grid(axis="y")
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        yield "All sites", estimates.answered, *overall
        yield from ((one.site, one.answered, *(one.presence or (None,) * 3)) for one in sites)

    def spot_at(x: float, _: float) -> Spot:
        column = int(np.clip(x, 0, len(sites) - 1))
        one = sites[column]
        detail = f"{one.presence.as_percent()}, from " if one.presence else ""
        return Spot(column, column + 1, 0, top, one.site, f"{detail}{one.answered:,} labels", None)

    caption = f"The share of clips with {estimates.sound}, by site, with 95% intervals."
    header = ("site", "labels", *Interval._fields)
    return Chart("presence-by-site", "Presence by site", caption, draw, header, rows, spot_at)
