"""Made-up projects of any size, without audio."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.scorer import EMBEDDING_SIZE
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import NewRecording, Recording
from birdcore.project.scores import RecordingScores

RATE = 48_000
FIRST_MORNING = datetime(2024, 5, 1, 4, tzinfo=UTC)


def new_recording(root: Path, name: str, seconds: float = 30, **fields: object) -> NewRecording:
    frames = round(seconds * RATE)
    defaults = {"fingerprint": name, "size": 2 * frames, "mtime_ns": 0, "rate": RATE}
    return NewRecording(root=root, relative_path=name, frames=frames, **defaults | fields)


def unit_embeddings(vectors: np.ndarray) -> np.ndarray:
    return np.round(127 * vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype("i1")


def made_up_project(
    folder: Path,
    *,
    recordings: int = 12,
    clips_each: int = 6,
    sites: int = 3,
    labels: int = 0,
    scored: bool = True,
    seed: int = 0,
) -> Project:
    """Each site records hourly. Labels are drawn from the scores, as if those were calibrated."""
    rng = np.random.default_rng(seed)
    project = Project.create(folder)
    root = project.folder.with_name(f"{project.folder.name}-audio")
    added = project.recordings.add(
        new_recording(
            root,
            f"site-{number % sites + 1}/{number:06d}.wav",
            clips_each * CLIP_SECONDS,
            start_time=FIRST_MORNING + timedelta(hours=number // sites),
            time_source="file name",
        )
        for number in range(recordings)
    )
    probabilities = rng.beta(0.4, 0.8, (recordings, clips_each))
    if scored:
        _score(project, added, probabilities, rng)
    chosen = rng.choice(probabilities.size, labels, replace=False)
    present = rng.random(labels) < probabilities.ravel()[chosen]
    project.labels.add_verdicts(
        Verdict(added[0].first_clip + place, Label(found))
        for place, found in zip(chosen.tolist(), present.tolist(), strict=True)
    )
    return project


def _score(
    project: Project, added: list[Recording], probabilities: np.ndarray, rng: np.random.Generator
) -> None:
    sounds = unit_embeddings(rng.normal(size=(4096, EMBEDDING_SIZE)))
    heard = rng.integers(len(sounds), size=probabilities.shape)
    project.scores.put(
        project.models.active().id,
        (
            RecordingScores(recording.id, scores, sounds[kinds])
            for recording, scores, kinds in zip(added, probabilities, heard, strict=True)
        ),
    )
