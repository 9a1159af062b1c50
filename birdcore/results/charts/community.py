"""The charts of all species. Each raises `NothingToShow`, with what to do, if it has no data."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from birdcore.results.activity.sun import as_date
from birdcore.results.activity.tallies import thin_cells
from birdcore.results.charts import drawing
from birdcore.results.charts.activity import RATE
from birdcore.results.charts.canvas import PAPER_INCHES, Chart, Ink, Spot
from birdcore.results.community.sightings import DAGGER, Community, Mark, Source
from birdcore.results.empty import NO_TIMES, NothingToShow
from birdcore.wording import counted, duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_SPECIES = "No species has been detected or confirmed here. Name the species, or import labels."
MOST_PANELS, PANEL_COLUMNS = 20, 4
LEAST_DAYS = 5  # to say whether a survey was long enough
_ROW_INCHES = 0.17


def species_by_site(community: Community) -> Chart:
    counts, species, sites = _checked(community).by_site, community.species, community.sites

    def draw(axes: "Axes", ink: Ink) -> None:
        from matplotlib.colors import LinearSegmentedColormap, PowerNorm

        drawing.hatch_background(axes, ink).set_label("No effort")
        shades = LinearSegmentedColormap.from_list("", [ink.paper, "#6cc5bd"])
        rate = np.where(counts.marks == Mark.NO_EFFORT, np.nan, np.nan_to_num(counts.rate))
        scale = PowerNorm(0.5, 0, max(np.nanmax(rate), 1))
        image = axes.pcolormesh(rate, cmap=shades, norm=scale, edgecolors=ink.rule, linewidth=0.3)
        size = min(1, 2.5 / (_ROW_INCHES * len(species)))
        axes.figure.colorbar(image, label=RATE, shrink=size, anchor=(0, 1)).outline.set_visible(
            False
        )
        for mark in (Mark.CONFIRMED, Mark.UNCHECKED, Mark.NOT_DETECTED):
            y, x = np.nonzero(counts.marks == mark)
            sign = {Mark.CONFIRMED: "o", Mark.UNCHECKED: "o", Mark.NOT_DETECTED: "_"}[mark]
            [marks] = axes.plot(x + 0.5, y + 0.5, sign, label=mark.word.capitalize(), markersize=5)
            marks.set(color=ink.text, fillstyle="full" if mark == Mark.CONFIRMED else "none")
        axes.set_yticks(np.arange(len(species)) + 0.5, [one.marked_title for one in species])
        drawing.name_axis(axes, [site.name for site in sites])
        axes.set_ylim(len(species), 0)
        axes.tick_params(length=0, labelsize=8)
        axes.figure.legend(loc="outside upper center", ncols=4)

    def rows() -> Iterator[Sequence[object]]:
        sources = np.zeros((len(species), len(sites), len(Source)), int)
        cells = community.detected.species, community.site_of[community.detected.rows]
        np.add.at(sources, (*cells, community.source), 1)
        for at in product(range(len(species)), range(len(sites))):
            one, its = species[at[0]], sources[at].tolist()
            yield (
                *(one.name, one.title, sites[at[1]].name, Mark(counts.marks[at]).word),
                *(counts.detections[at], counts.confirmed[at], *its[: Source.PERSON]),
                *(round(counts.hours[at], 5), round(counts.rate[at], 3)),
                "yes" if one.validated else "no",
            )

    header = (
        *("scientific_name", "common_name", "site", "status", "detections", "confirmed"),
        *("by_model", "imported", "accepted", "searched_hours", "detections_per_hour", "validated"),
    )
    caption = f"Confirmed means that a person heard it there.{_dagger(community)}{community.remark}"
    inches = PAPER_INCHES[0], max(2.6, 1.4 + _ROW_INCHES * len(species))
    return Chart("species-by-site", "Species by site", caption, draw, header, rows, None, inches)


def richness(community: Community) -> Chart:
    marks, sites = _checked(community).by_site.marks, community.sites
    confirmed, unchecked = ((marks == one).sum(axis=0) for one in (Mark.CONFIRMED, Mark.UNCHECKED))
    hours, top = community.by_site.hours.max(axis=0), 1.15 * max(confirmed + unchecked)

    def draw(axes: "Axes", ink: Ink) -> None:
        left = np.arange(len(sites)) + 0.15
        pale: dict[str, Any] = {"facecolor": ink.paper, "edgecolor": ink.first, "hatch": "..."}
        drawing.columns(
            axes, left, 0.7, confirmed + unchecked, label="Detected but unchecked", **pale
        )
        drawing.columns(axes, left, 0.7, confirmed, color=ink.first, label="Confirmed")
        for place, height in enumerate((confirmed + unchecked).tolist()):
            effort = duration(hours[place]) if hours[place] else "no effort" * (not height)
            turn = 90 * (len(sites) > 14)
            axes.text(
                place + 0.5,
                height + top / 80,
                effort,
                ha="center",
                va="bottom",
                size=7,
                rotation=turn,
            )
        axes.set(ylim=(0, top), ylabel="Species")
        axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        drawing.name_axis(axes, [site.name for site in sites])
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        for place, site in enumerate(sites):
            known = marks[:, place].any()
            found = (confirmed[place], unchecked[place]) if known else (None, None)
            yield site.name, *found, round(hours[place], 5)

    def spot_at(x: float, _: float) -> Spot:
        at = int(np.clip(x, 0, len(sites) - 1))
        detail = f"{confirmed[at]} confirmed and {unchecked[at]} unchecked in {duration(hours[at])}"
        return Spot(at, at + 1, 0, top, sites[at].name, detail, None)

    caption = (
        "Species at each site. Above each bar is the audio searched, as more audio "
        f"finds more.{community.remark}"
    )
    header = ("site", "confirmed", "unchecked", "searched_hours")
    return Chart("richness", "Richness", caption, draw, header, rows, spot_at)


def accumulation(community: Community) -> Chart:
    counts = _timed(community).by_day
    searched = counts.marks.any(axis=0)
    days, heard = community.days[searched], (counts.confirmed, counts.detections)
    confirmed, detected = (np.maximum.accumulate(one[:, searched] > 0, 1).sum(0) for one in heard)
    days_with = (counts.detections > 0).sum(axis=1)
    steps = np.arange(len(days))
    missed = np.cumprod(
        np.maximum(len(days) - days_with[:, None] - steps, 0) / (len(days) - steps), 1
    )
    shuffled = (1 - missed).sum(axis=0)

    def draw(axes: "Axes", ink: Ink) -> None:
        dots = "o" * (len(days) < 40)
        axes.plot(
            steps + 1, detected, f"{dots}-", color=ink.second, label="With unchecked ones", ms=3
        )
        axes.plot(steps + 1, shuffled, ":", color=ink.second, label="The same, days in any order")
        axes.plot(
            steps + 1, confirmed, f"{dots}-", color=ink.first, lw=2.2, label="Confirmed", ms=4
        )
        axes.set(xlabel=f"Days of recording, from {as_date(days[0])}", ylabel="Species so far")
        axes.set(xlim=(0.5, len(days) + 0.5), ylim=(0, 1.1 * max(detected[-1], 1)))
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_major_locator().set_params(integer=True, min_n_ticks=1)  # type: ignore[call-arg]
        axes.grid()
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        columns = (steps + 1, confirmed, detected, shuffled.round(2))
        return zip(map(as_date, days), *columns, strict=True)

    header = ("date", "days", "confirmed", "detected", "detected_in_any_order")
    caption = _long_enough(days_with, len(days)) + community.remark
    return Chart("accumulation", "Accumulation", caption, draw, header, rows)


def _long_enough(days_with: np.ndarray, days: int) -> str:
    """Chao's second estimator, in its bias-corrected form."""
    if days < LEAST_DAYS:
        return (
            f"With {counted(days, 'day')} of recording, it is too soon to say if the list is whole."
        )
    once, twice = (int((days_with == count).sum()) for count in (1, 2))
    unseen = round((days - 1) / days * once * (once - 1) / (2 * (twice + 1)))
    levelled = unseen <= 0.05 * np.count_nonzero(days_with)
    verdict = "The list has levelled off" if levelled else "The list is still growing"
    return (
        f"{verdict}: {once} species turned up on one day only, which suggests at least {unseen} "
        "more (Chao2). False alarms among the unchecked detections raise that figure."
    )


