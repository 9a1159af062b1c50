"""The recordings of a project. Each owns a range of clip ids, which is never used again."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from birdcore.audio.clips import clip_bounds
from birdcore.audio.metadata import FILE_NAME
from birdcore.errors import BirdcoreError
from birdcore.files import folder_prefix
from birdcore.project.recording import Entry, Equipment, NewRecording, Recording, State
from birdcore.project.sites import Sites
from birdcore.project.storage.columns import (
    ID_LIST,
    id_list,
    insert_sql,
    path_blob,
    path_text,
    storable,
)
from birdcore.project.storage.conditions import COUNTED, REMOVED
from birdcore.project.storage.database import Database
from birdcore.project.zones import as_datetime, clock_seconds

MOST_CLIPS = 20_000_000

_PLAIN = (
    *("fingerprint", "size", "mtime_ns", "rate", "frames", "channels"),
    *("time_source", "latitude", "longitude", "sound", "unset_clock", "added_by", "is_placed"),
)
_ASSIGNED = ("site_id", "first_clip", "clip_count")
_COLUMNS = ("root_id", "path", "clock", "utc_offset", "effort", "sound_frames", "recorder", "state")
_LOADED = (*_PLAIN, *_ASSIGNED, "original_id")
_COLUMNS_TEXT = ", ".join((*_COLUMNS, *_LOADED))
_INSERT = insert_sql("recordings", (*_COLUMNS, *_PLAIN, *_ASSIGNED, "is_read"))
_STATES = {state.value: state for state in State}
_WEAK_TIME = f"(clock IS NULL OR time_source IN ('{FILE_NAME}', 'bext'))"


class Recordings:
    def __init__(self, database: Database, sites: Sites) -> None:
        self._database = database
        self._sites = sites

    def count(self) -> int:
        return self._database.value(f"SELECT count(*) FROM recordings WHERE {COUNTED}")

    def all(self) -> list[Recording]:
        """Those that count."""
        return self._select(f"WHERE {COUNTED} ORDER BY id")

    def ever_added(self) -> list[Recording]:
        return self._select("ORDER BY id")

    def removed(self) -> list[Recording]:
        return self._select(f"WHERE state != 'changed' AND {REMOVED} ORDER BY id")

    def removed_paths(self) -> set[str]:
        anything = self._database.value("SELECT 1 FROM removals LIMIT 1")
        return {one.path_text for one in self.removed()} if anything else set()

    def copies(self) -> list[Recording]:
        return self._select(f"WHERE state = 'copy' AND NOT {REMOVED} ORDER BY id")

    def twins(self) -> list[Recording]:
        """Copies, and all that share a fingerprint with another."""
        shared = "{0} IN (SELECT {0} FROM recordings GROUP BY 1 HAVING count(*) > 1)"
        alike = " OR ".join(map(shared.format, ("fingerprint", "sound")))
        return self._select(f"WHERE state != 'changed' AND (state = 'copy' OR {alike}) ORDER BY id")

    def undecoded_rivals(self) -> list[Recording]:
        """Those whose sound is not known, and may be that of a WAV of the same length."""
        return self._select(
            "WHERE state = 'ok' AND sound IS NULL AND frames IN "
            "(SELECT frames FROM recordings WHERE sound = fingerprint AND state != 'changed')"
        )

    def get(self, recording_id: int) -> Recording:
        return self._select("WHERE id = ?", int(recording_id))[0]

    def get_many(self, recording_ids: Iterable[int]) -> dict[int, Recording]:
        found = self._select(f"WHERE id IN {ID_LIST}", id_list(recording_ids))
        return {recording.id: recording for recording in found}

    def of_clip(self, clip_id: int) -> Recording:
        found = self._select("WHERE first_clip <= ? ORDER BY first_clip DESC LIMIT 1", int(clip_id))
        if not found or int(clip_id) not in found[0].clip_ids:
            raise BirdcoreError(f"This project has no clip {clip_id}.")
        return found[0]

    def with_fingerprints(self, fingerprints: Iterable[str]) -> list[Recording]:
        names = json.dumps(list(fingerprints))
        return self._select(f"WHERE fingerprint IN {ID_LIST} OR sound IN {ID_LIST}", names, names)

    def paths(self) -> dict[int, str]:
        """Each recording's path below its root, by id: far quicker than `all`."""
        rows = self._database.rows("SELECT id, path FROM recordings")
        return {recording_id: path_text(path) for recording_id, path in rows}

    def fingerprints_by_id(self) -> list[tuple[int, str]]:
        return self._database.rows("SELECT id, fingerprint FROM recordings")

    def clip_counts(self) -> dict[int, int]:
        return dict(self._database.rows("SELECT id, clip_count FROM recordings"))

    def entries(self) -> list[Entry]:
        """Every recording, oldest first, `changed` ones included. Far quicker than `all`."""
        with self._database.read() as connection:
            roots = {
                root_id: folder_prefix(Path(path_text(path)))
                for root_id, path in connection.execute("SELECT id, path FROM roots")
            }
            rows = connection.execute(
                "SELECT id, root_id, path, state, fingerprint, size, mtime_ns, rate, site_id, "
                "frames, sound, is_read FROM recordings ORDER BY id"
            )
            entries = []
            for recording_id, root_id, blob, state, *rest in rows:
                relative = path_text(blob)
                path = roots[root_id] + relative.replace("/", os.sep)
                entries.append(Entry(recording_id, path, relative, _STATES[state], *rest))
        return entries

    def is_annotated(self, recording_id: int) -> bool:
        """Whether anyone has ever worked on this recording, or a validation sample needs it."""
        its_clips = "clip_id >= first_clip AND clip_id < first_clip + clip_count"
        its_own = "recording_id = recordings.id"
        places = dict.fromkeys(("labels", "notes", "tags", "sampled_clips"), its_clips)
        places |= dict.fromkeys(("recording_labels", "boxes"), its_own)
        found = (f"EXISTS (SELECT 1 FROM {table} WHERE {where})" for table, where in places.items())
        sql = f"SELECT {' OR '.join(found)} FROM recordings WHERE id = ?"
        return bool(self._database.value(sql, recording_id))

    def equipment(self) -> Equipment:
        sql = f"SELECT DISTINCT rate, recorder FROM recordings WHERE {COUNTED}"
        rows = self._database.rows(sql)
        rates, recorders = {rate for rate, _ in rows}, {name for _, name in rows if name}
        return Equipment(sorted(rates), sorted(recorders))

    def roots(self) -> list[Path]:
        """The folders that have been added."""
        return [_root(path) for (path,) in self._database.rows("SELECT path FROM roots")]

    def add_root(self, root: Path) -> int:
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO roots (path) VALUES (?)", (path_blob(root),))
            return self._database.value("SELECT id FROM roots WHERE path = ?", path_blob(root))

    def remove_unused_roots(self, among: Iterable[Path]) -> None:
        with self._database.write() as connection:
            sql = "SELECT path FROM roots WHERE id NOT IN (SELECT root_id FROM recordings)"
            unused = set(connection.execute(sql)) & {(path_blob(root),) for root in among}
            connection.executemany("DELETE FROM roots WHERE path = ?", unused)

    def add(self, found: Iterable[NewRecording]) -> list[Recording]:
        """Returns one recording for each given.

        If the path is known with the same fingerprint, that recording is kept and marked as
        present. With another fingerprint, the old recording becomes `changed`.
        """
        root_id = cache(self.add_root)
        site_of_folder = cache(lambda folder: self._sites.of_folder(folder).id)
        last = "SELECT first_clip + clip_count FROM recordings ORDER BY first_clip DESC LIMIT 1"
        ids = []
        with self._database.write() as connection:
            first_clip = self._database.value(last) or 1
            for new in found:
                place = (root_id(new.root), path_blob(new.relative_path))
                recording_id = self._keep_if_same(place, new)
                if recording_id is None:
                    clip_count = len(clip_bounds(new.frames, new.rate))
                    check_clip_total(first_clip + clip_count)
                    site_id = new.site_id or site_of_folder(new.path.parent)
                    values = (*place, *_stored(new), site_id, first_clip, clip_count, True)
                    recording_id = connection.execute(_INSERT, values).lastrowid or 0
                    first_clip += clip_count
                ids.append(recording_id)
            added = self.get_many(ids)
        return [added[recording_id] for recording_id in ids]

    def set_state(self, recording_ids: Iterable[int], state: State) -> None:
        sql = f"UPDATE recordings SET state = ?1 WHERE state != ?1 AND id IN {ID_LIST}"
        self._database.change(sql, state.value, id_list(recording_ids))

    def set_sounds(self, sounds_by_id: Mapping[int, str]) -> None:
        with self._database.write() as connection:
            sql = "UPDATE recordings SET sound = ?2 WHERE id = ?1"
            connection.executemany(sql, sounds_by_id.items())

    def set_times(self, times_by_id: Mapping[int, datetime], source: str) -> None:
        with self._database.write() as connection:
            connection.executemany(
                "UPDATE recordings SET clock = ?, utc_offset = ?, time_source = ?, clock_shift = 0 "
                "WHERE id = ?",
                ((*_clock(time), source, one) for one, time in times_by_id.items()),
            )

    def learn_from(self, recording_id: int, file: NewRecording) -> None:
        """Take in what its file says now. What the file has lost, as in a FLAC, is kept."""
        with self._database.write() as connection:
            connection.execute(
                "UPDATE recordings SET size = ?, mtime_ns = ?, sound_frames = ?, is_read = 1, "
                "sound = coalesce(?, sound), recorder = coalesce(recorder, ?), "
                "latitude = coalesce(latitude, ?), longitude = coalesce(longitude, ?), "
                "unset_clock = coalesce(unset_clock, ?) WHERE id = ?",
                (
                    *(file.size, file.mtime_ns, file.sound_frames, file.sound),
                    *(file.recorder and storable(file.recorder), file.latitude, file.longitude),
                    *(file.unset_clock, recording_id),
                ),
            )
            if file.start_time:
                connection.execute(
                    "UPDATE recordings SET clock = ?, utc_offset = ?, time_source = ? "
                    f"WHERE id = ? AND {_WEAK_TIME}",
                    (*_clock(file.start_time), file.time_source, recording_id),
                )

    def set_original(self, recording_id: int, original_id: int | None) -> None:
        """Make it a copy; or, given None or its own id, let it count."""
        state = State.OK if original_id in (None, recording_id) else State.COPY
        sql = "UPDATE recordings SET state = ?, original_id = ? WHERE id = ?"
        self._database.change(sql, state.value, original_id, recording_id)

    def swap_files(self, original: Recording, copy: Recording) -> None:
        """Each keeps its labels, its time and its part in the results."""
        with self._database.write():
            self.relocate(original.id, copy)
            self.relocate(copy.id, original)
            self.set_original(copy.id, original.id)

    def retire_root(self, root: Path) -> None:
        """Its recordings are on a card that has been taken out, and another has its place."""
        with self._database.write() as connection:
            root_id = self.add_root(root)
            number = self._database.value("SELECT max(id) FROM roots")
            connection.execute(
                "UPDATE recordings SET root_id = ?, "
                "state = iif(state = 'copy', 'changed', iif(state = 'ok', 'missing', state)) "
                "WHERE root_id = ?",
                (self.add_root(root / f".earlier card {number}"), root_id),
            )

    def relocate(self, recording_id: int, file: NewRecording) -> None:
        """The same audio is now here. Any other recording listed at this path becomes `changed`."""
        with self._database.write() as connection:
            place = (self.add_root(file.root), path_blob(file.relative_path))
            connection.execute(
                "UPDATE recordings SET state = 'changed' "
                "WHERE root_id = ? AND path = ? AND state != 'changed' AND id != ?",
                (*place, recording_id),
            )
            connection.execute(
                "UPDATE recordings SET root_id = ?, path = ?, mtime_ns = ?, size = ?, state = 'ok' "
                "WHERE id = ?",
                (*place, file.mtime_ns, file.size, recording_id),
            )

    def _keep_if_same(self, place: tuple[int, bytes], new: NewRecording) -> int | None:
        here = "FROM recordings WHERE root_id = ? AND path = ?"
        # Also finds a `changed` recording whose original file has been put back.
        same = self._database.value(
            f"SELECT id {here} AND fingerprint = ? AND frames = ? AND rate = ? "
            "ORDER BY state = 'changed'",
            *(*place, new.fingerprint, new.frames, new.rate),
        )
        if same is not None:
            self.relocate(same, new)
        elif old := self._database.value(f"SELECT id {here} AND state != 'changed'", *place):
            self.set_state([old], State.CHANGED)
        return same

    def _select(self, clause: str, *parameters: Any) -> list[Recording]:
        root = "(SELECT path FROM roots WHERE roots.id = root_id)"
        sql = f"SELECT id, {root}, {_COLUMNS_TEXT} FROM recordings {clause}"
        return [_loaded(*row) for row in self._database.rows(sql, *parameters)]


