"""The charts of activity. Each raises `NothingToShow`, with what to do, if it has no data."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from birdcore.results.activity.sun import HOUR, HOURS_BEFORE_SUNRISE, as_date
from birdcore.results.activity.tallies import BREAK_DAYS, Activity, Tally
from birdcore.results.charts import drawing
from birdcore.results.charts.canvas import Chart, Ink, Spot
from birdcore.results.empty import NO_CLIPS, NO_TIMES, NothingToShow, incomplete
from birdcore.wording import counted, duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RATE = "Detections per recorded hour"
THIN = "Little audio"
EFFORT_DEPTH = 0.16  # of the strip under a chart's bars, against their height
NIGHT = "#1b242c"
COUNTS = ("recorded_hours", "detections", "detections_per_hour", "detected_hours")
UNIT = " A detection is 10 s with the sound: a clip of another length counts in proportion."
CLOCK_TICKS = range(0, 25, 3), [f"{hour:02}:00" for hour in range(0, 25, 3)]
NO_SUNRISE = (
    "No recording has a sunrise to count from. Give each site its coordinates and time zone "
    "under Project > Sites. Days of midnight sun or polar night have no sunrise."
)


def heat_map(activity: Activity) -> Chart:
    tally, days = _checked(activity, activity.by_day_and_hour(), NO_TIMES), activity.days
    sun_hours = activity.sun_hours()
    rise, fall = sun_hours or np.full((2, len(days)), np.nan)

    def draw(axes: "Axes", ink: Ink) -> None:
        drawing.hatch_background(axes, ink)
        image = axes.imshow(
            tally.rate.T,
            cmap="viridis",
            vmin=0,
            vmax=max(np.nanmax(tally.rate), 1),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            extent=(0, len(days), 0, 24),
        )
        axes.figure.colorbar(image, label=RATE, pad=0.015, aspect=30).outline.set_visible(False)
        if tally.thin.any():
            x, y = np.nonzero(tally.thin)
            dots: dict[str, Any] = {"markersize": 3.5, "color": NIGHT, "markerfacecolor": "white"}
            axes.plot(x + 0.5, y + 0.5, "o", label=THIN, markeredgewidth=0.6, **dots)
        _draw_sun(axes, rise, "Sunrise", "#ffb347")
        _draw_sun(axes, fall, "Sunset", "#ffffff")
        drawing.day_axis(axes, days)
        axes.set_yticks(*CLOCK_TICKS)
        axes.set(ylim=(0, 24), ylabel="Time on the site's clock")
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        for cell, (column, hour) in enumerate(np.ndindex(len(days), 24)):
            sun = round(float(rise[column]), 3), round(float(fall[column]), 3)
            *counts, length = _counts(tally, cell)
            yield as_date(days[column]).isoformat(), hour, *counts, *sun, length

    def spot_at(x: float, y: float) -> Spot:
        column, hour = int(np.clip(x, 0, len(days) - 1)), int(np.clip(y, 0, 23))
        name = f"{as_date(days[column])}, {_clock_hour(hour)}"
        box = column, column + 1, hour, hour + 1
        return Spot(*box, *_contents(activity, tally, column * 24 + hour, name))

    if sun_hours is None:
        remark = " Sunrise and sunset are drawn for one site that has coordinates and a time zone."
    else:
        remark = " On days without a line the sun did not rise or set." * bool(np.isnan(rise).any())
    caption = f"{RATE}, by day and hour.{_breaks(days)}{remark}"
    caption += _left_out(activity, tally, "no known time")
    header = ("date", "hour", *COUNTS[:-1], "sunrise_hour", "sunset_hour", COUNTS[-1])
    return Chart("day-by-hour", "Day by hour", caption, draw, header, rows, spot_at)


def daily_cycle(activity: Activity) -> Chart:
    tally = _checked(activity, activity.by_hour(), NO_TIMES)

    def x_axis(axes: "Axes") -> None:
        axes.set_xticks(*CLOCK_TICKS)
        axes.set_xlabel("Time on the site's clock")

    caption = f"{RATE}, by the clock.{_left_out(activity, tally, 'no known time')}"
    cells = [(hour, _clock_hour(hour)) for hour in range(24)]
    return _bars(activity, tally, "Daily cycle", caption, "hour", cells, x_axis)


def sunrise_cycle(activity: Activity) -> Chart:
    tally = _checked(activity, activity.by_hour_since_sunrise(), NO_SUNRISE)
    hours = range(-HOURS_BEFORE_SUNRISE, 24 - HOURS_BEFORE_SUNRISE)

    def x_axis(axes: "Axes") -> None:
        labels = [f"{hour:+}" if hour else "sunrise" for hour in hours[::3]]
        axes.set_xticks(range(0, 24, 3), labels)
        axes.set_xlabel("Hours since sunrise")
        axes.axvline(HOURS_BEFORE_SUNRISE, color="#e08a00", linewidth=1.2)

    reason = "no known time, zone or coordinates, or no sunrise that day"
    caption = f"{RATE}, from each site's own sunrise.{_left_out(activity, tally, reason)}"
    cells = [(hour, f"{hour:+} to {hour + 1:+} h from sunrise") for hour in hours]
    return _bars(activity, tally, "From sunrise", caption, "hours_since_sunrise", cells, x_axis)


def season(activity: Activity) -> Chart:
    tally = _checked(activity, activity.by_day(), NO_TIMES)
    caption = f"{RATE}, day by day.{_breaks(activity.days)}"
    caption += _left_out(activity, tally, "no known time")
    cells = [(date, date) for date in (as_date(day).isoformat() for day in activity.days)]
    x_axis = partial(drawing.day_axis, days=activity.days)
    return _bars(activity, tally, "Season", caption, "date", cells, x_axis)


def sites(activity: Activity) -> Chart:
    tally = _checked(activity, activity.by_site(), NO_CLIPS)
    caption = (
        f"{RATE} at each site. Sites compare fairly if they recorded at the same times of day."
    )
    caption += _left_out(activity, tally, "no site")
    names = [site.name for site in activity.sites.values()]
    x_axis = partial(drawing.name_axis, names=names)
    return _bars(activity, tally, "Sites", caption, "site", [(n, n) for n in names], x_axis)


ACTIVITY_CHARTS = {
    "Day by hour": heat_map,
    "Daily cycle": daily_cycle,
    "From sunrise": sunrise_cycle,
    "Season": season,
    "Sites": sites,
}


def _bars(
    activity: Activity,
    tally: Tally,
    title: str,
    caption: str,
    key: str,
    cells: Sequence[tuple[object, str]],
    x_axis: Callable[["Axes"], None],
) -> Chart:
    """`cells` gives each bar's value in the CSV's `key` column, and its name for people."""
    recorded = np.flatnonzero(tally.hours > 0)
    top = 1.08 * max(np.nanmax(tally.rate), 1)

    def draw(axes: "Axes", ink: Ink) -> None:
        if len(recorded) < len(cells):
            drawing.hatch_background(axes, ink)
            backdrop = np.full(len(recorded), top)
            drawing.columns(axes, recorded, 1, backdrop, color=ink.paper, linewidth=0.3, zorder=-1)
        gap = 0.1 if len(cells) < 100 else 0
        heights = tally.rate[recorded]
        thin = tally.thin[recorded]
        left, width = recorded + gap, 1 - 2 * gap
        drawing.columns(axes, left[~thin], width, heights[~thin], color=ink.first, linewidth=0)
        if thin.any():
            hollow: dict[str, Any] = {
                "facecolor": ink.paper,
                "edgecolor": ink.first,
                "linestyle": "--",
            }
            drawing.columns(axes, left[thin], width, heights[thin], label=THIN, **hollow)
        most = tally.hours.max()
        below = -EFFORT_DEPTH * top * tally.hours[recorded] / most
        axes.axhspan(-EFFORT_DEPTH * top * 1.1, 0, color=ink.paper, zorder=-1)
        effort: dict[str, Any] = {"color": ink.muted, "alpha": 0.45, "linewidth": 0}
        label = f"Audio recorded, up to {duration(most)}"
        drawing.columns(axes, left, width, below, label=label, **effort)
        axes.axhline(0, color=ink.muted, linewidth=0.6)
        if len(zeros := recorded[heights == 0] + 0.5):
            [marks] = axes.plot(zeros, 0 * zeros, "o", label="Recorded, none detected")
            marks.set(markersize=4, color=ink.first, clip_on=False)
        axes.set(xlim=(0, len(cells)), ylim=(0, top), ylabel=RATE)
        axes.set_yticks([tick for tick in axes.get_yticks() if tick <= top])
        axes.set_ylim(-EFFORT_DEPTH * top * 1.1, top)
        axes.grid(axis="y")
        x_axis(axes)
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        return ((value, *_counts(tally, cell)) for cell, (value, _) in enumerate(cells))

    def spot_at(x: float, _: float) -> Spot:
        cell = int(np.clip(x, 0, len(cells) - 1))
        return Spot(cell, cell + 1, 0, top, *_contents(activity, tally, cell, cells[cell][1]))

    name = title.lower().replace(" ", "-")
    return Chart(name, title, caption, draw, (key, *COUNTS), rows, spot_at)


def _checked(activity: Activity, tally: Tally, advice: str) -> Tally:
    if not tally.hours.any():
        raise NothingToShow(advice if len(activity.clip_ids) else NO_CLIPS)
    return tally


def _counts(tally: Tally, cell: int) -> tuple[float, int | None, float, float | None]:
    hours = float(tally.hours.flat[cell])
    detections = int(tally.detections.flat[cell]) if hours else None
    length = round(float(tally.detected_hours.flat[cell]), 6) if hours else None
    return round(hours, 5), detections, round(float(tally.rate.flat[cell]), 3), length


def _contents(
    activity: Activity, tally: Tally, cell: int, name: str
) -> tuple[str, str, Callable[[], np.ndarray] | None]:
    hours, detections, rate, _ = _counts(tally, cell)
    if detections is None:
        return name, "not recorded", None
    detail = f"{rate:.1f} per hour ({counted(detections, 'clip')} in {duration(hours)} recorded)"
    return name, detail, partial(activity.clips_in, tally, cell)


def _left_out(activity: Activity, tally: Tally, reason: str) -> str:
    seconds = activity.seconds[tally.cell < 0].sum(dtype=float)
    remark = f" Left out: {duration(seconds / HOUR)} with {reason}." if seconds else ""
    return UNIT + remark + incomplete(activity.unscored) + activity.remark


def _breaks(days: np.ndarray) -> str:
    gaps = [
        f"{as_date(days[cut] - BREAK_DAYS + 1)} to {as_date(days[cut + 1] - 1)}"
        for cut in np.flatnonzero(np.diff(days) > 1).tolist()
    ]
    listed = "; ".join(gaps) if len(gaps) <= 3 else f"{len(gaps)} gaps of over a month"
    return f" A dotted line stands for time without recordings: {listed}." if gaps else ""


def _clock_hour(hour: int) -> str:
    return f"{hour:02}:00 to {hour + 1:02}:00"


def _draw_sun(axes: "Axes", hours: np.ndarray, name: str, colour: str) -> None:
    """A step for each day, broken where the time wraps past midnight."""
    from matplotlib.patheffects import withStroke

    if np.isnan(hours).all():
        return
    x, y = (np.arange(2 * len(hours)) + 1) // 2, hours.repeat(2)
    first = np.isnan(y).argmin()
    tag = axes.annotate(name, (x[first], y[first]), (8, 0), textcoords="offset points", va="center")
    tag.set(color=colour, size=8, bbox={"boxstyle": "round", "color": NIGHT})
    wraps = np.flatnonzero(np.abs(np.diff(y)) > 12) + 1
    [line] = axes.plot(np.insert(x, wraps, x[wraps]), np.insert(y, wraps, np.nan), color=colour)
    line.set_path_effects([withStroke(linewidth=3, foreground=NIGHT)])