def daily_cycles(community: Community) -> Chart:
    """Small multiples, on one pair of axes: twenty would take a second to lay out."""
    counts, species = _timed(community).count(community.hour_of, (24,)), community.species
    shown = np.flatnonzero(counts.detected_hours.any(axis=1))[:MOST_PANELS].tolist()
    if not shown:
        raise NothingToShow("Rates need the species to have been named in recordings with times.")
    across, lines = min(PANEL_COLUMNS, len(shown)), -(-len(shown) // PANEL_COLUMNS)
    pitch, tall = 27, 0.7

    def draw(axes: "Axes", ink: Ink) -> None:
        for panel, place in enumerate(shown):
            left, floor = panel % across * pitch, lines - 1 - panel // across
            hours, rate = counts.hours[place], counts.rate[place]
            thin = thin_cells(hours)
            peak = np.nanmax(rate[~thin], initial=0) or np.nanmax(rate)
            rate = np.minimum(rate, peak)
            for chosen, heights, style in (
                (hours == 0, np.full(24, tall), {"facecolor": ink.rule, "alpha": 0.4}),
                ((hours > 0) & ~thin, tall * rate / peak, {"facecolor": ink.first}),
                (thin, tall * rate / peak, {"facecolor": ink.paper, "edgecolor": ink.first}),
            ):
                if chosen.any():
                    at = np.flatnonzero(chosen)
                    drawing.columns(axes, left + at, 1, heights[at], floor, linewidth=0.6, **style)
            axes.plot([left, left + 24], [floor, floor], color=ink.muted, linewidth=0.6)
            title = species[place].marked_title[-32:]
            axes.text(left, floor + tall + 0.03, f"{title} · {peak:.1f}", size=7.5, va="bottom")
        ticks = [(n * pitch + hour, str(hour)) for n in range(across) for hour in range(0, 25, 6)]
        axes.set_xticks(*zip(*ticks, strict=True))
        axes.set(
            xlim=(0, across * pitch - 3), ylim=(-0.04, lines), yticks=[], xlabel="Hour of the day"
        )
        axes.spines[["left", "bottom"]].set_visible(False)

    def rows() -> Iterator[Sequence[object]]:
        for at in product(range(len(species)), range(24)):
            one, hours = species[at[0]], round(counts.hours[at], 5)
            found = counts.detections[at] if hours else None, round(counts.rate[at], 3)
            yield one.name, one.title, at[1], hours, *found, "yes" if one.validated else "no"

    def spot_at(x: float, y: float) -> Spot:
        column, floor = int(np.clip(x // pitch, 0, across - 1)), int(np.clip(y, 0, lines - 1))
        panel = min((lines - 1 - floor) * across + column, len(shown) - 1)
        place, hour = shown[panel], int(np.clip(x - column * pitch, 0, 23))
        left, hours = panel % across * pitch + hour, counts.hours[place, hour]
        found = counts.detections[place, hour]
        detail = f"{counted(found, 'clip')} in {duration(hours)}" if hours else "not recorded"
        clips = partial(community.clips_of, place, community.hour_of == hour) if found else None
        name = f"{species[place].title}, {hour:02}:00"
        return Spot(left, left + 1, floor, floor + tall, name, detail, clips, species[place].name)

    caption = (
        f"{RATE} for the {len(shown)} most detected, each scaled to the peak beside its name. Grey "
        f"hours were not recorded, and hollow bars rest on little audio.{_dagger(community)}"
    )
    header = ("scientific_name", "common_name", "hour", "searched_hours", "detections")
    columns, inches = (*header, "detections_per_hour", "validated"), (PAPER_INCHES[0], 0.7 + lines)
    caption += community.remark
    return Chart("daily-cycles", "Daily cycles", caption, draw, columns, rows, spot_at, inches)


COMMUNITY_CHARTS = {
    "by-site": species_by_site,
    "richness": richness,
    "accumulation": accumulation,
    "daily-cycles": daily_cycles,
}


def _checked(community: Community) -> Community:
    if not community.species:
        raise NothingToShow(NO_SPECIES)
    return community


def _timed(community: Community) -> Community:
    if not _checked(community).by_day.marks.any():
        raise NothingToShow(NO_TIMES)
    return community


def _dagger(community: Community) -> str:
    return "" if all(one.validated for one in community.species) else f" {DAGGER}"