def check_clip_total(clips: int) -> None:
    if clips > MOST_CLIPS:
        raise BirdcoreError(
            f"A project holds at most {MOST_CLIPS:,} clips. Split the survey into several projects."
        )


def _clock(time: datetime | None) -> tuple[float | None, int | None]:
    offset = time.utcoffset() if time else None
    clock = clock_seconds(time) if time else None
    return clock, None if offset is None else round(offset.total_seconds())


def _stored(new: NewRecording) -> tuple:
    return (
        *_clock(new.start_time),
        None if new.stored_seconds is None else np.asarray(new.stored_seconds, "<f4").tobytes(),
        new.frames if new.sound_frames is None else new.sound_frames,
        new.recorder and storable(new.recorder),
        State.OK.value,
        *(getattr(new, name) for name in _PLAIN),
    )


@lru_cache(maxsize=16384)
def _root(blob: bytes) -> Path:
    return Path(path_text(blob))


def _loaded(recording_id: int, root: bytes, _root_id: int, path: bytes, *rest: Any) -> Recording:
    clock, utc_offset, stored, sound_frames, recorder, state, *plain = rest
    # A frozen dataclass's own constructor would take most of the time of listing a large project.
    recording = object.__new__(Recording)
    vars(recording).update(
        zip(_LOADED, plain, strict=True),
        id=recording_id,
        root=_root(root),
        relative_path=path_text(path),
        start_time=None if clock is None else as_datetime(clock, utc_offset),
        stored_seconds=None if stored is None else np.frombuffer(stored, "<f4"),
        sound_frames=sound_frames,
        recorder=recorder,
        state=_STATES[state],
    )
    return recording
