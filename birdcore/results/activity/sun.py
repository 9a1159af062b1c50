"""Sunrise and sunset. Days count from 1970-01-01 and times are seconds since then, in UTC."""

from datetime import date, timedelta
from functools import lru_cache
from math import nan

import numpy as np
from astral import Observer, SunDirection
from astral.sun import SUN_APPARENT_RADIUS, time_of_transit

from birdcore.project.zones import DAY

HOUR = 3_600
HOURS_BEFORE_SUNRISE = 6  # earlier than this, a clip belongs to the sunrise before


def as_date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(days=int(day))


def solar_day(utc: np.ndarray, longitude: float) -> np.ndarray:
    """The day by the sun's own clock, which ignores zones and the date line."""
    return ((utc + longitude / 360 * DAY) // DAY).astype(np.int64)


def sunrises(days: np.ndarray, latitude: float, longitude: float) -> np.ndarray:
    """Sunrise on each solar day; NaN in polar day and polar night."""
    return np.array([_crossing(d, latitude, longitude, SunDirection.RISING) for d in days.tolist()])


def sunsets(days: np.ndarray, latitude: float, longitude: float) -> np.ndarray:
    return np.array(
        [_crossing(d, latitude, longitude, SunDirection.SETTING) for d in days.tolist()]
    )


def hours_since_sunrise(utc: np.ndarray, latitude: float, longitude: float) -> np.ndarray:
    """From -6 up to 18; NaN where the sun did not rise."""
    days, which = np.unique(
        solar_day(utc + HOURS_BEFORE_SUNRISE * HOUR, longitude), return_inverse=True
    )
    hours = (utc - sunrises(days, latitude, longitude)[which]) / HOUR
    early = hours < -HOURS_BEFORE_SUNRISE
    hours[early] = (utc[early] - sunrises(days - 1, latitude, longitude)[which[early]]) / HOUR
    # Successive sunrises are minutes more or less than a day apart.
    return hours.clip(-HOURS_BEFORE_SUNRISE, 24 - HOURS_BEFORE_SUNRISE - 1e-6)


@lru_cache(maxsize=100_000)
def _crossing(day: int, latitude: float, longitude: float, direction: SunDirection) -> float:
    def transit(on: int) -> float:
        zenith = 90 + SUN_APPARENT_RADIUS
        return time_of_transit(
            Observer(latitude, longitude), as_date(on), zenith, direction
        ).timestamp()

    noon = (day + 0.5 - longitude / 360) * DAY
    try:
        moment = transit(day)
        if direction is SunDirection.SETTING or moment < noon + DAY / 4:
            return moment
        # Where the sun rises before midnight UTC, astral answers for the next solar day.
        earlier = transit(day - 1)
    except ValueError:  # the sun stays on one side of the horizon
        return nan
    return earlier if earlier > noon - 3 * DAY / 4 else moment - DAY
