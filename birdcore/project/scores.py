"""Probabilities and embeddings: one array per recording and target, stamped with its model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from birdcore.project.errors import DamagedProject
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
from birdcore.project.targets import BIRD, Targets

_CLIPS_PER_BLOCK = 16384
_KEY = ("target_id", "recording_id", "model_id")
_PUT_SCORES = insert_sql("scores", (*_KEY, "probabilities", "checksum"), "REPLACE")
_PUT_CURVE = insert_sql("curves", (*_KEY, "levels", "checksum"), "REPLACE")
_PUT_EMBEDDINGS = insert_sql("embeddings", (*_KEY, "vectors", "checksum"), "REPLACE")


@dataclass(frozen=True)
class RecordingScores:
    recording_id: int
    probabilities: np.ndarray  # one per clip; NaN where a clip could not be scored
    embeddings: np.ndarray | None = None  # int8, one row per clip; zeros where not scored
    levels: np.ndarray | None = None  # see `events.levels_of`


class StoredScores(NamedTuple):
    """Three arrays with a value for each recording, then all their clips' probabilities."""

    last_id: int
    recording_ids: np.ndarray
    model_ids: np.ndarray
    counts: np.ndarray
    probabilities: np.ndarray


class Scores:
    def __init__(self, database: Database, targets: Targets) -> None:
        self._database = database
        self._targets = targets

    def put(self, model_id: int, scored: Iterable[RecordingScores]) -> None:
        """Replace these recordings' scores for the model's target."""
        with self._database.write(durable=False) as connection:
            target_id = self._database.value("SELECT target_id FROM models WHERE id = ?", model_id)
            for one in scored:
                key = (target_id, int(one.recording_id))
                sql = "SELECT clip_count FROM recordings WHERE id = ?"
                clips = connection.execute(sql, key[1:]).fetchone()[0]
                arrays = [a for a in (one.probabilities, one.embeddings) if a is not None]
                if any(len(array) != clips for array in arrays):
                    raise ValueError(f"recording {one.recording_id} has {clips} clips")
                blob = np.asarray(one.probabilities, "<f4").tobytes()
                connection.execute(_PUT_SCORES, (*key, model_id, blob, checksum(blob)))
                if one.embeddings is not None:
                    blob = np.asarray(one.embeddings, np.int8).tobytes()
                    connection.execute(_PUT_EMBEDDINGS, (*key, model_id, blob, checksum(blob)))
                if one.levels is not None:
                    blob = one.levels.tobytes()
                    connection.execute(_PUT_CURVE, (*key, model_id, blob, checksum(blob)))

    def levels(self, model_id: int, recording_id: int) -> np.ndarray | None:
        """None if they are damaged, or the recording was scored before curves were kept."""
        rows = self._database.rows(
            "SELECT levels, checksum FROM curves WHERE recording_id = ?2 AND model_id = ?1 "
            "AND target_id = (SELECT target_id FROM models WHERE id = ?1)",
            *(model_id, int(recording_id)),
        )
        return next(
            (np.frombuffer(blob, "u1") for blob, its in rows if checksum(blob) == its), None
        )

    def forget(self, recording_id: int) -> None:
        self._database.change("DELETE FROM scores WHERE recording_id = ?", recording_id)

    def pending(self, model_id: int) -> dict[int, int]:
        """By id, the clip count of each recording that is present and not scored by this model."""
        sql = (
            f"SELECT id, clip_count FROM recordings WHERE {READABLE} AND id NOT IN "
            "(SELECT recording_id FROM scores WHERE model_id = ?) ORDER BY id"
        )
        return dict(self._database.rows(sql, model_id))

    def since(self, last_id: int, target: str) -> StoredScores:
        """The target's scores that were stored after those read up to `last_id`."""
        # With the plus, SQLite goes through the new rows instead of through all the target's.
        [(newest, total, *lists, packed)] = self._database.rows(
            "SELECT max(id), sum(checksum), group_concat(recording_id), group_concat(model_id), "
            "group_concat(length(probabilities)), CAST(group_concat(probabilities, '') AS BLOB) "
            f"FROM scores WHERE id > ? AND {'+' if last_id else ''}target_id = ?",
            *(last_id, self._targets.get(target).id),
        )
        recording_ids, model_ids, sizes = map(numbers, lists)
        if (sizes % 4).any() or checksum(packed or b"") != (total or 0):
            raise DamagedProject(self._database.folder, "its scores have been overwritten")
        probabilities = np.frombuffer(packed or b"", "<f4")
        return StoredScores(newest or last_id, recording_ids, model_ids, sizes // 4, probabilities)

    def embedding_model(self, recording_id: int, target: str = BIRD) -> int | None:
        """The stamp of a recording's embeddings. An untrained target borrows those of `bird`."""
        return self._database.value(
            "SELECT model_id FROM embeddings WHERE target_id = ? AND recording_id = ?",
            *(self._embedding_target(target), int(recording_id)),
        )

    def embeddings_of(
        self, recording_ids: np.ndarray, clip_ids: np.ndarray, target: str = BIRD
    ) -> np.ndarray:
        """One row per clip, of zeros if it has none. Reads only those rows of each array."""
        with self._database.read() as connection:
            rows = connection.execute(
                "SELECT recording_id, embeddings.id, first_clip, length(vectors) / clip_count "
                "FROM embeddings JOIN recordings ON recordings.id = recording_id "
                f"WHERE target_id = ? AND recording_id IN {ID_LIST}",
                (self._embedding_target(target), id_list(np.unique(recording_ids))),
            )
            stored = {recording_id: rest for recording_id, *rest in rows}
            width = max((size for _, _, size in stored.values()), default=0)
            vectors = np.zeros((len(clip_ids), width), np.int8)
            owners, ids = recording_ids.tolist(), clip_ids.tolist()
            for owner, places in groupby(np.argsort(clip_ids).tolist(), owners.__getitem__):
                if owner in stored:
                    row_id, first_clip, size = stored[owner]
                    with connection.blobopen(
                        "embeddings", "vectors", row_id, readonly=True
                    ) as blob:
                        for place in places:
                            blob.seek((ids[place] - first_clip) * size)
                            vectors[place, :size] = np.frombuffer(blob.read(size), np.int8)
        return vectors

    def embedding_blocks(self, model_id: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Clip ids and their embeddings by one model, a few thousand at a time."""
        with self._database.read() as connection:
            block: list[tuple[int, int, bytes, int]] = []
            clips = 0
            for row in connection.execute(
                "SELECT first_clip, clip_count, vectors, checksum FROM embeddings "
                "CROSS JOIN recordings ON recordings.id = recording_id WHERE model_id = ?",
                (model_id,),
            ):
                block.append(row)
                clips += row[1]
                if clips >= _CLIPS_PER_BLOCK:
                    yield self._joined(block)
                    block, clips = [], 0
            if clips:
                yield self._joined(block)

    def _joined(self, block: list[tuple[int, int, bytes, int]]) -> tuple[np.ndarray, np.ndarray]:
        firsts, counts, blobs, sums = zip(*block, strict=True)
        clip_ids, packed = expand_ranges(np.array(firsts), np.array(counts)), b"".join(blobs)
        if checksum(packed) != sum(sums):
            raise DamagedProject(self._database.folder, "its embeddings have been overwritten")
        return clip_ids, np.frombuffer(packed, np.int8).reshape(len(clip_ids), -1)

    def _embedding_target(self, target: str) -> int:
        found = self._targets.get(target)
        has_network = self._database.value(
            "SELECT embedder = '' FROM models WHERE id = ?", found.model_id
        )
        return found.id if has_network else self._targets.get(BIRD).id
