"""A small made-up survey, so that everything can be tried without recordings."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import product
from math import exp
from pathlib import Path

import numpy as np
import soundfile

from birdcore.detection.model import shipped_model
from birdcore.files import replacing
from birdcore.progress import Progress
from birdcore.project.project import Project
from birdcore.project.settings import BOOKMARK, SYNTHETIC
from birdcore.project.targets import BIRD
from birdcore.review.listing import Listing
from birdcore.training.scenes.birds import bird_call
from birdcore.training.scenes.others import other_sound
from birdcore.workflows.places import explaining_write_errors
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.scan.opening import projects_folder
from birdcore.workflows.score import score_paths

NAME = "Demo (synthetic sounds)"
RATE = 16_000
CLIP = 10 * RATE
ZONE = "Europe/London"
FIRST_DAY = datetime(2025, 5, 10)
DAYS = 5
# Clips recorded at each hour: more around dawn, as in real surveys.
SCHEDULE = {0: 1, 3: 2, 4: 3, 5: 4, 6: 3, 7: 3, 8: 2, 11: 2, 14: 2, 17: 2, 20: 2, 22: 1}


@dataclass(frozen=True)
class _Site:
    name: str
    latitude: float
    longitude: float
    liveliness: float
    flat_battery_day: int | None = None


_SITES = (
    _Site("Demo marsh", 52.31, 0.29, 0.75, flat_battery_day=3),
    _Site("Demo meadow", 52.26, 0.20, 0.45),
    _Site("Demo wood", 52.38, 0.36, 1.0),
)


def create_demo(progress: Progress | None = None, *, folder: Path | None = None) -> Path:
    """Make the demo under `folder`, or finish or reuse the one there; return its project's folder.

    The recordings are listed but not scored.
    """
    progress = progress or Progress()
    folder = folder or projects_folder() / "demo"
    sounds = folder / "Synthetic sounds"
    with explaining_write_errors(sounds):
        _record(sounds, progress)
    with Project.create(folder / NAME, exist_ok=True) as project:
        project.settings.set(SYNTHETIC, True)
        for made_up in _SITES:
            site = project.sites.of_folder((sounds / made_up.name).resolve())
            if site.zone is None:
                project.sites.update(
                    replace(site, latitude=made_up.latitude, longitude=made_up.longitude, zone=ZONE)
                )
        if scan(project, [sounds], progress=progress).added:
            _open_on_a_bird(project)
        return project.folder


def _open_on_a_bird(project: Project) -> None:
    """The likeliest clip of a dawn, of which nothing is stored but the place."""
    name = f"{_SITES[-1].name}/synthetic_{FIRST_DAY:%Y%m%d}_050000.flac"
    dawn = next(one for one in project.recordings.all() if one.relative_path == name)
    [scored] = score_paths([dawn.path], shipped_model(), 1)
    clip_id = dawn.clip_ids[int(scored.probabilities.argmax())]
    project.memos.set(BOOKMARK, {"target": BIRD, "listing": Listing().to_json(), "clip": clip_id})


def _record(folder: Path, progress: Progress) -> None:
    rng = np.random.default_rng(0)
    calls = [bird_call(rng, RATE) for _ in range(40)]
    others = [other_sound(rng, RATE) for _ in range(12)]
    wind = _wind(rng, 8 * CLIP)
    plan = [
        (site, day, hour)
        for site, day, hour in product(_SITES, range(DAYS), SCHEDULE)
        if day != site.flat_battery_day
    ]
    for number, (site, day, hour) in enumerate(plan):
        progress.report("Making synthetic sounds", number, len(plan))
        start = FIRST_DAY + timedelta(days=day, hours=hour)
        path = folder / site.name / f"synthetic_{start:%Y%m%d_%H%M%S}.flac"
        if path.exists():
            continue
        rng = np.random.default_rng(number)
        offset = rng.integers(len(wind) // 2)
        sound = wind[offset : offset + SCHEDULE[hour] * CLIP] * np.float32(rng.uniform(0.7, 1.4))
        for clip in sound.reshape(-1, CLIP):
            if rng.random() < site.liveliness * _singing(hour):
                for _ in range(rng.integers(1, 4)):
                    _mix_in(clip, calls, rng)
            if rng.random() < 0.2:
                _mix_in(clip, others, rng)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            soundfile.write(scratch, sound.clip(-1, 1), RATE, "PCM_S8")


def _singing(hour: int) -> float:
    """The chance of a bird in a clip at the liveliest site: a dawn chorus and a lesser dusk one."""
    dawn, dusk = exp(-(((hour - 5.3) / 1.9) ** 2)), exp(-(((hour - 20) / 1.5) ** 2))
    return 0.04 + 0.16 * (5 <= hour <= 20) + 0.78 * dawn + 0.3 * dusk


def _wind(rng: np.random.Generator, length: int) -> np.ndarray:
    gain = 1 / (1 + np.fft.rfftfreq(length, 1 / RATE) / 250)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=length)) * gain)
    return (0.015 * noise / noise.std()).astype(np.float32)


def _mix_in(clip: np.ndarray, sounds: list[np.ndarray], rng: np.random.Generator) -> None:
    sound = sounds[rng.integers(len(sounds))][: len(clip)]
    start = rng.integers(len(clip) - len(sound) + 1)
    clip[start : start + len(sound)] += sound * 10 ** rng.uniform(-1.6, -0.55)
