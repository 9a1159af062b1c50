"""The parts of recordings that have been analysed: their scores, and where their embeddings are."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from birdcore.project.errors import DamagedProject, ProjectError
from birdcore.project.recording import Clip
from birdcore.project.settings import Memos
from birdcore.project.species.embeddings import EmbeddingFile, Embeddings, Measure
from birdcore.project.species.sounds import Sounds
from birdcore.project.storage.columns import (
    ID_LIST,
    checksum,
    expand_ranges,
    id_list,
    insert_sql,
    numbers,
)
from birdcore.project.storage.conditions import READABLE
from birdcore.project.storage.database import Database
from birdcore.species import windows
from birdcore.species.model import NoSpeciesModel

FLOOR = 0.01  # lower scores are not kept, but can be worked out from the embeddings
UNREAD = 0  # in place of a sound's id
BIRD_HEAD = 0xFFFF  # likewise. Its entry holds a logit, which adds to the network's
# A sound's best score in a clip. `windows` has a bit for each of the clip's in which it is heard.
ENTRY = np.dtype([("clip", "u1"), ("windows", "u1"), ("sound", "<u2"), ("probability", "<f4")])

_COLUMNS = ("recording_id", "part", "position", "windows", "classifier_id")
_PUT = insert_sql("named_parts", (*_COLUMNS, "checksum", "entries"), "REPLACE")
_PARTS_A_READ = 20_000
_FILE_STATE = "embeddings as last written"


class Classifier(NamedTuple):
    """What gave a part's scores."""

    model: str  # `About.id`
    heads: dict[str, int]  # the stamp of the head that stood in for it, by target


class Places(NamedTuple):
    """Some parts, as columns."""

    recording_ids: np.ndarray
    parts: np.ndarray
    positions: np.ndarray
    windows: np.ndarray
    classifier_ids: np.ndarray

    def only(self, rows: np.ndarray | slice) -> "Places":
        return Places(*(column[rows] for column in self))


