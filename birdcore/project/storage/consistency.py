"""Damage that SQLite's own check cannot see: sound pages holding rows that contradict others."""

import sqlite3
import zlib

import numpy as np

from birdcore.audio.clips import clip_counts
from birdcore.project.storage.columns import checksum
from birdcore.project.storage.migration import format_version

_OVERWRITTEN = (
    "SELECT 1 FROM scores WHERE checksum != checksum(probabilities) UNION ALL "
    "SELECT 1 FROM named_parts WHERE checksum != checksum(entries) UNION ALL "
    "SELECT 1 FROM embeddings WHERE checksum != checksum(vectors) LIMIT 1"
)


def clips_fit(
    firsts: np.ndarray, counts: np.ndarray, frames: np.ndarray, rates: np.ndarray
) -> bool:
    """Whether each recording, in order, owns as many clip ids as it has clips, and no other's."""
    return bool(
        (rates >= 1).all()
        and (counts == clip_counts(frames, rates)).all()
        and (firsts >= np.append(1, (firsts + counts)[:-1])).all()
    )


def rows_agree(connection: sqlite3.Connection) -> bool:
    recordings = connection.execute(
        "SELECT first_clip, clip_count, frames, rate FROM recordings ORDER BY id"
    )
    connection.create_function("checksum", 1, checksum)
    if format_version(connection) > 1 and connection.execute(_OVERWRITTEN).fetchone():
        return False
    if not all(_is_whole(frame) for (frame,) in connection.execute("SELECT frame FROM draws")):
        return False
    misfit = connection.execute(
        "SELECT 1 FROM scores JOIN recordings ON recordings.id = recording_id "
        "WHERE length(probabilities) != 4 * clip_count UNION ALL "
        "SELECT 1 FROM settings WHERE NOT json_valid(value) UNION ALL "
        "SELECT 1 FROM notes WHERE substr(CAST(text AS BLOB), -1) = x'00' UNION ALL "
        "SELECT 1 FROM models WHERE content_id GLOB '*[^0-9A-Za-z_-]*' LIMIT 1"
    ).fetchone()
    return not misfit and clips_fit(*np.array(recordings.fetchall(), np.int64).reshape(-1, 4).T)


def _is_whole(compressed: bytes) -> bool:
    try:
        zlib.decompress(compressed)
    except zlib.error:
        return False
    return True
