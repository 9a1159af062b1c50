"""Every detection of every species, with the effort that went into looking for each."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.project.sites import Site
from birdcore.project.zones import DAY
from birdcore.results.activity.sun import HOUR

_LARGEST_TABLE = 20_000_000


class Source(IntEnum):
    """Who says that a species is in a clip. The last two confirm it."""

    MODEL = 0
    IMPORTED = 1
    ACCEPTED = 2
    PERSON = 3
    RECORDING = 4  # a person, about a whole recording; its first clip stands for it


class Mark(IntEnum):
    NO_EFFORT = 0
    NOT_DETECTED = 1
    UNCHECKED = 2
    CONFIRMED = 3

    @property
    def word(self) -> str:
        return ("no effort", "not detected", "detected but unchecked", "confirmed")[self]

    @property
    def sign(self) -> str:
        return "–○?✓"[self]


class Species(NamedTuple):
    name: str
    title: str
    is_bird: bool
    threshold: float
    validated: bool
    sensitive: bool

    @property
    def marked_title(self) -> str:
        return self.title + " †" * (not self.validated)


DAGGER = "† Not validated: how many of its unchecked detections are right is not known."


class Entries(NamedTuple):
    """Clips, by row, each with a species, by its place in the list."""

    rows: np.ndarray
    species: np.ndarray


@dataclass(frozen=True)
class Counts:
    """Each array is by species, and then by cell."""

    detections: np.ndarray
    confirmed: np.ndarray
    unsure: np.ndarray
    rejected: np.ndarray
    hours: np.ndarray  # that were searched for it
    detected_hours: np.ndarray  # of those

    @cached_property
    def rate(self) -> np.ndarray:
        """Detections of 10 s per hour searched; NaN where there was no search."""
        return self.detected_hours * HOUR / CLIP_SECONDS / np.where(self.hours, self.hours, np.nan)

    @cached_property
    def marks(self) -> np.ndarray:
        tests = [self.confirmed, self.detections + self.unsure, self.hours + self.rejected]
        return np.select([one > 0 for one in tests], [3, 2, 1], 0)


@dataclass(frozen=True)
class Community:
    species: list[Species]
    sites: list[Site]
    clip_ids: np.ndarray
    site_of: np.ndarray  # a place in `sites`; -1 for a clip that is left out
    local: np.ndarray
    seconds: np.ndarray
    # The clips that were searched, in one of a few ways; and the way of each species.
    searches: list[np.ndarray]
    search_of: np.ndarray
    detected: Entries
    source: np.ndarray
    probability: np.ndarray
    unsure: Entries
    rejected: Entries
    remark: str = ""  # for the end of every caption

    def count(self, cell: np.ndarray, shape: tuple[int, ...]) -> Counts:
        """`cell` gives each clip's flat index into the shape, or -1."""
        size, full = int(np.prod(shape)), (len(self.species), *shape)

        def total(entries: Entries, weights: np.ndarray | None = None) -> np.ndarray:
            cells = cell[entries.rows]
            flat = np.where(cells < 0, 0, entries.species * size + cells + 1)
            return np.bincount(flat, weights, np.prod(full) + 1)[1:].reshape(full)

        hours = [np.bincount(cell + 1, self.seconds * one, size + 1)[1:] for one in self.searches]
        confirmed = Entries(*(column[self.source >= Source.PERSON] for column in self.detected))
        return Counts(
            total(self.detected),
            total(confirmed),
            total(self.unsure),
            total(self.rejected),
            np.array(hours)[self.search_of].reshape(full) / HOUR,
            total(self.detected, self.detected_seconds) / HOUR,
        )

    @cached_property
    def detected_seconds(self) -> np.ndarray:
        """Of each detection. One that a person came upon outside any search gives no rate."""
        rows, species = self.detected
        searched = np.array(self.searches)[self.search_of[species], rows]
        return self.seconds[rows] * (searched & (self.source != Source.RECORDING))

    @cached_property
    def by_site(self) -> Counts:
        return self.count(self.site_of, (len(self.sites),))

    @cached_property
    def days(self) -> np.ndarray:
        """Those on which anything was recorded, counted from 1970."""
        return self._calendar[0]

    @cached_property
    def by_day(self) -> Counts:
        return self.count(self.day_of, (len(self.days),))

    @property
    def day_of(self) -> np.ndarray:
        """Each clip's place in `days`, or -1."""
        return self._calendar[1]

    def by_site_and_day(self) -> Counts:
        cell = np.where(self.day_of < 0, -1, self.site_of * len(self.days) + self.day_of)
        return self.count(cell, (len(self.sites), len(self.days)))

    @cached_property
    def hour_of(self) -> np.ndarray:
        hours = np.floor(np.where(self.day_of < 0, 0, self.local) / HOUR).astype(np.int64)
        return np.where(self.day_of < 0, -1, hours % 24)

    def clips_of(self, species: int, among: np.ndarray) -> np.ndarray:
        """Its detections among some clips, the surest first."""
        rows = self.detected.rows
        its = np.flatnonzero((self.detected.species == species) & among[rows])
        doubted = self.unsure.rows[(self.unsure.species == species) & among[self.unsure.rows]]
        order = np.lexsort(
            (-np.nan_to_num(self.probability[its]), self.source[its] < Source.PERSON)
        )
        return self.clip_ids[np.r_[rows[its[order]], doubted]]

    def only(self, kept: list[bool]) -> "Community":
        """Some of its species."""
        wanted = np.array(kept, bool)
        places = wanted.cumsum() - 1

        def chosen(entries: Entries) -> Entries:
            its = wanted[entries.species]
            return Entries(entries.rows[its], places[entries.species[its]])

        return replace(
            self,
            species=[one for one, keep in zip(self.species, kept, strict=True) if keep],
            search_of=self.search_of[wanted],
            detected=chosen(self.detected),
            source=self.source[wanted[self.detected.species]],
            probability=self.probability[wanted[self.detected.species]],
            unsure=chosen(self.unsure),
            rejected=chosen(self.rejected),
        )

    @cached_property
    def _calendar(self) -> tuple[np.ndarray, np.ndarray]:
        timed = ~np.isnan(self.local) & (self.site_of >= 0) & (self.seconds > 0)
        days, places = distinct(np.floor(self.local[timed] / DAY).astype(np.int64))
        day_of = np.full(len(timed), -1)
        day_of[timed] = places
        return days, day_of


def distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, without sorting where the numbers lie close together."""
    if not len(numbers) or np.ptp(numbers) > _LARGEST_TABLE:
        return np.unique(numbers, return_inverse=True)
    offsets = numbers - (least := numbers.min())
    seen = np.zeros(offsets.max() + 1, bool)
    seen[offsets] = True
    return np.flatnonzero(seen) + least, (seen.cumsum() - 1)[offsets]
