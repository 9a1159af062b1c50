"""The clips that the model would learn most from: doubtful, and unlike one another."""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.review.ranking import order_by, rank_within

SPREAD_CLIPS = 50_000  # the most doubtful, which are spread over recordings
COMPARED_CLIPS = 1200  # the first of those, whose sounds are compared
VARIED_CLIPS = 400  # how many are chosen from them: more than are labelled between retrainings
# Each is a cost, on the scale of a probability's distance from one half.
SAME_RECORDING_COST = 0.05
SAME_SOUND_COST = 0.5


def order_by_doubt(index: ClipIndex, rows: np.ndarray) -> np.ndarray:
    """Reorder scored `rows`, so that one rain shower does not fill the head of the queue."""
    rows = rows[order_by(np.abs(index.probability[rows] - 0.5))]
    head = rows[:SPREAD_CLIPS]
    repeats = rank_within(index.recording_id[head])
    cost = np.abs(index.probability[head] - 0.5) + SAME_RECORDING_COST * np.log2(1 + repeats)
    order = order_by(cost)
    compared = order[:COMPARED_CLIPS]
    clips = head[compared]
    vectors = index.project.scores.embeddings_of(
        index.recording_id[clips], index.clip_id[clips], index.target
    )
    order[:COMPARED_CLIPS] = compared[_varied(cost[compared], vectors)]
    rows[:SPREAD_CLIPS] = head[order]
    return rows


def _varied(cost: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Take the cheapest again and again, charging for likeness to anything already taken."""
    if not embeddings.any():
        return np.arange(len(cost))
    # Doubtful clips all lie near the model's boundary; what tells them apart is the rest.
    vectors = embeddings.astype(np.float32) - embeddings.mean(axis=0, dtype=np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    likeness = np.zeros(len(cost), np.float32)
    cost = cost.copy()
    taken = []
    for _ in range(min(VARIED_CLIPS, len(cost))):
        best = int(np.argmin(cost + SAME_SOUND_COST * likeness))
        taken.append(best)
        cost[best] = np.inf
        np.maximum(likeness, vectors @ vectors[best], out=likeness)
    return np.concatenate([taken, np.flatnonzero(np.isfinite(cost))])
