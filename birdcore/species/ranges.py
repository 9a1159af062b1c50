"""Which birds are expected at a place and time of year."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from birdcore.species.model import SpeciesModel
from birdcore.species.store import all_installed

CUT_OFF = 0.03  # BirdNET's makers'
ANY_WEEK = -1

Place = tuple[float, float, int]  # latitude, longitude and week


def weeks_of(local: np.ndarray) -> np.ndarray:
    """1 to 48, four to a month, from seconds since 1970; `ANY_WEEK` where the time is unknown."""
    days = np.nan_to_num(local // 86_400).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    quarter = np.minimum((days - months).astype(int) // 7, 3)
    return np.where(np.isnan(local), ANY_WEEK, months.astype(int) % 12 * 4 + quarter + 1)


class Ranges:
    """A range model's answers, worked out once for each place. Any thread may ask."""

    def __init__(self, model: SpeciesModel) -> None:
        self._model = model
        self._columns: dict[str, int] = {}
        self._expected: dict[Place, np.ndarray] = {}
        self._exists = True

    def expected(self, places: list[Place], birds: Iterable[str]) -> np.ndarray:
        """By place and bird: 1 if it is expected, 0 if not, and -1 if nothing knows."""
        if (new := list(set(places) - self._expected.keys())) and self._exists:
            self._work_out(new)
        columns = np.array([self._columns.get(bird, -1) for bird in birds], int)
        if not (places and self._exists):
            return np.full((len(places), len(columns)), -1, np.int8)
        known = np.array([self._expected[place][columns] for place in places], np.int8)
        return np.where(columns < 0, np.int8(-1), known)

    def exist(self) -> bool:
        self.expected([(0.0, 0.0, ANY_WEEK)], [])
        return self._exists

    def _work_out(self, places: list[Place]) -> None:
        # A custom classifier has no range model of its own.
        for model in chain([self._model], all_installed()):
            if found := model.range_scores(np.array(places)):
                birds, scores = found
                self._columns = {bird: column for column, bird in enumerate(birds)}
                self._expected.update(zip(places, scores >= CUT_OFF, strict=True))
                return
        self._exists = False
