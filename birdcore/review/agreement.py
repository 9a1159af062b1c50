"""Second opinions: how far annotators agree, and where they do not."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.review.orders import Order

Opinions = dict[str, Label]  # by annotator


@dataclass(frozen=True)
class Agreement:
    first: str
    second: str
    table: np.ndarray  # clips by the first's `Label` code (rows) and the second's

    @property
    def clips(self) -> int:
        return int(self.table.sum())

    @property
    def agreed(self) -> int:
        return int(self.table.trace())

    @property
    def kappa(self) -> float | None:
        """Cohen's: (observed - chance) / (1 - chance). None if both only ever gave one label."""
        chance = self.table.sum(axis=0) @ self.table.sum(axis=1) / self.clips**2
        return None if chance == 1 else float((self.agreed / self.clips - chance) / (1 - chance))

    @property
    def strength(self) -> str:
        """Landis and Koch's word for the kappa."""
        if self.kappa is None or self.kappa < 0:
            return "undefined" if self.kappa is None else "poor"
        words = ("slight", "fair", "moderate", "substantial", "almost perfect")
        return words[bisect_left((0.2, 0.4, 0.6, 0.8), round(self.kappa, 2))]


def agreements(project: Project, target: str = BIRD) -> list[Agreement]:
    """For each two annotators with clips in common. Deciding a conflict does not change it."""
    tables: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros((3, 3), int))
    for opinions in _opinions(project, target)[0].values():
        for first, second in combinations(sorted(opinions), 2):
            tables[first, second][opinions[first], opinions[second]] += 1
    return [Agreement(*pair, tables[pair]) for pair in sorted(tables)]


def conflicts(
    project: Project, target: str = BIRD, *, among: Iterable[int] | None = None
) -> dict[int, Opinions]:
    """The clips on which annotators differ, until someone labels them in the conflicts queue."""
    opinions, undecided = _opinions(project, target, among)
    return {clip: opinions[clip] for clip in sorted(undecided)}


def own_labels(index: ClipIndex, annotator: str) -> np.ndarray:
    """Like `index.label`, from one person's latest verdicts alone, second opinions included."""
    clip_ids, codes = index.project.labels.latest_by(annotator, index.target)
    listed = index.contains(clip_ids)
    labels = np.full(len(index), Label.NONE, np.int8)
    labels[index.rows(clip_ids[listed])] = codes[listed]
    return labels


def awaiting_opinion(index: ClipIndex, annotator: str) -> list[int]:
    """The clips that only others have labelled, shuffled so that their order tells nothing."""
    waiting = (index.label != Label.NONE) & (own_labels(index, annotator) == Label.NONE)
    return np.random.default_rng().permutation(index.clip_id[waiting]).tolist()


def _opinions(
    project: Project, target: str, among: Iterable[int] | None = None
) -> tuple[dict[int, Opinions], set[int]]:
    """Each annotator's latest verdict on clips labelled more than once, and the open disputes."""
    opinions: dict[int, Opinions] = defaultdict(dict)
    undecided: set[int] = set()
    standing: dict[int, int] = {}
    for clip, label, _, annotator, queue, _, is_opinion, *_ in project.labels.repeated(
        target, among
    ):
        if not is_opinion:
            standing[clip] = label
        if queue == Order.CONFLICTS and not is_opinion and len(opinions[clip]) > 1:
            undecided.discard(clip)
            continue
        if label == Label.NONE:
            opinions[clip].pop(annotator, None)
        else:
            opinions[clip][annotator] = Label(label)
        overruled = is_opinion and label not in (Label.NONE, standing.get(clip, label))
        if overruled or len(set(opinions[clip].values())) > 1:
            undecided.add(clip)
        else:
            undecided.discard(clip)
    return opinions, undecided
