"""Time and frequency regions that a person drew or imported. Each edit appends a version."""

import math
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.annotations.actions import Actions
from birdcore.project.storage.columns import numbers, storable
from birdcore.project.storage.conditions import CLIP_OF_REGION, IN_FORCE, Span, reaching
from birdcore.project.storage.database import Database

_MOST_ASKED_APART = 2000
_COLUMNS = (
    *("box_id", "recording_id", "start", "stop", "low_hz", "high_hz"),
    *("tag", "annotator", "time", "deleted"),
)


@dataclass(frozen=True)
class Box:
    recording_id: int
    start: float  # seconds within the recording
    end: float
    low_hz: float | None = None  # None for no bound
    high_hz: float | None = None
    tag: str = ""
    annotator: str = ""
    id: int = 0  # given by `Boxes.add`, and kept through edits


class Boxes:
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database = database
        self._actions = actions

    def all(self, recording_id: int | None = None, during: Span | None = None) -> list[Box]:
        """By recording and start. `during` keeps those of a recording that reach into a stretch."""
        where = "" if recording_id is None else f"AND recording_id = {int(recording_id)}"
        if during:  # any version of a box may have been there; its latest is checked below
            where = f"AND box_id IN (SELECT box_id FROM boxes WHERE {reaching(during)} {where})"
        waiting = {r[0]: r for r in self._actions.waiting("boxes") if recording_id in (None, r[1])}
        columns = "recording_id, start, stop, low_hz, high_hz, tag, annotator, box_id"
        rows = self._database.rows(
            f"SELECT {columns} FROM (SELECT *, max(id) FROM boxes WHERE {IN_FORCE} {where} "
            "GROUP BY box_id) WHERE NOT deleted ORDER BY recording_id, start, box_id"
        )
        if waiting:
            rows = [row for row in rows if row[-1] not in waiting]
            rows += [(*row[1:-2], row[0]) for row in waiting.values() if not row[-1]]
            rows.sort(key=lambda row: (row[0], row[1], row[-1]))
        start, end = during or (-math.inf, math.inf)
        return [Box(*row) for row in rows if row[2] >= start and row[1] <= end]

    def of_recordings(self, recording_ids: Collection[int]) -> list[Box]:
        if len(recording_ids) <= _MOST_ASKED_APART:
            return [box for one in sorted(recording_ids) for box in self.all(one)]
        return [box for box in self.all() if box.recording_id in recording_ids]

    def clips_by_tag(self) -> dict[str, np.ndarray]:
        """The ids of the clips that hold the middles of the boxes with each name."""
        rows = self._database.rows(
            f"SELECT tag, group_concat({CLIP_OF_REGION}) FROM (SELECT *, max(id) FROM boxes "
            f"WHERE {IN_FORCE} GROUP BY box_id) CROSS JOIN recordings "
            "ON recordings.id = recording_id WHERE NOT deleted AND tag != '' GROUP BY tag"
        )
        return {tag: numbers(clip_ids) for tag, clip_ids in rows}

    def add(self, boxes: Iterable[Box]) -> list[Box]:
        """Returns them with their ids."""
        with self._actions.group("Draw box"):
            waiting = [row[0] for row in self._actions.waiting("boxes")]
            stored = self._database.value("SELECT max(box_id) FROM boxes") or 0
            # From the clock, as an import that is still being written takes ids too.
            last = max(time.time_ns(), stored, *waiting)
            added = [replace(box, id=number) for number, box in enumerate(boxes, last + 1)]
            self._actions.record("Draw box", "boxes", _COLUMNS, map(_row, added))
        return added

    def update(self, box: Box) -> None:
        self._actions.record("Change box", "boxes", _COLUMNS, [_row(box)])

    def delete(self, box: Box) -> None:
        self._actions.record("Delete box", "boxes", _COLUMNS, [_row(box, deleted=True)])


def _row(box: Box, *, deleted: bool = False) -> tuple:
    if not (math.isfinite(box.start) and math.isfinite(box.end) and box.start <= box.end):
        raise BirdcoreError(f"A box cannot run from {box.start} s to {box.end} s.")
    band = [None if hz is None else float(hz) for hz in (box.low_hz, box.high_hz)]
    region = (int(box.recording_id), float(box.start), float(box.end), *band)
    words = (storable(box.tag.strip()), storable(box.annotator))
    return (box.id, *region, *words, time.time(), deleted)
