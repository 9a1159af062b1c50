"""Damage that SQLite's own check cannot see: sound pages holding rows that contradict others."""

import sqlite3

import numpy as np

from birdcore.audio.clips import clip_counts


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
    misfit = connection.execute(
        "SELECT 1 FROM scores JOIN recordings ON recordings.id = recording_id "
        "WHERE length(probabilities) != 4 * clip_count UNION ALL "
        "SELECT 1 FROM models WHERE content_id GLOB '*[^0-9A-Za-z_-]*' LIMIT 1"
    ).fetchone()
    return not misfit and clips_fit(*np.array(recordings.fetchall(), np.int64).reshape(-1, 4).T)
