"""The clips that the model would learn most from: doubtful, and unlike one another."""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.review.ranking import order_by, rank_within

SPREAD_CLIPS = 50_000  # the most doubtful, which are spread over recordings
COMPARED_CLIPS = 1000  # the first of those, whose sounds are compared
VARIED_CLIPS = 300  # how many are chosen from them: more than are labelled between retrainings
LABELLED_COMPARED = 500
SAME_RECORDING_DISCOUNT = 0.9  # of a clip's doubt, each time its rank in its recording doubles
# Likeness falls by a factor of e over this share of the mean cosine distance between the clips.
LIKENESS_REACH = 0.25
SHORTEST_REACH = 0.04  # or one shower would be split ever more finely


def order_by_doubt(index: ClipIndex, rows: np.ndarray) -> np.ndarray:
    """Reorder scored `rows`, so that one rain shower does not fill the head of the queue."""
    rows = rows[order_by(np.abs(index.probability[rows] - 0.5))]
    head = rows[:SPREAD_CLIPS]
    doubt = 1.001 - 2 * np.abs(index.probability[head] - 0.5)
    doubt *= SAME_RECORDING_DISCOUNT ** np.log2(1 + rank_within(index.recording_id[head]))
    order = order_by(doubt, descending=True)
    compared = order[:COMPARED_CLIPS]
    labelled = np.flatnonzero(index.label >= 0)
    clips = np.append(head[compared], labelled[:: len(labelled) // LABELLED_COMPARED + 1])
    vectors = index.project.scores.embeddings_of(
        index.recording_id[clips], index.clip_id[clips], index.target
    )
    if len(compared) and vectors.any():
        likeness = _likeness(vectors.astype(np.float32) / 127, len(compared))
        order[:COMPARED_CLIPS] = compared[_varied(doubt[compared], likeness)]
    rows[:SPREAD_CLIPS] = head[order]
    return rows


def _likeness(vectors: np.ndarray, candidates: int) -> np.ndarray:
    """From 0 to 1, of every clip (rows) to each of the first `candidates` (columns)."""
    distance = np.maximum(1 - vectors @ vectors[:candidates].T, 0)
    np.fill_diagonal(distance, 0)
    reach = max(LIKENESS_REACH * distance[:candidates].mean(), SHORTEST_REACH)
    return np.exp(distance / -reach)


def _varied(doubt: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """Again and again, take the clip that stands for the most doubt that nothing yet stands for.

    A clip stands for others as far as it sounds like them, and so do the labelled clips, which
    are the last rows of `likeness`. An oddity teaches little, and a repeat nothing.
    """
    likeness, labelled = np.split(likeness, [len(doubt)])
    covered = labelled.max(axis=0, initial=0)
    gain = doubt @ np.maximum(likeness - covered[:, None], 0)
    waiting = np.ones(len(doubt), bool)
    taken = np.empty(min(VARIED_CLIPS, len(doubt)), np.intp)
    for place in range(len(taken)):
        taken[place] = best = np.argmax(np.where(waiting, gain * doubt * (1 - covered), -np.inf))
        waiting[best] = False
        nearer = np.flatnonzero(likeness[best] > covered)
        before, after = covered[nearer, None], likeness[best, nearer, None]
        gain -= doubt[nearer] @ (likeness[nearer].clip(before, after) - before)
        covered[nearer] = likeness[best, nearer]
    return np.append(taken, np.flatnonzero(waiting))
