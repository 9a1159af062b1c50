"""Probabilities and embeddings: one array per recording and target, stamped with its model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from birdcore.project.columns import ID_LIST, id_list
from birdcore.project.database import Database
from birdcore.project.targets import BIRD, Targets

_CLIPS_PER_BLOCK = 16384


@dataclass(frozen=True)
class RecordingScores:
    recording_id: int
    probabilities: np.ndarray  # one per clip; NaN where a clip could not be scored
    embeddings: np.ndarray | None = None  # int8, one row per clip; zeros where not scored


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
                connection.execute(
                    "REPLACE INTO scores VALUES (NULL, ?, ?, ?, ?)",
                    (*key, model_id, np.asarray(one.probabilities, "<f4").tobytes()),
                )
                if one.embeddings is not None:
                    connection.execute(
                        "REPLACE INTO embeddings VALUES (NULL, ?, ?, ?, ?)",
                        (*key, model_id, np.asarray(one.embeddings, np.int8).tobytes()),
                    )

    def pending(self, model_id: int) -> list[int]:
        """Ids of the recordings that are present and have no scores from this model."""
        rows = self._database.rows(
            "SELECT id FROM recordings WHERE state = 'ok' AND id NOT IN "
            "(SELECT recording_id FROM scores WHERE model_id = ?) ORDER BY id",
            model_id,
        )
        return [recording_id for (recording_id,) in rows]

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
            block: list[tuple[int, int, bytes]] = []
            clips = 0
            for row in connection.execute(
                "SELECT first_clip, clip_count, vectors FROM embeddings "
                "CROSS JOIN recordings ON recordings.id = recording_id WHERE model_id = ?",
                (model_id,),
            ):
                block.append(row)
                clips += row[1]
                if clips >= _CLIPS_PER_BLOCK:
                    yield _joined(block)
                    block, clips = [], 0
            if clips:
                yield _joined(block)

    def _embedding_target(self, target: str) -> int:
        found = self._targets.get(target)
        return found.id if found.model_id is not None else self._targets.get(BIRD).id


def expand_ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges `first .. first + count`, one after another."""
    return np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def _joined(block: list[tuple[int, int, bytes]]) -> tuple[np.ndarray, np.ndarray]:
    firsts, counts, blobs = zip(*block, strict=True)
    clip_ids = expand_ranges(np.array(firsts), np.array(counts))
    return clip_ids, np.frombuffer(b"".join(blobs), np.int8).reshape(len(clip_ids), -1)
