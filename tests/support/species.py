"""The test copy of BirdNET, and real birds to name with it."""

import csv
from functools import cache

import numpy as np
import soundfile
import soxr

from benchmarks.birdnet import RATE
from birdcore.project.clips import ClipIndex

CETTIS, NIGHTINGALE, TURTLE_DOVE = "Cettia cetti", "Luscinia megarhynchos", "Streptopelia turtur"
LANGUEDOC = {"latitude": 43.6, "longitude": 3.7}


@cache
def species_by_item(shared):
    found = {}
    with (shared / "corpus" / "train" / "species.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            found.setdefault(row["itemid"], set()).add(row["scientific_name"])
    return found


def clips_with(shared, name):
    """Ten seconds each at 48 kHz, in which people heard this species; the least crowded first."""
    for item, names in sorted(species_by_item(shared).items(), key=lambda pair: len(pair[1])):
        if name in names:
            [path] = (shared / "corpus" / "train").rglob(f"{item}.*")
            samples, rate = soundfile.read(path, dtype="float32")
            yield np.resize(soxr.resample(samples, rate, RATE), 10 * RATE)


def write_birds(shared, folder):
    """Two sites. Each recording has a clip of each bird, and then one of hiss."""
    birds = [clips_with(shared, name) for name in (CETTIS, NIGHTINGALE, TURTLE_DOVE)]
    hiss = np.random.default_rng(0).normal(0, 0.002, 10 * RATE)
    for name in ("Marsh/20240510_050000", "Marsh/20240511_050000", "Wood/20240510_050000"):
        (path := folder / f"{name}.wav").parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.concatenate([*map(next, birds), hiss]), RATE)
    return folder


def scores_of(project, name):
    return ClipIndex(project, name).probability
