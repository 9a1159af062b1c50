"""The list that a reviewer works through: a queue or some given clips, filtered and sorted."""

from dataclasses import asdict, dataclass, field
from datetime import date, time
from typing import Any, Literal, Self

import numpy as np

from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.review.filters import ClipFilter
from birdcore.review.orders import Order
from birdcore.review.queues import queue
from birdcore.review.ranking import order_by

SortKey = Literal["time", "site", "probability", "label"]

MOST_CLIPS_STORED = 5000
_BY_SCORE = (Order.UNCERTAIN, Order.LIKELY, Order.DISAGREE)
_MOMENTS: dict[str, type[date] | type[time]] = {
    "first_date": date,
    "last_date": date,
    "from_time": time,
    "until_time": time,
}


@dataclass(frozen=True, eq=False)
class Listing:
    name: str = Order.TIME  # an `Order`, unless clips are `given`; stored on each label
    filter: ClipFilter = field(default_factory=ClipFilter)
    sort: SortKey | None = None
    descending: bool = False
    given: np.ndarray | None = None  # clip ids
    title: str = ""  # of the given clips
    example: Box | None = None  # the sound that they are like

    @property
    def depends_on_scores(self) -> bool:
        bounds = (self.filter.min_probability, self.filter.max_probability)
        return self.name in _BY_SCORE or self.sort == "probability" or bounds != (None, None)

    def clip_ids(self, index: ClipIndex) -> np.ndarray:
        if self.given is None:
            rows = index.rows(queue(index, self.name, self.filter))
        else:
            rows = index.rows(self.given[index.contains(self.given)])
            rows = rows[self.filter.mask(index)[rows]]
        return index.clip_id[rows[self._order(index, rows)] if self.sort else rows]

    def _order(self, index: ClipIndex, rows: np.ndarray) -> np.ndarray:
        if self.sort == "time":
            # Clips of unknown time come last, in the order of their files.
            times = np.where(np.isnan(index.local), 1e12 + index.clip_id, index.local)[rows]
            return np.argsort(-times if self.descending else times, kind="stable")
        if self.sort == "site":
            ids = [site.id for site in index.project.sites.all()]
            alphabetical = np.zeros(max(ids, default=0) + 1)
            alphabetical[ids] = range(len(ids))
            keys = alphabetical[index.site_id[rows]]
        elif self.sort == "label":
            keys = np.array([np.nan, 1, 0, 2], np.float32)[index.label[rows] + 1]
        else:
            keys = index.shown_probability(rows)
        return order_by(keys, descending=self.descending)

    def to_json(self) -> dict[str, Any]:
        """Too many given clips to store come back as the whole project."""
        if self.given is not None and len(self.given) > MOST_CLIPS_STORED:
            return Listing().to_json()
        stored = asdict(self)
        stored["given"] = None if self.given is None else self.given.tolist()
        for name in _MOMENTS:
            moment = stored["filter"][name]
            stored["filter"][name] = moment and moment.isoformat()
        return stored

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        limits = dict(stored["filter"])
        for name, kind in _MOMENTS.items():
            limits[name] = limits[name] and kind.fromisoformat(limits[name])
        given = None if stored["given"] is None else np.array(stored["given"], np.int64)
        example = Box(**stored["example"]) if stored.get("example") else None
        return cls(**{**stored, "filter": ClipFilter(**limits), "given": given, "example": example})
