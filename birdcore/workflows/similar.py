"""Find similar: from a clip, or from a box drawn on one."""

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.scorer import Scorer
from birdcore.errors import BirdcoreError
from birdcore.features.logmel import band_centres
from birdcore.features.model_input import model_input
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.heard import highest_by_clip
from birdcore.review.ranking import order_by
from birdcore.review.similar import rank_by_likeness
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.viewing.playback import band_pass

SHOWN = 2000
SHORTEST_EXAMPLE_SECONDS = 1.0
_OUTSIDE_GAIN = 0.05


def similar_to_clip(index: ClipIndex, clip_id: int, *, limit: int | None = SHOWN) -> np.ndarray:
    """Clip ids: this clip, then the most alike."""
    rows = index.rows([clip_id])
    if query := query_of_clip(index, clip_id):
        ranked = _rank_by_windows(index, query[1], limit)
        return np.append(clip_id, ranked[ranked != clip_id])[:limit]
    model_id = _model_id(index, index.recording_id[rows[0]])
    scores = index.project.scores
    [example] = scores.embeddings_of(index.recording_id[rows], index.clip_id[rows], index.target)
    if not example.any():
        raise BirdcoreError("This clip has no sound to compare with.")
    ranked = rank_by_likeness(index, example, model_id, limit=limit)
    return np.append(clip_id, ranked[ranked != clip_id])[:limit]


def similar_to_box(index: ClipIndex, box: Box, *, limit: int | None = SHOWN) -> np.ndarray:
    """Clip ids, most alike first. The model hears only the box's time and band."""
    if (example := _embedding_of_box(index, box)) is not None:
        return _rank_by_windows(index, example, limit)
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


def query_of_clip(index: ClipIndex, clip_id: int) -> tuple[Box, np.ndarray] | None:
    """The window that stands for a clip, and its embedding, if the species model has heard it.

    That is where the target is likeliest, or else the clip's likeliest species, or else any sound.
    """
    project, clip = index.project, index.project.clip(clip_id)
    if (found := project.named.of_clip(clip)) is None or (about := project.sounds.about()) is None:
        return None
    starts, rows = found
    strength, known = rows.length, project.sounds.known()
    wanted = [known.ids.get(index.target.casefold())]
    wanted += [one.sound_id for one in index.heard.of_clip(int(index.rows(clip_id)), 1)]
    places = [known.places[one] for one in wanted if one in known.places]
    if places and (model := project.sounds.model()):
        strength = model.logits(rows.values, places[:1])[:, 0]
    best = np.where(rows.scale > 0, strength, -np.inf).argmax()
    end = min(float(starts[best]) + about.window_seconds, clip.recording.duration)
    return Box(clip.recording.id, float(starts[best]), end), rows.values[best]


def _embedding_of_box(index: ClipIndex, box: Box) -> np.ndarray | None:
    project = index.project
    if not (index.heard.classifier_id > 0).any() or (model := project.sounds.model()) is None:
        return None
    recording, seconds = project.recordings.get(box.recording_id), model.about.window_seconds
    count = int(np.clip(np.ceil((box.end - box.start) / seconds), 1, 3 * CLIP_SECONDS // seconds))
    first = max(0.0, min((box.start + box.end - count * seconds) / 2, recording.duration - seconds))
    start, length = round(first * recording.rate), seconds * recording.rate
    with open_recording(recording) as audio:
        samples = audio.read(start, start + count * length)
    # What is outside the box is turned down, not off: the model never heard silence.
    inside = band_pass(samples, recording.rate, box.low_hz or 0, box.high_hz or recording.rate)
    times = first + np.arange(len(samples)) / recording.rate
    inside *= np.interp(times, [box.start - 0.2, box.start, box.end, box.end + 0.2], [0, 1, 1, 0])
    samples = (inside + _OUTSIDE_GAIN * samples).astype(np.float32)
    windows = [samples[at : at + length] for at in range(0, len(samples), length)]
    return model.embedder()(windows, recording.rate).mean(axis=0)


def _rank_by_windows(index: ClipIndex, example: np.ndarray, limit: int | None) -> np.ndarray:
    """By the cosine of each clip's closest window."""
    direction = example.astype(np.float32)[:, None]
    likeness = highest_by_clip(
        index, lambda rows: rows.times(direction) / np.maximum(rows.length, 1e-9)[:, None]
    )
    rows = np.flatnonzero(~np.isnan(likeness))
    return index.clip_id[rows[order_by(likeness[rows], descending=True)[:limit]]]


def _model_id(index: ClipIndex, recording_id: int) -> int:
    model_id = index.project.scores.embedding_model(recording_id, index.target)
    if model_id is None:
        raise BirdcoreError("This recording has not been scored yet. Try again when it has.")
    return model_id
