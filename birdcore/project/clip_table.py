"""Where and when every clip of a project is, as NumPy columns. No column depends on a target."""

import numpy as np
from numpy.typing import ArrayLike

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.errors import BirdcoreError
from birdcore.project.errors import DamagedProject
from birdcore.project.project import Project
from birdcore.project.recordings import check_clip_total
from birdcore.project.storage.columns import expand_ranges
from birdcore.project.storage.conditions import COUNTED
from birdcore.project.storage.consistency import clips_fit


class ClipTable:
    """One row per clip, in order of clip id. It never changes: make a new one for new clips.

    Copies, removed recordings and files that have since changed are left out; missing files stay.
    A removed stretch of time keeps its rows, but they have no sound or effort, and no id finds
    them.
    """

    clip_id: np.ndarray
    recording_id: np.ndarray
    site_id: np.ndarray
    start: np.ndarray  # samples
    end: np.ndarray
    rate: np.ndarray
    effort: np.ndarray  # seconds for which the recorder was listening
    has_sound: np.ndarray  # not where it had died, or its trigger never fired
    missing: np.ndarray
    removed: np.ndarray
    outside: np.ndarray  # of the dates and sites that were asked for; these are `removed` too
    utc: np.ndarray  # of the clip's start, in seconds since 1970; NaN if unknown
    local: np.ndarray  # the same on the site's calendar and clock: see `zones`
    _row_of_id: np.ndarray

    def __init__(self, project: Project) -> None:
        self.project = project
        with project.database.read():
            self._loaded = project.revisions()
            self._load_clips()

    def shares_clips_with(self, other: "ClipTable") -> bool:
        return self.clip_id is other.clip_id

    def spans_of(self, recording_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first row and the number of clips of each recording; 0 clips if it is not here."""
        first_rows, counts = self._spans.take(recording_ids, axis=1, mode="clip")
        return first_rows, counts

    def _leave_out(self, outside: np.ndarray) -> None:
        self.outside, self.removed = self.outside | outside, self.removed | outside
        self.effort = np.where(outside, np.float32(0), self.effort)
        self.has_sound = self.has_sound & ~outside
        self._dead = np.flatnonzero(self.effort == 0)
        self._row_of_id = self._row_of_id.copy()
        self._row_of_id[self.clip_id[outside]] = -1

    @property
    def sites_in_use(self) -> set[int]:
        return set(np.flatnonzero(np.bincount(self.site_id[~self.removed])).tolist())

    def __len__(self) -> int:
        return len(self.clip_id)

    def contains(self, clip_ids: ArrayLike) -> np.ndarray:
        return self._find(clip_ids)[1]

    def rows(self, clip_ids: ArrayLike) -> np.ndarray:
        """The row of each clip, or of one."""
        rows, found = self._find(clip_ids)
        if not found.all():
            raise BirdcoreError(
                "That clip is no longer in the project: it was removed, or its file changed."
            )
        return rows

    def values_of(self, column: np.ndarray, clip_ids: ArrayLike) -> np.ndarray:
        """A column's values for those of the clips that are here."""
        rows, found = self._find(clip_ids)
        return column.take(rows if found.all() else rows[found])

    def rows_of_recording(self, recording_id: int) -> slice:
        key = np.int32(recording_id)
        first, stop = (self.recording_id.searchsorted(key, side) for side in ("left", "right"))
        return slice(int(first), int(stop))

    def _find(self, clip_ids: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = self._row_of_id.take(np.asarray(clip_ids, np.int64), mode="clip")
        return rows, rows >= 0

    def _load_clips(self) -> None:
        stored = self.project.database.rows(
            "SELECT id, site_id, first_clip, clip_count, frames, rate, state = 'missing', "
            f"clock + clock_shift, utc_offset FROM recordings WHERE {COUNTED} ORDER BY id"
        )
        table = np.array(stored, float).reshape(-1, 9).T
        ids, sites, firsts, counts, frames, rates, missing = table[:7].astype(np.int64)
        ends = firsts + counts
        if not clips_fit(firsts, counts, frames, rates):
            raise DamagedProject(self.project.folder, "its clips do not fit its recordings")
        check_clip_total(ends.max(initial=0))
        self.clip_id = expand_ranges(firsts, counts)
        # Ids out of range are clipped to the first or last entry, which no clip has.
        self._row_of_id = np.full(ends.max(initial=0) + 1, -1, np.int32)
        self._row_of_id[self.clip_id] = np.arange(len(self))
        self._spans = np.zeros((2, ids.max(initial=0) + 2), np.int64)
        self._spans[:, ids] = counts.cumsum() - counts, counts
        self.recording_id, self.site_id, self.rate = (
            np.repeat(column.astype(np.int32), counts) for column in (ids, sites, rates)
        )
        self.missing = np.repeat(missing.astype(bool), counts)
        elapsed = (self.clip_id - np.repeat(firsts, counts)) * CLIP_SECONDS
        self.start = elapsed * self.rate
        self.end = self.start + CLIP_SECONDS * self.rate.astype(np.int64)
        self.end[np.cumsum(counts)[counts > 0] - 1] = frames[counts > 0]
        self._load_effort()
        self._load_times(np.repeat(table[7], counts), np.repeat(table[8], counts), elapsed)

    def _load_effort(self) -> None:
        database = self.project.database
        self.effort = ((self.end - self.start) / self.rate).astype(np.float32)
        sql = f"SELECT id, sound_frames FROM recordings WHERE sound_frames < frames AND {COUNTED}"
        for recording_id, died in database.rows(sql):
            rows = self.rows_of_recording(recording_id)
            heard = np.maximum(np.minimum(self.end[rows], died) - self.start[rows], 0)
            self.effort[rows] = heard / self.rate[rows]
        self.removed, self.outside = np.zeros((2, len(self)), bool)
        for first, stop, removed in self.project.removals.stretches():
            self.removed[slice(*self.clip_id.searchsorted((first, stop)))] = removed
        self._row_of_id[self.clip_id[self.removed]] = -1
        self.effort[self.removed] = 0
        self.has_sound = self.effort > 0
        self._dead = np.flatnonzero(~self.has_sound)
        sql = f"SELECT id, effort FROM recordings WHERE effort NOT NULL AND {COUNTED}"
        for recording_id, stored in database.rows(sql):
            self.has_sound[self.rows_of_recording(recording_id)] = np.frombuffer(stored, "<f4") > 0
        self.has_sound[self.removed] = False

    def _load_times(self, clock: np.ndarray, utc_offset: np.ndarray, elapsed: np.ndarray) -> None:
        self.utc, self.local = np.full((2, len(self)), np.nan)
        by_site = np.argsort(self.site_id, kind="stable")
        sorted_ids = self.site_id[by_site]
        for site in self.project.sites.all():
            first, stop = sorted_ids.searchsorted(np.array([site.id, site.id + 1], np.int32))
            rows = by_site[first:stop]
            self.utc[rows], self.local[rows] = site.times(
                clock[rows], utc_offset[rows], elapsed[rows]
            )
