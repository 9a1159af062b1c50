"""A made-up season in which the species have been named."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import birdnet
from benchmarks.projects import RATE, made_up_project
from benchmarks.recordings import write_audio
from birdcore.project.species.embeddings import Embeddings
from birdcore.project.species.parts import ENTRY, Classifier
from birdcore.species import store
from birdcore.species.windows import CLIPS_A_PART

SPECIES = 300
SOUNDS_A_CLIP = 12  # that score 0.01 or more; a real dawn has about as many
_LINKS_TO_A_FILE = 1000


def private_user(folder: Path) -> None:
    """This process and its children have BirdNET, and none of the real user's settings."""
    for name in ("DATA", "CONFIG", "STATE"):
        os.environ[f"XDG_{name}_HOME"] = str(folder / name)
    store.install(birdnet.folder())


def named_season(folder: Path, hours: int, site_count: int = 20) -> Path:
    """Its sites record for five minutes an hour. The audio is hard links to a few files."""
    model, rng = store.species_model(), np.random.default_rng(0)
    with made_up_project(
        folder / "season",
        recordings=12 * hours,
        clips_each=CLIPS_A_PART,
        sites=site_count,
        labels=hours,
    ) as project:
        sites = enumerate(project.sites.all())
        project.sites.save(
            [replace(one, latitude=43 + n / site_count * 2, longitude=3) for n, one in sites]
        )
        project.sounds.adopt(model)
        birds, likelihood = model.range_scores(np.array([[43, 3, -1]]))
        ids = project.sounds.known().ids
        local = np.array(
            [ids[birds[one].casefold()] for one in np.argsort(-likelihood[0])[:SPECIES]]
        )
        stamp = project.named.classifier_id(Classifier(model.about.id, {}))
        kinds = [Embeddings.of(rng.gamma(0.5, 0.7, (100, model.about.width))) for _ in range(199)]
        with project.database.write():
            for number, recording in enumerate(project.recordings.all()):
                if number % _LINKS_TO_A_FILE == 0:
                    original = write_audio(folder / f"original-{number}.wav", 300, RATE)
                    os.utime(original, ns=(0, recording.mtime_ns))
                recording.path.parent.mkdir(parents=True, exist_ok=True)
                recording.path.hardlink_to(original)
                project.named.put(recording.id, 0, kinds[number % 199], stamp, _entries(local, rng))
        project.database.change("UPDATE recordings SET size = ?", original.stat().st_size)
    return project.folder


def _entries(sound_ids: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    entries = np.zeros((CLIPS_A_PART, SOUNDS_A_CLIP), ENTRY)
    entries["clip"], entries["windows"] = np.arange(CLIPS_A_PART)[:, None], 3
    steps = rng.integers(1, SPECIES // SOUNDS_A_CLIP, entries.shape).cumsum(axis=1)
    entries["sound"] = sound_ids[(steps + rng.integers(SPECIES, size=(CLIPS_A_PART, 1))) % SPECIES]
    entries["probability"] = -np.sort(-0.01 * 100 ** (rng.random(entries.shape) ** 2.5), axis=1)
    return entries.ravel()
