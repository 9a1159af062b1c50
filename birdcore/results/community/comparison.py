"""Two periods, or two groups of sites, compared on the hours and weeks that both recorded.

Each matched hour of a matched week weighs the same on both sides: the lesser of their efforts.
The interval is a jackknife over sites, or over days where there are too few.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.results.activity.sun import HOUR
from birdcore.results.community.sightings import Community, Species, distinct
from birdcore.results.empty import NothingToShow
from birdcore.results.interval import Interval
from birdcore.wording import counted, duration

LEAST_SITES = 4  # on each side, for sites to be the units
LEAST_UNITS = 4  # with a detection, for an interval
_WEEKS = 53
_PER_HOUR = HOUR / CLIP_SECONDS


class Change(NamedTuple):
    """Detections per recorded hour."""

    species: Species
    first: float
    second: float
    change: Interval | None  # the second less the first; None where too few units have it

    @property
    def is_clear(self) -> bool:
        return self.verdict in ("more", "fewer")

    @property
    def verdict(self) -> str:
        if self.change is None:
            return "too few to tell"
        return (
            "more"
            if self.change.low > 0
            else "fewer"
            if self.change.high < 0
            else "no clear change"
        )


@dataclass(frozen=True)
class Comparison:
    names: tuple[str, str]
    changes: list[Change]
    method: str


@dataclass(frozen=True)
class _Design:
    weights: list[np.ndarray]  # of a second in each clip, on each side; they add up to one
    unit_of: np.ndarray
    units: int
    method: str


def compare(
    community: Community, first: np.ndarray, second: np.ndarray, names: tuple[str, str]
) -> Comparison:
    """`first` and `second` mark each side's clips."""
    if (first & second).any():
        raise NothingToShow("The two sides overlap. Give them different dates, or different sites.")
    changes, methods = dict[int, Change](), {}
    for way in np.unique(community.search_of).tolist():
        searched = community.searches[way] & (community.day_of >= 0)
        if design := _matched(community, [first & searched, second & searched]):
            its = np.flatnonzero(community.search_of == way)
            found = _changes(community, design)
            changes |= {place: found[place] for place in its.tolist()}
            methods[len(its)] = design.method
    if not changes:
        raise NothingToShow(
            "The two sides have no analysed audio from the same hours of "
            "the day, so any difference "
            "could be one of effort. Choose other dates or sites."
        )
    listed = [one for _, one in sorted(changes.items()) if one.first or one.second]
    return Comparison(names, listed, methods[max(methods)])


def _matched(community: Community, sides: list[np.ndarray]) -> _Design | None:
    if not all(side.any() for side in sides):
        return None
    sites = [set(np.flatnonzero(np.bincount(community.site_of[side])).tolist()) for side in sides]
    same_sites, days = bool(sites[0] & sites[1]), community.days.astype("datetime64[D]")
    years = days.astype("datetime64[Y]")
    week_of_year = (days - years).astype(int) // 7
    dated_week = distinct(years.astype(int) * _WEEKS + week_of_year)[1]
    place = community.site_of * same_sites * 24 + community.hour_of
    for weeks, what in (
        (dated_week * (not same_sites) + week_of_year * same_sites, "hour of the day and week"),
        (week_of_year, "hour of the day and week of the year"),
        (0 * week_of_year, "hour of the day"),
    ):
        stratum = np.maximum(place * (weeks.max() + 1) + weeks[community.day_of], 0)
        seconds = [np.bincount(stratum, community.seconds * side) for side in sides]
        shared = np.minimum(*seconds)
        # Adjoining periods meet within one week, which is no match of their seasons.
        if shared.sum() > 0.25 * min(map(np.sum, seconds)) or (shared.any() and not weeks.any()):
            matched = f"{'site, ' * same_sites}{what}"
            break
    else:
        return None
    weights = [
        (shared / shared.sum() / np.maximum(its, 1e-9))[stratum] * side
        for its, side in zip(seconds, sides, strict=True)
    ]
    by_site = min(_units_in(community.site_of, one) for one in weights) >= LEAST_SITES
    unit_of = np.maximum(community.site_of if by_site else community.day_of, 0)
    counts = [counted(_units_in(unit_of, one), "site" if by_site else "day") for one in weights]
    used = [duration(its[shared > 0].sum() / HOUR) for its in seconds]
    method = (
        f"Matched on {matched}, which leaves {used[0]} and {used[1]} of audio. "
        + "They share too few weeks, so the season may explain a change. " * ("week" not in what)
        + f"The 95% intervals take {counts[0]} and {counts[1]} as their units"
        + ("." if by_site else ", so they are about these sites alone.")
    )
    return _Design(weights, unit_of, int(unit_of.max()) + 1, method)


def _units_in(unit_of: np.ndarray, weights: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(unit_of[weights > 0])))


def _changes(community: Community, design: _Design) -> list[Change]:
    from scipy.special import stdtrit

    (rows, species), shape = community.detected, (len(community.species), design.units)
    rates, shifts, counts, heard = [], [], [], np.zeros(shape, bool)
    for weights in design.weights:
        effort = np.bincount(design.unit_of, weights * community.seconds, design.units)
        found = np.bincount(
            species * design.units + design.unit_of[rows],
            weights[rows] * community.detected_seconds * _PER_HOUR,
            shape[0] * shape[1],
        ).reshape(shape)
        rates.append(rate := found.sum(axis=1))
        # How far the rate moves when each unit is left out.
        shifts.append((found - rate[:, None] * effort) / np.maximum(1 - effort, 1e-9))
        counts.append(1 / (effort @ effort))  # the number of equal units that they are worth
        heard |= found > 0
    error = np.sqrt(((shifts[1] - shifts[0]) ** 2).sum(axis=1))
    reach = error * stdtrit(max(min(counts) - 1, 1), 0.975)
    known = (heard.sum(axis=1) >= LEAST_UNITS) & (min(counts) > 1.5)
    columns = (one.tolist() for one in (*rates, reach, known))
    return [
        Change(one, a, b, Interval(b - a, b - a - wide, b - a + wide) if is_known else None)
        for one, a, b, wide, is_known in zip(community.species, *columns, strict=True)
    ]
