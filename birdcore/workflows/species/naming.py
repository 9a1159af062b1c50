"""Running the species model over loose files, or over whatever it has not analysed in a project."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from birdcore.progress import Progress
from birdcore.species.model import NoSpeciesModel, SpeciesModel
from birdcore.species.names import Sound
from birdcore.species.windows import CLIPS_A_PART
from birdcore.workflows.parallel import Pool, thread_pool
from birdcore.workflows.score.pools import cluster_pool
from birdcore.workflows.score.runs import loose_parts
from birdcore.workflows.score.worker import Part, PartBatch, into_jobs
from birdcore.workflows.species.worker import Named, Naming, NamingWorker

if TYPE_CHECKING:
    from birdcore.project.project import Project

STAGE = "Naming the species"
LEAST_LISTED = 0.25  # as in BirdNET-Analyzer
_CLIPS_A_CLUSTER_JOB = 4 * CLIPS_A_PART
_SAVE_SECONDS = 0.4


class SpeciesDetection(NamedTuple):
    start: float  # of the window, in seconds
    end: float
    sound: Sound
    probability: float


@dataclass(frozen=True)
class FileSpecies:
    """Of a file, or of the next few minutes of a long one."""

    path: Path
    detections: list[SpeciesDetection]  # by time, then the likeliest first
    problem: str = ""
    repairs: tuple[str, ...] = ()


def name_paths(
    paths: Iterable[str | PathLike[str]],
    model: SpeciesModel,
    workers: int | None = None,
    *,
    min_probability: float = LEAST_LISTED,
    rate: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[FileSpecies]:
    """Name the species in each window of these files, and of those in these folders, in order."""
    parts, given, closed = loose_parts(paths, rate, absolute=bool(scheduler))
    yield from (FileSpecies(Path(folder), [], reason) for folder, reason in closed.items())
    seconds, total = model.about.window_seconds, sum(part.clips for part in parts)
    naming = Naming(model, min_probability)
    for part, named in _run(parts, total, naming, workers, scheduler, progress or Progress()):
        order = np.lexsort((-named.probability, named.window))
        starts = (named.first_window + named.window[order]) * float(seconds)
        columns = starts.tolist(), named.place[order].tolist(), named.probability[order].tolist()
        detections = [
            SpeciesDetection(start, min(start + seconds, named.duration), model.sounds[place], p)
            for start, place, p in zip(*columns, strict=True)
        ]
        problem = str(named.error or named.problem)
        yield FileSpecies(given[part.path], detections, problem, tuple(named.repairs))


def name_project(
    project: "Project",
    model: SpeciesModel | None = None,
    *,
    first: Callable[[], Iterable[int]] | None = None,
    only: Collection[tuple[int, int]] | None = None,
    thorough: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> None:
    """Analyse what has not been, likeliest recordings first. A stopped run goes on where it was.

    The project keeps to `model` from now on; by default to its own, or else to the user's.
    `first` is as in `score_project`. Unless `thorough`, the file of embeddings is checked only if
    something else has written to it. `only` names some parts, by recording id and number.
    """
    # Here, so that naming loose files does not load the database.
    from birdcore.project.species.parts import FLOOR
    from birdcore.species.store import species_model
    from birdcore.workflows.rescoring.run import rescore_species
    from birdcore.workflows.species.storage import PartKeeper, PendingParts

    progress, about = progress or Progress(), project.sounds.about()
    model = model or (project.sounds.model(look_at_source=True) if about else species_model())
    if model is None:
        assert about
        raise NoSpeciesModel(f"no copy of this project's species model, {about.name}")
    if model.about != about:
        project.sounds.adopt(model)
    project.named.check_file(always=thorough)
    keeper = PartKeeper(project, model)
    rescore_species(project, progress)
    if not (pending := PendingParts(project, first, only)).clips:
        return
    saved_at = 0.0
    run = _run(pending, pending.clips, Naming(model, FLOOR), workers, scheduler, progress)
    try:
        with closing(run):
            for outcome in run:
                keeper.unsaved.append(outcome)
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    keeper.save()
                    saved_at = time.monotonic()
    finally:
        keeper.save()


def _run(
    parts: Iterable[Part],
    total: int,
    naming: Naming,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Generator[tuple[Part, Named], None, None]:
    progress.report(STAGE, 0, total)
    opening: AbstractContextManager[Pool[PartBatch, list[Named]]]
    if scheduler:
        opening, clips = cluster_pool(scheduler, NamingWorker, naming), _CLIPS_A_CLUSTER_JOB
    else:  # threads will do: nearly all of the work is outside Python's lock
        opening, clips = thread_pool(partial(NamingWorker, naming), workers), CLIPS_A_PART // 2
    done = 0
    with opening as pool:
        for job, outcomes in pool.map(into_jobs(parts, clips), progress):
            yield from zip(job, outcomes, strict=True)
            done += sum(part.clips for part in job)
            progress.report(STAGE, done, total)
