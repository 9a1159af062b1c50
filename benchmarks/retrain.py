"""From the click on Retrain to the new model: python -m benchmarks.retrain"""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile
import typer

from benchmarks.table import print_table
from birdcore.errors import Cancelled
from birdcore.progress import Progress, Update
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.training.scenes.birds import bird_call
from birdcore.workflows.add import add_folders
from birdcore.workflows.retrain import retrain

RATE, CLIPS_A_FILE = 48_000, 10


def _record(folder: Path, clips: int) -> None:
    """Every second clip has a bird."""
    rng = np.random.default_rng(1)
    for number in range(clips // CLIPS_A_FILE):
        samples = 0.01 * rng.standard_normal((CLIPS_A_FILE, 10 * RATE), np.float32)
        for clip in samples[::2]:
            call = bird_call(rng, RATE, "song")
            clip[RATE : RATE + len(call)] += 0.05 * call
        soundfile.write(folder / f"{number}.wav", samples.ravel(), RATE)


def _seconds_to_cancel(project: Project) -> float:
    asked = 0.0

    def cancel_once_training(update: Update) -> None:
        nonlocal asked
        if update.loss is not None:
            asked = time.perf_counter()
            progress.cancel()

    progress = Progress(cancel_once_training)
    with suppress(Cancelled):
        retrain(project, progress=progress)
    return time.perf_counter() - asked


def main(quick: bool = False) -> None:
    targets = {200: 30} if quick else {200: 30, 2000: 90}
    rows = []
    with tempfile.TemporaryDirectory() as audio, tempfile.TemporaryDirectory() as folder:
        _record(Path(audio), max(targets))
        with Project.create(folder) as project:
            add_folders(project, [audio])
            for labels, limit in targets.items():
                project.labels.add(range(1, labels + 1, 2), Label.PRESENT)
                project.labels.add(range(2, labels + 1, 2), Label.ABSENT)
                began = time.perf_counter()
                retrain(project)
                seconds = time.perf_counter() - began
                rows.append((f"Retrain, {labels:,} labels", f"{seconds:.1f} s", f"under {limit} s"))
            rows.append(("Cancel", f"{_seconds_to_cancel(project):.2f} s", "under 2 s"))
    print_table(rows)


if __name__ == "__main__":
    typer.run(main)
