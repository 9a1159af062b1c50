"""Which species were heard where, and the best clips on which to confirm each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.sites import Site
from birdcore.review.ranking import order_by, rank_within
from birdcore.species.names import Sound
from birdcore.workflows.species.naming import LEAST_LISTED

CLIPS_ASKED = 3


@dataclass(frozen=True)
class SpeciesAtSite:
    site: Site
    sound: Sound
    detections: int  # clips labelled present, and unlabelled ones that reach the threshold
    confirmed: int  # clips that a person judged to hold it
    best_probability: float  # among the clips where nobody has ruled it out; NaN if none is scored
    expected: bool | None  # in some week in which it was heard; None if nothing knows

    @property
    def usual(self) -> bool:
        """Whether it belongs in a default list."""
        return self.confirmed > 0 or (self.sound.is_bird and self.expected is not False)


class Question(NamedTuple):
    """Is this species at this site? The clips are the best of different recordings."""

    site: Site
    sound: Sound
    clip_ids: np.ndarray


class Evidence:
    """Each clip and species that a person or the model has put forward, and nobody has denied."""

    def __init__(self, index: ClipIndex) -> None:
        self._index, project, heard = index, index.project, index.heard
        with project.database.read():
            self._sounds = dict(project.sounds.known().by_id)
            self._sites = {site.id: site for site in project.sites.located()}
            ids_of_targets, thresholds = self._take_in_targets()
            target_ids, (clip_ids, labels, accepted) = project.labels.of_species()
            ruled_out = project.labels.no_other_birds()
        known = index.contains(clip_ids) & (ids_of_targets[target_ids] > 0)
        labelled = self._keys(index.rows(clip_ids[known]), ids_of_targets[target_ids[known]])
        labels, accepted = labels[known], accepted[known]

        entries = np.flatnonzero(heard.probability >= min(LEAST_LISTED, thresholds.min()))
        rows, sounds, scores = (
            heard.row[entries],
            heard.sound_id[entries],
            heard.probability[entries],
        )
        is_bird = np.zeros(len(thresholds), bool)
        is_bird[[one for one, sound in self._sounds.items() if sound.is_bird]] = True
        closed = np.zeros(len(index), bool)
        closed[index.rows(ruled_out[index.contains(ruled_out)])] = True
        unsettled = (scores >= np.minimum(thresholds[sounds], LEAST_LISTED)) & (
            heard.is_current() | heard.is_imported
        )[rows]
        unsettled &= ~(closed[rows] & is_bird[sounds]) & ~np.isin(sounds, self._removed)
        touched = np.zeros(len(index), bool)
        touched[labelled >> 16] = True
        near = np.flatnonzero(touched[rows])
        unsettled[near] &= ~np.isin(self._keys(rows[near], sounds[near]), labelled)
        denied = accepted & closed[labelled >> 16] & is_bird[labelled & 0xFFFF]
        present = (labels == Label.PRESENT) & ~denied
        yes = labelled[present]

        self.rows = np.r_[rows[unsettled], yes >> 16]
        self.sound_ids = np.r_[sounds[unsettled], yes & 0xFFFF]
        self.probability = np.r_[scores[unsettled], self._scores_of(yes, touched)]
        self.detected = np.r_[(scores >= thresholds[sounds])[unsettled], np.ones(len(yes), bool)]
        self.confirmed = np.r_[np.zeros(unsettled.sum(), bool), ~accepted[present]]
        pairs = index.site_id[self.rows].astype(np.int64) << 16 | self.sound_ids
        self._pairs, self._pair_of = np.unique(pairs, return_inverse=True)

    def table(self) -> list[SpeciesAtSite]:
        """By site, and then the most detected first."""
        counts = (
            np.bincount(self._pair_of, one, len(self._pairs))
            for one in (self.detected, self.confirmed)
        )
        best = np.full(len(self._pairs), np.nan, np.float32)
        np.fmax.at(best, self._pair_of, self.probability)
        columns = (self._pairs, *(one.astype(int) for one in counts), best, self._expected())
        found = [
            SpeciesAtSite(
                self._sites[pair >> 16],
                self._sounds[pair & 0xFFFF],
                detections,
                confirmed,
                score,
                None if expected < 0 else bool(expected),
            )
            for pair, detections, confirmed, score, expected in zip(
                *(one.tolist() for one in columns), strict=True
            )
        ]
        return sorted(
            found, key=lambda one: (one.site.name.casefold(), -one.detections, one.sound.name)
        )

    def questions(self, wanted: list[SpeciesAtSite]) -> list[Question]:
        """For those that nobody has confirmed: site by site, the surest first."""
        index = self._index
        asked = np.flatnonzero(~self.confirmed & ~index.missing[self.rows])
        asked = asked[order_by(self.probability[asked], descending=True)]
        places = self._pair_of[asked] << 32 | index.recording_id[self.rows[asked]]
        asked = asked[np.sort(np.unique(places, return_index=True)[1])]
        asked = asked[rank_within(self._pair_of[asked]) < CLIPS_ASKED]
        clips: dict[tuple[int, str], list[int]] = {}
        for pair, row in zip(
            self._pairs[self._pair_of[asked]].tolist(), self.rows[asked].tolist(), strict=True
        ):
            key = pair >> 16, self._sounds[pair & 0xFFFF].name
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

    def _take_in_targets(self) -> tuple[np.ndarray, np.ndarray]:
        """Each target's sound id, 0 if it is no species; and each sound's threshold."""
        targets, ids = self._index.project.targets.all(), self._index.project.sounds.known().ids
        removed = self._index.project.targets.removed()
        ids_of_targets = np.zeros(max(one.id for one in (*targets, *removed)) + 1, np.int64)
        self._removed = [ids.get(one.name.casefold(), 0) for one in removed]
        thresholds = np.full(max(self._sounds, default=0) + len(targets) + 1, 0.5, np.float32)
        for target in targets:
            sound_id = ids.get(target.name.casefold(), 0)
            if not sound_id and target.common:  # a species that the model does not know
                sound_id = max(self._sounds, default=0) + 1
                self._sounds[sound_id] = Sound(target.name, target.common, bool(target.is_bird))
            if sound_id:
                ids_of_targets[target.id], thresholds[sound_id] = sound_id, target.threshold
        return ids_of_targets, thresholds

    def _scores_of(self, keys: np.ndarray, touched: np.ndarray) -> np.ndarray:
        heard = self._index.heard
        entries = np.flatnonzero(touched[heard.row]) if len(keys) else np.zeros(0, int)
        stored = dict(
            zip(
                self._keys(heard.row[entries], heard.sound_id[entries]).tolist(),
                heard.probability[entries].tolist(),
                strict=True,
            )
        )
        return np.array([stored.get(key, np.nan) for key in keys.tolist()], np.float32)

    def _expected(self) -> np.ndarray:
        """For each pair: 1, 0, or -1 if nothing knows."""
        expected = np.full(len(self._pairs), -1, np.int8)
        np.maximum.at(expected, self._pair_of, self._index.expected.of(self.rows, self.sound_ids))
        return expected

    @staticmethod
    def _keys(rows: np.ndarray, sound_ids: np.ndarray) -> np.ndarray:
        return rows.astype(np.int64) << 16 | sound_ids


def species_list(index: ClipIndex, *, everything: bool = False) -> list[SpeciesAtSite]:
    """The birds that are expected or confirmed at each site; with `everything`, all sounds."""
    return [one for one in Evidence(index).table() if everything or one.usual]
