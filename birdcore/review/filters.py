"""Narrowing a queue to some of a project's clips."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, time

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.sites import Site
from birdcore.project.zones import DAY
from birdcore.review.search import clips_tagged


@dataclass(frozen=True)
class ClipFilter:
    """None lets everything through. Dates and times are the site's, and must be known to match."""

    site_ids: Collection[int] | None = None
    first_date: date | None = None
    last_date: date | None = None  # included
    from_time: time | None = None
    until_time: time | None = None  # excluded; earlier than `from_time` for a night
    labels: Collection[Label] | None = None  # `Label.NONE` for unlabelled
    min_probability: float | None = None
    max_probability: float | None = None
    tag: str = ""  # part of a tag on the clip or on a box in it, or of its note

    def mask(self, index: ClipIndex) -> np.ndarray:
        keep = np.ones(len(index), bool)
        if self.site_ids is not None:
            keep &= np.isin(index.site_id, list(self.site_ids))
        if self.labels is not None:
            keep &= np.isin(index.label, np.array(list(self.labels), np.int8), kind="sort")
        if self.min_probability is not None:
            keep &= index.shown_probability() >= np.float32(self.min_probability)
        if self.max_probability is not None:
            keep &= index.shown_probability() <= np.float32(self.max_probability)
        if self.first_date:
            keep &= index.local >= _midnight(self.first_date)
        if self.last_date:
            keep &= index.local < _midnight(self.last_date) + DAY
        if self.from_time is not None or self.until_time is not None:
            start = _seconds(self.from_time or time())
            length = (_seconds(self.until_time or time()) - start) % DAY or DAY
            since = index.local - start
            keep &= since - np.floor(since / DAY) * DAY < length  # several times quicker than %
        if self.tag.strip():
            keep &= np.isin(index.clip_id, clips_tagged(index.project, self.tag))
        return keep


def within(index: ClipIndex, scope: ClipFilter | None) -> ClipIndex:
    """The index for results about some sites and dates only."""
    if scope is None or scope == ClipFilter():
        return index
    return index.only(scope.mask(index), describe(scope, index.project.sites.all()))


def describe(scope: ClipFilter, sites: Iterable[Site]) -> str:
    """Such as "Fen and Moor, from 1 May 2024"."""
    names = [site.name for site in sites if site.id in (scope.site_ids or ())]
    where = (
        " and ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more sites"
    )
    limits = (("from", scope.first_date), ("to", scope.last_date))
    when = " ".join(f"{word} {day.day} {day:%b %Y}" for word, day in limits if day)
    return ", ".join(filter(None, (where or "All sites", when)))


def _midnight(day: date) -> int:
    return (day.toordinal() - date(1970, 1, 1).toordinal()) * DAY


def _seconds(moment: time) -> int:
    return moment.hour * 3600 + moment.minute * 60 + moment.second
