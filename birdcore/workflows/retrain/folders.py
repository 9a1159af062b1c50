"""Where training keeps its working files, in the project's cache."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from birdcore.project.project import Project
from birdcore.training.process.driver import TrainingFailed
from birdcore.training.process.folder import TrainingFolder

# What killed runs leave: a job's features can be gigabytes, its checkpoints a few megabytes.
_DAYS_KEPT = {"training-*": 1, ".export-*": 1, "checkpoints-*": 30}


@contextmanager
def job_folder(project: Project) -> Iterator[TrainingFolder]:
    try:
        project.cache_folder.mkdir(exist_ok=True)
        _clear_abandoned(project.cache_folder)
        with tempfile.TemporaryDirectory(
            prefix="training-", dir=project.cache_folder, ignore_cleanup_errors=True
        ) as name:
            yield TrainingFolder(Path(name))
    except OSError as error:
        raise TrainingFailed(f"{error.strerror or error} in {project.cache_folder}") from error


def checkpoint_folder(project: Project, *run: object) -> Path:
    """The same folder exactly when all that describes the run is the same."""
    digest = hashlib.sha256(repr(run).encode()).hexdigest()[:16]
    return project.cache_folder.resolve() / f"checkpoints-{digest}"


def _clear_abandoned(cache: Path) -> None:
    for pattern, days in _DAYS_KEPT.items():
        for left in cache.glob(pattern):
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > days * 24 * 3600:
                    shutil.rmtree(left)
