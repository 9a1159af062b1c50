"""Scoring loose files, or whatever a project's active model has not scored yet."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from birdcore.audio.clips import clip_bounds
from birdcore.audio.discovery import find_recordings
from birdcore.audio.reader import PARTLY_SILENT
from birdcore.detection.model import Model
from birdcore.progress import Progress
from birdcore.workflows.feature_cache import CLIPS_A_FILE, FeatureCache
from birdcore.workflows.parallel import Pool, default_workers
from birdcore.workflows.score.pools import cluster_pool, local_pool
from birdcore.workflows.score.worker import (
    Part,
    PartBatch,
    Scored,
    ScoringWorker,
    into_jobs,
    joined,
)

if TYPE_CHECKING:
    from birdcore.project.project import Project

STAGE = "Scoring"

# About 0.1 s of work for a thread, and 1.5 s for a cluster, whose scheduler costs more a job.
_CLIPS_A_JOB = CLIPS_A_FILE
_CLIPS_A_CLUSTER_JOB = 16 * CLIPS_A_FILE
_TYPICAL_BYTES_A_CLIP = {".flac": 500_000} | dict.fromkeys(
    (".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac"), 160_000
)
_WAV_BYTES_A_CLIP = 960_000
_SAVE_SECONDS = 0.25


@dataclass(frozen=True)
class FileScores:
    path: Path
    rate: int
    bounds: np.ndarray  # start and end of each clip, in samples; empty if the file is unusable
    probabilities: np.ndarray  # NaN for a clip that is damaged, or all zeros
    problem: str = ""  # why the file, or some of its clips, could not be scored
    repairs: tuple[str, ...] = ()


@dataclass
class ScoreSummary:
    recordings: int = 0
    clips: int = 0
    failed: int = 0  # recordings, now listed as problems


def score_paths(
    paths: Iterable[str | PathLike[str]],
    model: Model,
    workers: int | None = None,
    *,
    rate: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[FileScores]:
    """Score files, and the recordings under folders, in order. `rate` is for files without one."""
    progress = progress or Progress()
    parts, given, closed = loose_parts(paths, rate, absolute=bool(scheduler))
    for folder, reason in closed.items():
        yield FileScores(Path(folder), 0, np.empty((0, 2), np.int64), np.empty(0), reason)
    total = sum(part.clips for part in parts)
    for part, scored in _run(parts, lambda: total, model, None, workers, scheduler, progress):
        yield FileScores(
            given[part.path],
            scored.rate,
            clip_bounds(scored.frames, scored.rate or 1),
            scored.probabilities,
            str(scored.error or scored.damage or PARTLY_SILENT * scored.partly_silent),
            tuple(scored.repairs),
        )


def loose_parts(
    paths: Iterable[str | PathLike[str]], rate: int | None, *, absolute: bool
) -> tuple[list[Part], dict[Path, Path], dict[str, str]]:
    """The work; each of its paths as it was given; and why any folder could not be read.

    Workers on a cluster have another working folder, so they need `absolute` paths.
    """
    files: dict[Path, None] = {}
    closed: dict[str, str] = {}
    for path in map(Path, paths):
        found = map(Path, find_recordings(path, closed.__setitem__)) if path.is_dir() else [path]
        files.update(dict.fromkeys(found))
    given = {path.absolute() if absolute else path: path for path in files}
    return [part for path in given for part in _guessed_parts(path, rate)], given, closed


def _guessed_parts(path: Path, rate: int | None) -> list[Part]:
    """Going by size leaves all opening of files to the workers."""
    clips = 1
    with suppress(OSError):  # the worker will say what is wrong
        typical = _TYPICAL_BYTES_A_CLIP.get(path.suffix.lower(), _WAV_BYTES_A_CLIP)
        clips = max(round(path.stat().st_size / typical), 1)
    parts = -(-clips // _CLIPS_A_JOB)
    first = Part(path, 0, parts, -(-clips // parts), rate_hint=rate)
    return [first, *(replace(first, number=number) for number in range(1, parts))]


def score_project(
    project: "Project",
    target: str = "bird",
    *,
    first: Callable[[], Iterable[int]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_scored: Callable[[list[int]], None] | None = None,
    progress: Progress | None = None,
) -> ScoreSummary:
    """Store scores and embeddings as they come, so that a stopped run goes on where it was.

    `first` gives the ids of the recordings wanted soonest, and is asked again all along.
    `on_scored` gets the ids of those just stored.
    """
    # Here, so that scoring loose files does not load the database.
    from birdcore.workflows.score.storage import PendingRecordings, store_scores

    summary = ScoreSummary()
    active = project.models.active(target)
    if project.sounds.about():
        from birdcore.workflows.rescoring.run import rescore_species

        rescore_species(project, progress or Progress())
    if active is None or (stamp := active.network_id) is None:
        return summary
    if not (pending := PendingRecordings(project, stamp, first)).clips:
        return summary
    model = project.models.get(stamp).load()
    cache = None if scheduler else FeatureCache(project, model.features)
    unsaved: list[tuple[Part, Scored]] = []

    def save() -> None:
        batch = unsaved.copy()
        unsaved.clear()
        stored = store_scores(project, stamp, batch)
        summary.recordings += len(stored)
        summary.clips += sum(recording.clip_count for recording in stored)
        summary.failed += len(batch) - len(stored)
        if on_scored and batch:
            on_scored([recording.id for recording in stored])

    saved_at = 0.0
    run = _run(pending.parts(), lambda: pending.clips, model, cache, workers, scheduler, progress)
    try:
        for outcome in run:
            unsaved.append(outcome)
            if time.monotonic() - saved_at > _SAVE_SECONDS:
                save()
                saved_at = time.monotonic()
    finally:
        run.close()
        save()
    return summary


def _run(
    parts: Iterable[Part],
    total: Callable[[], int],
    model: Model,
    cache: FeatureCache | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Generator[tuple[Part, Scored], None, None]:
    """Each file's outcome, with its last part, as soon as it is whole."""
    progress = progress or Progress()
    progress.report(STAGE, 0, total())
    opening: AbstractContextManager[Pool[PartBatch, list[Scored]]]
    if scheduler:
        opening, clips_a_job = cluster_pool(scheduler, ScoringWorker, model), _CLIPS_A_CLUSTER_JOB
    else:
        opening = local_pool(model, cache, workers or default_workers(), total())
        clips_a_job = _CLIPS_A_JOB
    unfinished: dict[Path, list[Scored]] = defaultdict(list)
    done = 0
    with opening as pool:
        for job, outcomes in pool.map(into_jobs(parts, clips_a_job), progress):
            for part, scored in zip(job, outcomes, strict=True):
                done += part.clips
                unfinished[part.path].append(scored)
                if part.number == part.parts - 1:
                    yield part, joined(unfinished.pop(part.path))
            progress.report(STAGE, done, total())
