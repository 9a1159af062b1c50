"""Second opinions: how far annotators agree, and where they do not."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from birdcore.project.actions import IN_FORCE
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


def agreements(project: Project, target: str = BIRD) -> list[Agreement]:
    """For each two annotators with clips in common. Deciding a conflict does not change it."""
    tables: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros((3, 3), int))
    for opinions in _opinions(project, target)[0].values():
        for first, second in combinations(sorted(opinions), 2):
            tables[first, second][opinions[first], opinions[second]] += 1
    return [Agreement(*pair, tables[pair]) for pair in sorted(tables)]


def conflicts(project: Project, target: str = BIRD) -> dict[int, Opinions]:
    """The clips on which annotators differ, until someone labels them in the conflicts queue."""
    opinions, undecided = _opinions(project, target)
    return {clip: opinions[clip] for clip in sorted(undecided)}


def _opinions(project: Project, target: str) -> tuple[dict[int, Opinions], set[int]]:
    """Each annotator's latest verdict on clips labelled more than once, and the open disputes."""
    labels = f"FROM labels WHERE target_id = ?1 AND {IN_FORCE}"
    rows = project.database.rows(
        f"SELECT clip_id, annotator, label, queue, opinion {labels} AND clip_id IN "
        "(SELECT clip_id FROM labels GROUP BY clip_id HAVING count(*) > 1) ORDER BY id",
        project.targets.get(target).id,
    )
    opinions: dict[int, Opinions] = defaultdict(dict)
    undecided: set[int] = set()
    standing: dict[int, int] = {}
    for clip, annotator, label, queue, is_opinion in rows:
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
