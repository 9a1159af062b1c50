"""The model inputs and scores of chosen clips, for training and evaluation."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from functools import partial

import numpy as np

from birdcore.audio.errors import UnreadableAudio
from birdcore.detection.model import Model
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.features.settings import FeatureSettings
from birdcore.progress import Progress
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.workflows.feature_cache import FeatureCache
from birdcore.workflows.parallel import thread_pool
from birdcore.workflows.recording_audio import open_recording

STAGE = "Reading clips"

_CLIPS_A_JOB = 16

_Job = tuple[Recording, list[int]]


def clip_features(
    project: Project,
    clip_ids: Iterable[int],
    settings: FeatureSettings,
    progress: Progress | None = None,
    *,
    workers: int | None = None,
) -> Iterator[tuple[int, np.ndarray]]:
    """(clip id, `model_input`) in order of id, leaving out clips whose audio cannot be had."""
    progress = progress or Progress()
    wanted = sorted(set(map(int, clip_ids)))
    work = partial(_features, FeatureCache(project, settings), settings)
    done = 0
    progress.report(STAGE, done, len(wanted))
    with thread_pool(lambda: nullcontext(work), workers) as pool:
        for (_, ids), found in pool.map(_jobs(project, wanted), progress):
            yield from found
            done += len(ids)
            progress.report(STAGE, done, len(wanted))


def clip_probabilities(
    project: Project, clip_ids: Iterable[int], model: Model, progress: Progress | None = None
) -> Iterator[tuple[int, float]]:
    """(clip id, probability) for the same clips. The project's own scores are left alone."""
    scorer = Scorer(model)
    for clip_id, features in clip_features(project, clip_ids, model.features, progress):
        yield clip_id, scorer.score(features).probability


def _jobs(project: Project, clip_ids: list[int]) -> Iterator[_Job]:
    place = 0
    while place < len(clip_ids):
        recording = project.recordings.of_clip(clip_ids[place])
        ids = [n for n in clip_ids[place : place + _CLIPS_A_JOB] if n in recording.clip_ids]
        place += len(ids)
        yield recording, ids


def _features(
    cache: FeatureCache, settings: FeatureSettings, job: _Job
) -> list[tuple[int, np.ndarray]]:
    recording, clip_ids = job
    if recording.state is State.CHANGED:
        return []
    found, audio = [], None
    with ExitStack() as to_close:
        for clip_id in clip_ids:
            clip = clip_id - recording.first_clip
            with suppress(UnreadableAudio):
                if (features := cache.clip(recording, clip)) is None:
                    audio = audio or to_close.enter_context(open_recording(recording))
                    samples = audio.read_apart(*recording.bounds[clip])
                    features = model_input(samples, audio.rate, settings)
                    cache.keep_clip(recording, clip, features)
                found.append((clip_id, features))
    return found
