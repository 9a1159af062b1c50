"""What any of a project's models makes of chosen clips. The project's own scores are left alone."""

import numpy as np

from birdcore.detection.head import Head
from birdcore.detection.model import Model
from birdcore.logits import sigmoid
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.heard import highest_by_clip, windows_of_clips
from birdcore.project.models import StoredModel
from birdcore.project.species.embeddings import head_measure
from birdcore.project.targets import BIRD
from birdcore.species.evidence import bird_probability
from birdcore.workflows.clip_features import clip_probabilities

_MOST_CLIPS_PICKED_OUT = 20_000  # beyond that, going through all the embeddings is quicker


def probabilities_of(
    index: ClipIndex, stored: StoredModel, rows: np.ndarray, progress: Progress | None = None
) -> np.ndarray:
    """For ascending rows; NaN where neither the audio nor the embeddings can be had."""
    lift = _head_logits(index, head, rows) if (head := stored.head()) else None
    if stored.network_id is None:
        assert lift is not None
        return sigmoid(lift)
    network = stored_network_scores(index, stored.network_id, rows, progress)
    return with_evidence(index, rows, network, lift, stored.network_gain)


def stored_network_scores(
    index: ClipIndex, stamp: int, rows: np.ndarray, progress: Progress | None = None
) -> np.ndarray:
    """The project's own, where this network gave them."""
    scores, stamps = index.network_scores
    scores = np.where(stamps[rows] == stamp, scores[rows], np.nan)
    if (missing := np.isnan(scores)).any():
        model = index.project.models.get(stamp).load()
        scores[missing] = network_scores(index, model, rows[missing], progress)
    return scores


def network_scores(
    index: ClipIndex, model: Model, rows: np.ndarray, progress: Progress | None = None
) -> np.ndarray:
    scores, clip_ids = np.full(len(rows), np.nan), index.clip_id[rows]
    for clip_id, score in clip_probabilities(index.project, clip_ids, model, progress):
        scores[clip_ids.searchsorted(clip_id)] = score
    return scores


def with_evidence(
    index: ClipIndex,
    rows: np.ndarray,
    network: np.ndarray,
    lift: np.ndarray | None = None,
    gain: float = 1,
) -> np.ndarray:
    if index.target != BIRD:
        return network
    return bird_probability(network, index.heard.likeliest_bird[rows], lift, gain)


def _head_logits(index: ClipIndex, head: Head, rows: np.ndarray) -> np.ndarray:
    if index.project.sounds.about() is None:
        return np.full(len(rows), np.nan)
    if len(rows) > _MOST_CLIPS_PICKED_OUT:
        return highest_by_clip(index, head_measure(head))[rows]
    windows = windows_of_clips(index, rows)
    return windows.highest(head_measure(head)(windows.embeddings)[:, 0])
