"""The clips that the model would learn most from: doubtful, and unlike one another."""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.review.ranking import order_by, rank_within

SPREAD_CLIPS = 50_000  # the most doubtful, which are spread over recordings
COMPARED_CLIPS = 1200  # the first of those, whose sounds are compared
VARIED_CLIPS = 400  # how many are chosen from them: more than are labelled between retrainings
LABELLED_COMPARED = 500
# Each is a cost, on the scale of a probability's distance from one half.
SAME_RECORDING_COST = 0.05
SAME_SOUND_COST = 0.5
SAME_SOUND_WITHIN = 0.1  # that cost falls by a factor of e for each such step in cosine distance


def order_by_doubt(index: ClipIndex, rows: np.ndarray) -> np.ndarray:
    """Reorder scored `rows`, so that one rain shower does not fill the head of the queue."""
    rows = rows[order_by(np.abs(index.probability[rows] - 0.5))]
    head = rows[:SPREAD_CLIPS]
    repeats = rank_within(index.recording_id[head])
    cost = np.abs(index.probability[head] - 0.5) + SAME_RECORDING_COST * np.log2(1 + repeats)
    order = order_by(cost)
    compared = order[:COMPARED_CLIPS]
    labelled = np.flatnonzero(index.label >= 0)
    clips = np.append(head[compared], labelled[:: len(labelled) // LABELLED_COMPARED + 1])
    vectors = index.project.scores.embeddings_of(
        index.recording_id[clips], index.clip_id[clips], index.target
    )
    candidates, known = np.split(vectors.astype(np.float32) / 127, [len(compared)])
    order[:COMPARED_CLIPS] = compared[_varied(cost[compared], candidates, known)]
    rows[:SPREAD_CLIPS] = head[order]
    return rows


def _varied(cost: np.ndarray, candidates: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Take the cheapest again and again, charging for likeness to anything taken or `known`."""
    closest = (candidates @ known.T).max(axis=1, initial=0)
    taken = np.empty(min(VARIED_CLIPS, len(cost)), np.intp)
    for place in range(len(taken)):
        repetition = np.exp((closest - 1) / SAME_SOUND_WITHIN)
        taken[place] = best = np.argmin(cost + SAME_SOUND_COST * repetition)
        cost[best] = np.inf
        np.maximum(closest, candidates @ candidates[best], out=closest)
    return np.append(taken, np.flatnonzero(np.isfinite(cost)))
