"""The labels that a model may be trained on."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.card import clip_key
from birdcore.errors import BirdcoreError
from birdcore.project.annotations.boxes import Box
from birdcore.project.clip_table import ClipTable
from birdcore.project.label import Label
from birdcore.project.targets import BIRD
from birdcore.training.splits import Placed

FEWEST_PER_CLASS = 3
_MOST_RULED_OUT = 600  # of the clips that count against every species, for any one of them


class TooFewLabels(BirdcoreError):
    """Its message says what to label."""


@dataclass(frozen=True)
class TrainingLabels:
    clip_ids: np.ndarray  # ascending
    keys: np.ndarray  # as a model's card names them
    judged: np.ndarray  # by a person, so that it can test a model
    placed: Placed

    def only(self, clip_ids: np.ndarray) -> "TrainingLabels":
        rows = self.clip_ids.searchsorted(clip_ids)
        placed = Placed(*(column[rows] for column in self.placed))
        return TrainingLabels(self.clip_ids[rows], self.keys[rows], self.judged[rows], placed)

    def seen_by(self, trained_on: frozenset[str]) -> np.ndarray:
        return np.array([key in trained_on for key in self.keys.tolist()], bool)

    @property
    def description(self) -> str:
        present = self.placed.present
        return (
            f"{len(present):,} labelled clips ({present.sum():,} with the target) from "
            f"{len(set(self.placed.fingerprint)):,} recordings"
        )


class Teaching:
    """What people have said in a project, for any number of its targets."""

    def __init__(self, clips: ClipTable) -> None:
        self._clips, self._project = clips, clips.project
        self._fingerprints = dict(clips.project.recordings.fingerprints_by_id())

    def labels(self, target: str, most_of_a_kind: int | None = None) -> TrainingLabels:
        """Nothing unsure, and nothing kept for validation. A named box is a yes for its clip."""
        clips, found = self._clips, self._project.targets.get(target)
        clip_ids, codes, accepted = self._project.labels.current(target)
        boxed = np.setdiff1d(self._boxed.get(found.name, clip_ids), clip_ids)
        ruled_out = self._ruled_out if found.is_bird else np.zeros(0, int)
        own = ~(accepted & np.isin(clip_ids, ruled_out))
        others = ruled_out[~np.isin(ruled_out, np.r_[clip_ids[own], boxed])]
        implied = len(boxed) + len(others := spread(others, _MOST_RULED_OUT))
        clip_ids, order = np.unique(np.r_[clip_ids[own], boxed, others], return_index=True)
        codes = np.r_[codes[own], np.arange(implied) < len(boxed)][order]
        judged = np.r_[~accepted[own], np.ones(implied, bool)][order]
        usable = (codes != Label.UNSURE) & clips.contains(clip_ids)
        usable &= ~np.isin(clip_ids, self._project.samples.clip_ids(target))
        if found.is_bird:  # the sample for `bird` is every species' too
            usable &= ~np.isin(clip_ids, self._project.samples.clip_ids(BIRD))
        kinds = (clip_ids[usable & (codes == kind)] for kind in (Label.ABSENT, Label.PRESENT))
        kept = np.isin(clip_ids, np.concatenate([spread(one, most_of_a_kind) for one in kinds]))
        rows = clips.rows(clip_ids[kept])
        names = [self._fingerprints[one] for one in clips.recording_id[rows].tolist()]
        keys = np.array(list(map(clip_key, names, clips.start[rows].tolist())), str)
        position = clips.start[rows] // (CLIP_SECONDS * clips.rate[rows])
        placed = Placed(np.array(names, str), position, codes[kept] == Label.PRESENT)
        return TrainingLabels(clip_ids[kept], keys, judged[kept], placed)

    @cached_property
    def boxes(self) -> dict[str, list[Box]]:
        """By the target that their tag names, other than `bird`."""
        named, find = defaultdict(list), cache(self._project.targets.find)
        for box in self._project.boxes.all():
            if box.tag and (target := find(box.tag)) and target.name != BIRD:
                named[target.name].append(box)
        return named

    @cached_property
    def _ruled_out(self) -> np.ndarray:
        return self._project.labels.no_other_birds()

    @cached_property
    def _boxed(self) -> dict[str, np.ndarray]:
        return self._project.boxed_clips()


def spread(values: np.ndarray, most: int | None) -> np.ndarray:
    """At most so many of these whole numbers, in order: an arbitrary but repeatable choice."""
    if most is None or len(values) <= most:
        return values
    luck = values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return values[np.sort(np.argpartition(luck, most)[:most])]


def shortfall(present: np.ndarray, target: str) -> str | None:
    counts = {Label.PRESENT: int(present.sum()), Label.ABSENT: int((~present).sum())}
    needs = [
        f'{FEWEST_PER_CLASS - count} more labelled "{label.title(target)}"'
        for label, count in counts.items()
        if count < FEWEST_PER_CLASS
    ]
    if not needs:
        return None
    return (
        f"Training needs at least {FEWEST_PER_CLASS} clips of each kind: {' and '.join(needs)}. "
        "Unsure clips and those in the validation sample do not count."
    )