class NamedParts:
    def __init__(self, database: Database, sounds: Sounds) -> None:
        self._database, self._sounds = database, sounds

    def file(self) -> EmbeddingFile:
        if (about := self._sounds.about()) is None:
            raise NoSpeciesModel
        return EmbeddingFile(self._database.folder, about)

    def classifiers(self) -> dict[int, Classifier]:
        rows = self._database.rows("SELECT id, description FROM classifiers")
        return {one: Classifier(*json.loads(description)) for one, description in rows}

    def classifier_id(self, classifier: Classifier) -> int:
        description = json.dumps(classifier, sort_keys=True)
        find = "SELECT id FROM classifiers WHERE description = ?"
        if not self._database.value(find, description):
            sql = insert_sql("classifiers", ["description"], "INSERT OR IGNORE")
            self._database.change(sql, description)
        return self._database.value(find, description)

    def put(
        self,
        recording_id: int,
        part: int,
        embeddings: Embeddings,
        classifier_id: int,
        entries: np.ndarray,
    ) -> None:
        """A part that was analysed before keeps its place in the file."""
        with self._database.write(durable=False) as connection:
            own = "SELECT position FROM named_parts WHERE recording_id = ? AND part = ?"
            end = "SELECT position + windows FROM named_parts ORDER BY position DESC LIMIT 1"
            if (position := self._database.value(own, recording_id, part)) is None:
                position = self._database.value(end) or 0
            file, memos = self.file(), Memos(self._database)
            untouched = file.state() == memos.get(_FILE_STATE, [])
            file.write(position, embeddings)
            if untouched:
                memos.set(_FILE_STATE, file.state())
            place = recording_id, part, position, len(embeddings.scale), classifier_id
            connection.execute(_PUT, (*place, checksum(blob := entries.tobytes()), blob))
            connection.execute("DELETE FROM lost_parts WHERE position = ?", (position,))

    def replace_entries(self, places: Places, entries: Iterable[np.ndarray]) -> None:
        rows = zip(
            *(column.tolist() for column in places), map(np.ndarray.tobytes, entries), strict=True
        )
        with self._database.write(durable=False) as connection:
            connection.executemany(_PUT, ((*row[:-1], checksum(row[-1]), row[-1]) for row in rows))

    def places(self) -> Places:
        """All of them, in the order of the file."""
        lists = ", ".join(f"group_concat({column})" for column in _COLUMNS)
        found = Places(*map(numbers, self._database.rows(f"SELECT {lists} FROM named_parts")[0]))
        return found.only(np.argsort(found.positions))

    def since(self, last_id: int) -> Iterator[tuple[int, Places, np.ndarray, np.ndarray]]:
        """What was stored after `last_id`: the newest id, parts, entry counts and all entries."""
        while True:
            found = self._entries(f"id > ? ORDER BY id LIMIT {_PARTS_A_READ}", last_id)
            if (last_id := found[0]) is None:
                return
            yield found

    def entries_at(self, positions: np.ndarray) -> tuple[Places, np.ndarray, np.ndarray]:
        """Parts in the order of the file, their entry counts, and all their entries."""
        return self._entries(
            f"position IN {ID_LIST} ORDER BY position LIMIT -1", id_list(positions)
        )[1:]

    def pending(self) -> dict[int, list[int]]:
        """By recording, the parts whose audio is there and whose embeddings are not."""
        with self._database.read():
            places, lost = self.places(), self.lost()
            sql = f"SELECT id, clip_count FROM recordings WHERE {READABLE}"
            recordings = self._database.rows(sql)
        kept = places.only(~np.isin(places.positions, lost))
        done = set(zip(kept.recording_ids.tolist(), kept.parts.tolist(), strict=True))
        return {
            one: parts
            for one, clips in recordings
            if (parts := [n for n in range(windows.part_count(clips)) if (one, n) not in done])
        }

    def lost(self) -> np.ndarray:
        return numbers(self._database.value("SELECT group_concat(position) FROM lost_parts"))

    def forget(self, recording_id: int) -> None:
        """Its audio may have been edited, so it is analysed again."""
        self._database.change(
            "INSERT OR IGNORE INTO lost_parts (position) "
            "SELECT position FROM named_parts WHERE recording_id = ?",
            recording_id,
        )

    def check_file(self, *, always: bool = False) -> None:
        """Find the embeddings that are damaged or gone, if anything else has touched their file."""
        file, memos = self.file(), Memos(self._database)
        if (state := file.state()) != memos.get(_FILE_STATE, []) or always:
            self.measure(self.places(), lambda rows: rows.scale[:, None], patient=True)
            memos.set(_FILE_STATE, state)

    def measure(self, places: Places, measure: Measure, *, patient: bool = False) -> np.ndarray:
        """A row for each window of these parts, which are in the file's order. NaN if it has none.

        Parts that turn out to be lost are noted, to be analysed again.
        """
        if not len(places.positions):
            return np.zeros((0, 1), np.float32)
        start, stop = int(places.positions[0]), int(places.positions[-1] + places.windows[-1])
        values, whole = self.file().measure(measure, start, stop)
        if stop - start > places.windows.sum():
            rows = expand_ranges(places.positions - start, places.windows)
            values, whole = values[rows], whole[rows]
        if not whole.all():
            self._note_lost(np.unique(np.repeat(places.positions, places.windows)[~whole]), patient)
        return values

    def of_clip(self, clip: Clip) -> tuple[np.ndarray, Embeddings] | None:
        """When its windows start, in seconds, and their embeddings. None if it has none."""
        recording, about = clip.recording, self._sounds.about()
        place = clip.id - recording.first_clip
        part = place // windows.CLIPS_A_PART
        sql = "SELECT position FROM named_parts WHERE recording_id = ? AND part = ?"
        if about is None or (position := self._database.value(sql, recording.id, part)) is None:
            return None
        seconds = about.window_seconds
        count = windows.window_count(recording.frames, recording.rate, seconds)
        own = windows.windows_between(place, place + 1, recording.clip_count, count, seconds)
        shift = position - int(windows.first_window(part * windows.CLIPS_A_PART, seconds))
        rows, whole = self.file().read(own.start + shift, own.stop + shift)
        if not whole.all():
            self._note_lost([position], patient=False)
        return (np.array(own) * seconds, rows) if whole.all() and rows.scale.any() else None

    def _note_lost(self, positions: Iterable[int], patient: bool) -> None:
        sql = f"INSERT OR IGNORE INTO lost_parts (position) SELECT value FROM {ID_LIST}"
        if patient:
            self._database.change(sql, id_list(positions))
        elif not self._database.in_transaction:
            with suppress(ProjectError), self._database.impatient():
                self._database.change(sql, id_list(positions))

    def _entries(self, which: str, parameter: object) -> tuple[int, Places, np.ndarray, np.ndarray]:
        lists = ", ".join(f"group_concat({column})" for column in (*_COLUMNS, "length(entries)"))
        [(newest, total, packed, *columns)] = self._database.rows(
            f"SELECT max(id), sum(checksum), CAST(group_concat(entries, '') AS BLOB), {lists} "
            f"FROM (SELECT * FROM named_parts WHERE {which})",
            parameter,
        )
        *places, sizes = map(numbers, columns)
        if (sizes % ENTRY.itemsize).any() or checksum(packed or b"") != (total or 0):
            raise DamagedProject(self._database.folder, "its species have been overwritten")
        entries = np.frombuffer(packed or b"", ENTRY)
        return newest, Places(*places), sizes // ENTRY.itemsize, entries
