"""Which species were heard where, and the best clips on which to confirm each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.sites import Site
from birdcore.project.zones import DAY
from birdcore.results.community.sightings import Source, distinct
from birdcore.review.ranking import order_by, rank_within
from birdcore.species.names import Sound
from birdcore.workflows.species.evidence import Evidence, keys_of

CLIPS_ASKED = 3


@dataclass(frozen=True)
class SpeciesAtSite:
    site: Site
    sound: Sound
    detections: int  # clips labelled present, and unlabelled ones that reach the threshold
    confirmed: int  # clips that a person judged to hold it
    best_probability: float  # among the clips where nobody has ruled it out; NaN if none is scored
    expected: bool | None  # in some week in which it was heard; None if nothing knows
    imported: int  # of the detections, those that are another program's
    days: tuple[int, ...]  # since 1970, on which it was detected
    threshold: float
    validated: bool  # a sample has given the threshold's precision

    @property
    def usual(self) -> bool:
        """Whether it belongs in a default list."""
        return self.confirmed > 0 or (self.sound.is_bird and self.expected is not False)


class Question(NamedTuple):
    """Is this species at this site? The clips are the best of different recordings."""

    site: Site
    sound: Sound
    clip_ids: np.ndarray


class SpeciesList:
    """The evidence, by site and species."""

    def __init__(self, index: ClipIndex) -> None:
        self.evidence = evidence = Evidence(index)
        self._sites = {site.id: site for site in index.project.sites.located()}
        self._pairs, self._pair_of = distinct(
            index.site_id[evidence.rows].astype(np.int64) * len(evidence.thresholds)
            + evidence.sound_ids
        )
        self._pairs = keys_of(*np.divmod(self._pairs, len(evidence.thresholds)))

    @cached_property
    def table(self) -> list[SpeciesAtSite]:
        """By site, and then the most detected first."""
        evidence, size = self.evidence, len(self._pairs)
        detected, imported = evidence.detected, evidence.source == Source.IMPORTED
        counts = (
            np.bincount(self._pair_of[one], minlength=size)
            for one in (detected, evidence.confirmed, detected & imported)
        )
        best, expected = np.full(size, np.nan, np.float32), np.full(size, -1, np.int8)
        np.fmax.at(best, self._pair_of, evidence.probability)
        allowed = evidence.index.expected.of(evidence.rows, evidence.sound_ids)
        np.maximum.at(expected, self._pair_of, allowed)
        validated = {name for name, one in evidence.checks.items() if one.precision}
        columns = (one.tolist() for one in (self._pairs, *counts, best, expected))
        found = [
            SpeciesAtSite(
                self._sites[pair >> 16],
                sound := evidence.sounds[pair & 0xFFFF],
                detections,
                confirmed,
                score,
                None if allowed < 0 else bool(allowed),
                others,
                days,
                float(evidence.thresholds[pair & 0xFFFF]),
                sound.name in validated,
            )
            for pair, detections, confirmed, others, score, allowed, days in zip(
                *columns, self._days(), strict=True
            )
        ]
        return sorted(
            found, key=lambda one: (one.site.name.casefold(), -one.detections, one.sound.name)
        )

    def questions(self, wanted: list[SpeciesAtSite]) -> list[Question]:
        """For those that nobody has confirmed: site by site, the surest first."""
        evidence, index = self.evidence, self.evidence.index
        asked = np.flatnonzero(~evidence.confirmed & ~index.missing[evidence.rows])
        asked = asked[order_by(evidence.probability[asked], descending=True)]
        places = self._pair_of[asked] << 32 | index.recording_id[evidence.rows[asked]]
        asked = asked[np.sort(np.unique(places, return_index=True)[1])]
        asked = asked[rank_within(self._pair_of[asked]) < CLIPS_ASKED]
        clips: dict[tuple[int, str], list[int]] = {}
        for pair, row in zip(
            self._pairs[self._pair_of[asked]].tolist(), evidence.rows[asked].tolist(), strict=True
        ):
            key = pair >> 16, evidence.sounds[pair & 0xFFFF].name
            clips.setdefault(key, []).append(int(index.clip_id[row]))
        open_ones = [
            one for one in wanted if not one.confirmed and (one.site.id, one.sound.name) in clips
        ]
        open_ones.sort(
            key=lambda one: (one.site.name.casefold(), -np.nan_to_num(one.best_probability))
        )
        return [
            Question(one.site, one.sound, np.array(clips[one.site.id, one.sound.name]))
            for one in open_ones
        ]

    def _days(self) -> list[tuple[int, ...]]:
        """Those on which each pair was detected."""
        local = self.evidence.index.local[self.evidence.rows]
        timed = np.flatnonzero(self.evidence.detected & ~np.isnan(local))
        days, day_of = distinct(np.floor(local[timed] / DAY).astype(np.int64))
        cells = distinct(self._pair_of[timed] * len(days) + day_of)[0]
        pairs, places = np.divmod(cells, max(len(days), 1))
        edges, listed = pairs.searchsorted(np.arange(len(self._pairs) + 1)), days[places].tolist()
        return [tuple(listed[start:stop]) for start, stop in pairwise(edges.tolist())]


def species_list(index: ClipIndex, *, everything: bool = False) -> list[SpeciesAtSite]:
    """The birds that are expected or confirmed at each site; with `everything`, all sounds."""
    return [one for one in SpeciesList(index).table if everything or one.usual]
