"""A project's recordings by site and day, to browse and to search."""

from collections import defaultdict
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

from birdcore.project.clip_table import ClipTable
from birdcore.project.zones import DAY, as_datetime, clock_seconds


class Shelved(NamedTuple):
    site_id: int
    start: float  # on the site's clock; infinite if that is unknown, which puts it last
    name: str
    id: int
    seconds: float

    @property
    def time(self) -> datetime | None:
        return None if self.start == np.inf else as_datetime(self.start)


class Shelf:
    def __init__(self, clips: ClipTable) -> None:
        firsts = np.flatnonzero(np.diff(clips.recording_id, prepend=-1))
        lasts, paths = (
            np.r_[firsts[1:], len(clips)][: len(firsts)] - 1,
            clips.project.recordings.paths(),
        )
        ids = clips.recording_id[firsts].tolist()
        columns = (
            clips.site_id[firsts].tolist(),
            np.nan_to_num(clips.local[firsts], nan=np.inf).tolist(),
            [paths[one].rpartition("/")[2] for one in ids],
            ids,
            (clips.end[lasts] / clips.rate[lasts]).tolist(),
        )
        self.by_site: dict[int, list[Shelved]] = defaultdict(list)
        for one in sorted(map(Shelved, *columns)):
            self.by_site[one.site_id].append(one)
        self.by_id = {one.id: one for its in self.by_site.values() for one in its}
        self._paths = paths

    def days(self, site_id: int) -> dict[date | None, list[Shelved]]:
        days = defaultdict(list)
        for one in self.by_site[site_id]:
            days[one.time and one.time.date()].append(one)
        return days

    def search(self, text: str) -> list[Shelved]:
        words = text.casefold().split()
        found = self.by_id.values()
        return [
            one for one in found if all(word in self._paths[one.id].casefold() for word in words)
        ]

    def beside(self, recording_id: int, step: int) -> Shelved | None:
        """The next or the previous at its site."""
        its = self.by_site[self.by_id[recording_id].site_id]
        place = its.index(self.by_id[recording_id]) + step
        return its[place] if 0 <= place < len(its) else None

    def at(self, moment: datetime, site_id: int | None) -> tuple[Shelved, float] | None:
        """The recording nearest to a time, at this site if it has that day; and the place in it."""
        wanted = clock_seconds(moment)

        def place(one: Shelved) -> float:
            return min(max(wanted - one.start, 0), one.seconds)

        def distance(one: Shelved) -> tuple[bool, bool, float]:
            that_day = (one.start + place(one)) // DAY == wanted // DAY
            return not that_day, one.site_id != site_id, abs(one.start + place(one) - wanted)

        nearest = min(
            (one for one in self.by_id.values() if one.start < np.inf), key=distance, default=None
        )
        return nearest and (nearest, place(nearest))
