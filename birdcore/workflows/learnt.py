"""Which of a project's clips a model has learnt from, and so may not be judged on."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.card import clip_key
from birdcore.project.clip_table import ClipTable
from birdcore.project.models import StoredModel


def learnt_by(clips: ClipTable, models: Iterable[StoredModel]) -> np.ndarray:
    """True for each clip that one of these models, or an ancestor, trained on, and its copies."""
    learnt = np.zeros(len(clips), bool)
    for starts in map(_training_starts, models):
        for recording in clips.project.recordings.with_fingerprints(starts) if starts else ():
            samples = [
                *starts.get(recording.fingerprint, ()),
                *starts.get(recording.sound or "", ()),
            ]
            places = np.array(samples) // (CLIP_SECONDS * recording.rate)
            its_own = learnt[clips.rows_of_recording(recording.original_id or recording.id)]
            its_own[places[places < len(its_own)]] = True
    return learnt


def with_neighbours(clips: ClipTable, marked: np.ndarray) -> np.ndarray:
    """A sound can run across the edge between two clips."""
    joined = clips.recording_id[1:] == clips.recording_id[:-1]
    near = marked.copy()
    near[1:] |= marked[:-1] & joined
    near[:-1] |= marked[1:] & joined
    return near


@lru_cache(maxsize=32)
def _training_starts(stored: StoredModel) -> dict[str, list[int]]:
    """The first sample of each training clip, by its recording's fingerprint."""
    starts = defaultdict(list)
    for key in stored.load().card.trained_on:
        fingerprint, _, start = key.rpartition(":")
        if start.isdecimal() and len(start) < 18:
            starts[fingerprint].append(int(start))
    return dict(starts)


def cross_validated(clips: ClipTable, stored: StoredModel, rows: np.ndarray) -> np.ndarray:
    """What a model made of these clips when they were left out of its training; NaN for others."""
    checked = stored.load().card.cross_validated
    names = dict(clips.project.recordings.fingerprints_by_id()) if checked else defaultdict(str)
    places = zip(clips.recording_id[rows].tolist(), clips.start[rows].tolist(), strict=True)
    found = (checked.get(clip_key(names[recording], start)) for recording, start in places)
    return np.array([one if isinstance(one, float) else np.nan for one in found])
