"""Naming species, beside BirdNET itself; and the window on a season that has been named.

It needs 4 GB of free disk and about six minutes. `--quick` uses small inputs.
"""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import birdnet
from benchmarks.recordings import write_audio
from benchmarks.scoring import (
    BIRDCORE,
    QUICK,
    Row,
    against_score,
    peak_megabytes,
    printed,
    settle,
    speed,
    timed,
)
from benchmarks.season import named_season, private_user
from benchmarks.table import print_table
from benchmarks.window import run_scene
from birdcore.species import store
from birdcore.workflows.parallel import default_workers
from birdcore.workflows.species.naming import name_paths

QUARTER = 60 if QUICK else 1800


def largest_difference(path: Path) -> tuple[float, float]:
    """From the makers' probabilities; and the seconds that their package took."""
    began = time.perf_counter()
    theirs = birdnet.makers_probabilities(path, default_workers())
    taken, ours, model = time.perf_counter() - began, np.zeros_like(theirs), store.species_model()
    places = {sound: place for place, sound in enumerate(model.sounds)}
    for file in name_paths([path], model, min_probability=1e-4):
        for start, _, sound, probability in file.detections:
            ours[int(start) // 3, places[sound]] = probability
    return float(np.abs(ours - theirs).max()), taken


def naming(folder: Path) -> Iterator[Row]:
    audio, seconds = folder / "audio", 4 * QUARTER
    short = write_audio(audio / "short.wav", QUARTER // 3, 48_000, seed=1)
    long = write_audio(audio / "long.wav", seconds - QUARTER // 3, 48_000)
    settle()
    before = printed("benchmarks.birdnet", 5, default_workers())
    taken = timed([BIRDCORE, "score", "--species", audio])
    peer = max(before, printed("benchmarks.birdnet", 5, default_workers()))
    yield f"`score --species`, {seconds / 3600:g} h of 48 kHz WAV", speed(seconds, taken), ""
    yield "The stock network alone, one worker a core", f"{peer:,.0f}× real time", ""
    yield "`score --species` against that", f"{seconds / taken / peer:.2f}×", "2.5×, toward 4×"
    difference, package = largest_difference(short)
    yield f"The `birdnet` package end to end, {QUARTER // 180} min", speed(QUARTER / 3, package), ""
    yield "Largest difference from its probabilities", f"{difference:.4f}", "0.002"
    added = timed([BIRDCORE, "add", "--species", folder / "project", audio])
    yield "`add --species`", against_score(added, taken), "within 15%"
    window = printed("benchmarks.scoring_window", audio, folder / "window", birdnet.folder())
    yield "From the open window", against_score(window, taken), "within 15%"
    peaks = " and ".join(f"{peak_megabytes('--species', path):.0f}" for path in (short, long))
    yield "Peak memory, the short file and one 11 times as long", f"{peaks} MB", "under 1 GB"
    shutil.rmtree(audio)


def season(folder: Path) -> Iterator[Row]:
    project = named_season(folder, hours=20 if QUICK else 2000)
    files = (path for path in project.rglob("*.*") if "backups" not in path.parts)
    size = sum(path.stat().st_size for path in files)
    yield "Disk, outside the backups", f"{size / 1e9:.2f} GB", "under 3 GB"
    settle()
    run_scene("launch", project)  # the range model's answers are worked out once
    began = time.time()
    yield "Launch to first clip", f"{float(run_scene('launch', project)[0]) - began:.2f} s", "2 s"
    yield from map(json.loads, run_scene("species", project, 60))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        private_user(Path(scratch))
        print_table(row for measure in (naming, season) for row in measure(Path(scratch)))


if __name__ == "__main__":
    main()
