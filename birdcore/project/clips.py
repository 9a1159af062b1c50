"""Every clip of a project as NumPy columns: what queues, results, exports and the table use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.errors import BirdcoreError
from birdcore.project.consistency import clips_fit
from birdcore.project.errors import DamagedProject
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recordings import check_clip_total
from birdcore.project.scores import expand_ranges
from birdcore.project.targets import BIRD

_LISTED = "state != 'changed'"


class Changes(NamedTuple):
    """What `ClipIndex.refresh` found."""

    labels: bool
    scores: bool
    models: bool  # or the targets, or a threshold
    validation: bool
    annotations: bool  # any action: boxes, notes and tags as well as labels
    problems: bool
    clips: bool  # recordings or sites: this index is out of date, so make a new one


class ClipIndex:
    """One row per clip, for one target, in order of clip id.

    The clips of a file that has since changed are left out; those of a missing file stay.
    """

    clip_id: np.ndarray
    recording_id: np.ndarray
    site_id: np.ndarray
    start: np.ndarray  # samples
    end: np.ndarray
    rate: np.ndarray
    effort: np.ndarray  # seconds really recorded
    missing: np.ndarray
    utc: np.ndarray  # of the clip's start, in seconds since 1970; NaN if unknown
    local: np.ndarray  # the same on the site's calendar and clock: see `zones`
    probability: np.ndarray  # NaN if not scored
    model_id: np.ndarray  # the score's stamp; 0 if not scored
    label: np.ndarray  # `Label` codes
    in_validation: np.ndarray

    def __init__(self, project: Project, target: str = BIRD) -> None:
        self.project = project
        with project.database.read():
            self.target = project.targets.get(target).name
            self._seen = self._loaded = project.revisions()
            self._load_clips()
            self.probability = np.full(len(self), np.nan, np.float32)
            self.model_id = np.zeros(len(self), np.int32)
            self.label = np.full(len(self), Label.NONE, np.int8)
            self._last_score = self._last_action = 0
            self._load_target()
            self._load_scores()
            self._load_labels()
            self._load_validation()

    def __len__(self) -> int:
        return len(self.clip_id)

    def contains(self, clip_ids: ArrayLike) -> np.ndarray:
        return self._find(clip_ids)[1]

    def rows(self, clip_ids: ArrayLike) -> np.ndarray:
        """The row of each clip, or of one."""
        rows, found = self._find(clip_ids)
        if not found.all():
            raise BirdcoreError("That clip is no longer in the project: its file has changed.")
        return rows

    def values_of(self, column: np.ndarray, clip_ids: ArrayLike) -> np.ndarray:
        """A column's values for those of the clips that are here."""
        rows, found = self._find(clip_ids)
        return column.take(rows if found.all() else rows[found])

    def rows_of_recording(self, recording_id: int) -> slice:
        key = np.int32(recording_id)
        first, stop = (self.recording_id.searchsorted(key, side) for side in ("left", "right"))
        return slice(int(first), int(stop))

    @property
    def stale(self) -> np.ndarray:
        """Scored, but not by the active model."""
        return (self.model_id != 0) & (self.model_id != self.active_model_id)

    def verdicts(self, threshold: float | None = None) -> np.ndarray:
        """`Label` codes: the person's label where there is one, else the model's verdict."""
        return np.where(self.label == Label.NONE, self.model_verdicts(threshold), self.label)

    def model_verdicts(
        self, threshold: float | None = None, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """`Label` codes from the scores alone, by default at the target's threshold."""
        probability = self.probability[rows]
        present = probability >= np.float32(self.threshold if threshold is None else threshold)
        return np.where(np.isnan(probability), np.int8(Label.NONE), present.astype(np.int8))

    def refresh(self) -> Changes:
        """Take in what any thread or process has written, in time proportional to that.

        With nothing new it costs one small query, so a window can call it on a timer.
        """
        with self.project.database.read():
            now = self.project.revisions()

            def changed(*tables: str, since: dict[str, int] = self._seen) -> bool:
                return any(now.get(table) != since.get(table) for table in tables)

            if changed("targets"):
                self._load_target()
            if changed("sampled_clips"):
                self._load_validation()
            changes = Changes(
                labels=changed("actions") and self._load_labels(),
                scores=changed("scores") and self._load_scores(),
                models=changed("targets", "models"),
                validation=changed("sampled_clips"),
                annotations=changed("actions"),
                problems=changed("problems"),
                clips=changed("recordings", "sites edited", since=self._loaded),
            )
        self._seen = now
        return changes

    def _find(self, clip_ids: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = self._row_of_id.take(np.asarray(clip_ids, np.int64), mode="clip")
        return rows, rows >= 0

    def _load_clips(self) -> None:
        stored = self.project.database.rows(
            "SELECT id, site_id, first_clip, clip_count, frames, rate, state = 'missing', clock, "
            f"utc_offset FROM recordings WHERE {_LISTED} ORDER BY id"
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
        self.effort = ((self.end - self.start) / self.rate).astype(np.float32)
        sql = f"SELECT id, effort FROM recordings WHERE effort NOT NULL AND {_LISTED}"
        for recording_id, effort in self.project.database.rows(sql):
            self.effort[self.rows_of_recording(recording_id)] = np.frombuffer(effort, "<f4")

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

    def _load_target(self) -> None:
        target = self.project.targets.get(self.target)
        self._target_id, self.threshold = target.id, target.threshold
        self.active_model_id = target.model_id or 0

    def _load_scores(self) -> bool:
        stored = self.project.database.rows(
            "SELECT scores.id, first_clip, clip_count, model_id, probabilities FROM scores "
            "CROSS JOIN recordings ON recordings.id = recording_id "
            "WHERE scores.id > ? AND +target_id = ?",
            *(self._last_score, self._target_id),
        )
        if not stored:
            return False
        ids, firsts, counts, models, blobs = zip(*stored, strict=True)
        packed = b"".join(blobs)
        if len(packed) != 4 * sum(counts) or min(counts) < 0:
            raise DamagedProject(self.project.folder, "its scores do not fit its clips")
        rows, found = self._find(expand_ranges(np.array(firsts), np.array(counts)))
        probabilities = np.frombuffer(packed, "<f4")
        self.probability[rows[found]] = probabilities[found]
        stamps = np.where(np.isnan(probabilities), 0, np.repeat(models, counts))
        self.model_id[rows[found]] = stamps[found]
        self._last_score = max(ids)
        return True

    def _load_labels(self) -> bool:
        database, touched = self.project.database, None
        if self._last_action:
            found = database.rows(
                "SELECT clip_id FROM actions CROSS JOIN labels ON action_id = actions.id "
                "WHERE revision > ? AND target_id = ? LIMIT 20000",
                *(self._last_action, self._target_id),
            )
            if len(found) < 20000:  # past that, reading them all is quicker
                touched = np.array(found, np.int64).reshape(-1)
        clip_ids, labels = self.project.labels.current(self.target, touched)
        cleared = slice(None) if touched is None else self.rows(touched[self.contains(touched)])
        rows, listed = self._find(clip_ids)
        self.label[cleared] = Label.NONE
        self.label[rows[listed]] = labels[listed]
        self._last_action = database.value("SELECT max(revision) FROM actions") or 0
        return touched is None or len(touched) > 0

    def _load_validation(self) -> None:
        rows, found = self._find(self.project.samples.clip_ids(self.target))
        in_validation = np.zeros(len(self), bool)
        in_validation[rows[found]] = True
        self.in_validation = in_validation
