"""Ranking a project by how much each clip sounds like an example."""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.review.ranking import order_by


def rank_by_likeness(
    index: ClipIndex, example: np.ndarray, model_id: int, *, limit: int | None = None
) -> np.ndarray:
    """Clip ids by the cosine between their embeddings and `example`, closest first.

    Only embeddings made by the model `model_id` are compared: another's mean something else.
    """
    likeness = np.full(len(index), np.nan, np.float32)
    direction = example.astype(np.float32)
    for clip_ids, vectors in index.project.scores.embedding_blocks(model_id):
        products = vectors.astype(np.float32) @ direction  # embeddings all have one length
        usable = index.contains(clip_ids)
        zero = np.flatnonzero(products == 0)
        usable[zero] &= vectors[zero].any(axis=1)
        likeness[index.rows(clip_ids[usable])] = products[usable]
    rows = np.flatnonzero(~np.isnan(likeness))
    return index.clip_id[rows[order_by(likeness[rows], descending=True)[:limit]]]
