"""Reviewing without sight of other people's verdicts, and without replacing them."""

from collections.abc import Iterable

import numpy as np

from birdcore.project.actions import IN_FORCE
from birdcore.project.clips import ClipIndex
from birdcore.project.columns import ID_LIST, id_list, storable
from birdcore.project.label import Label


def own_labels(index: ClipIndex, annotator: str) -> np.ndarray:
    """Like `index.label`, from one person's latest verdicts alone, second opinions included."""
    rows = index.project.database.rows(
        "SELECT clip_id, label, max(id) FROM labels "
        f"WHERE target_id = ? AND annotator = ? AND {IN_FORCE} GROUP BY clip_id",
        *(index.project.targets.get(index.target).id, storable(annotator)),
    )
    clip_ids, codes, _ = np.array(rows, np.int64).reshape(-1, 3).T
    listed = index.contains(clip_ids)
    labels = np.full(len(index), Label.NONE, np.int8)
    labels[index.rows(clip_ids[listed])] = codes[listed]
    return labels


def labelled_by_others(index: ClipIndex, clip_ids: Iterable[int], annotator: str) -> set[int]:
    """The clips whose label is someone else's: a blind verdict on one is a second opinion."""
    rows = index.project.database.rows(
        "SELECT clip_id, annotator, label, max(id) FROM labels WHERE target_id = ? "
        f"AND clip_id IN {ID_LIST} AND NOT opinion AND {IN_FORCE} GROUP BY clip_id",
        *(index.project.targets.get(index.target).id, id_list(clip_ids)),
    )
    return {clip for clip, who, label, _ in rows if who != annotator and label != Label.NONE}
