"""Find similar: from a clip, or from a box drawn on one."""

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.scorer import Scorer
from birdcore.errors import BirdcoreError
from birdcore.features.logmel import band_centres
from birdcore.features.model_input import model_input
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.review.similar import rank_by_likeness
from birdcore.workflows.recording_audio import open_recording

SHOWN = 2000
SHORTEST_EXAMPLE_SECONDS = 1.0


def similar_to_clip(index: ClipIndex, clip_id: int, *, limit: int | None = SHOWN) -> np.ndarray:
    """Clip ids: this clip, then the most alike."""
    rows = index.rows([clip_id])
    model_id = _model_id(index, index.recording_id[rows[0]])
    scores = index.project.scores
    [example] = scores.embeddings_of(index.recording_id[rows], index.clip_id[rows], index.target)
    if not example.any():
        raise BirdcoreError("This clip has no sound to compare with.")
    ranked = rank_by_likeness(index, example, model_id, limit=limit)
    return np.append(clip_id, ranked[ranked != clip_id])[:limit]


def similar_to_box(index: ClipIndex, box: Box, *, limit: int | None = SHOWN) -> np.ndarray:
    """Clip ids, most alike first. The model hears only the box's time and band."""
    model_id = _model_id(index, box.recording_id)
    model = index.project.models.get(model_id).load()
    recording = index.project.recordings.get(box.recording_id)
    middle = (box.start + box.end) / 2
    half = np.clip(box.end - box.start, SHORTEST_EXAMPLE_SECONDS, 3 * CLIP_SECONDS) / 2
    start, stop = (max(0, round(edge * recording.rate)) for edge in (middle - half, middle + half))
    with open_recording(recording) as audio:
        features = model_input(audio.read(start, stop), recording.rate, model.features)
    centres = band_centres(model.features)
    outside = (centres < (box.low_hz or 0)) | (centres > (box.high_hz or np.inf))
    if outside.all():
        raise BirdcoreError(
            f"The model hears {centres[0]:,.0f} to {centres[-1]:,.0f} Hz. "
            "Draw a taller box within that range."
        )
    # Sound outside the band becomes steady, which to the model is background.
    features[:, outside] = np.percentile(features[:, outside].astype(np.float32), 20, axis=0)
    return rank_by_likeness(index, Scorer(model).score(features).embedding, model_id, limit=limit)


def _model_id(index: ClipIndex, recording_id: int) -> int:
    model_id = index.project.scores.embedding_model(recording_id, index.target)
    if model_id is None:
        raise BirdcoreError("This recording has not been scored yet. Try again when it has.")
    return model_id
