"""The labels that a model may be trained on."""

from dataclasses import dataclass

import numpy as np

from birdcore.detection.card import clip_key
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.project.targets import BIRD
from birdcore.training.splits import Placed

FEWEST_PER_CLASS = 3


@dataclass(frozen=True)
class TrainingLabels:
    clip_ids: np.ndarray  # ascending
    keys: np.ndarray  # as a model's card names them
    placed: Placed

    def only(self, clip_ids: np.ndarray) -> "TrainingLabels":
        rows = self.clip_ids.searchsorted(clip_ids)
        placed = Placed(*(column[rows] for column in self.placed))
        return TrainingLabels(self.clip_ids[rows], self.keys[rows], placed)


def _decided(project: Project, target: str) -> tuple[np.ndarray, np.ndarray]:
    """Clip ids and whether the target is present: nothing unsure, nothing kept for validation."""
    clip_ids, labels, _ = project.labels.current(target)
    usable = (labels != Label.UNSURE) & ~np.isin(clip_ids, project.samples.clip_ids(target))
    return clip_ids[usable], labels[usable] == Label.PRESENT


def training_labels(project: Project, target: str) -> TrainingLabels:
    rows = []
    recording: Recording | None = None
    for clip_id, present in zip(
        *(column.tolist() for column in _decided(project, target)), strict=True
    ):
        if recording is None or clip_id not in recording.clip_ids:
            recording = project.recordings.of_clip(clip_id)
        if recording.state is not State.CHANGED:
            key = clip_key(recording.fingerprint, recording.clip(clip_id).start)
            position = clip_id - recording.first_clip
            rows.append((clip_id, key, recording.fingerprint, position, present))
    table = np.array(rows, object).reshape(-1, 5).T
    placed = Placed(table[2].astype(str), table[3].astype(int), table[4].astype(bool))
    return TrainingLabels(table[0].astype(int), table[1].astype(str), placed)


def missing_labels(project: Project, target: str = BIRD) -> str | None:
    """What the user must label before training can start, or None."""
    return shortfall(_decided(project, target)[1], target)


def shortfall(present: np.ndarray, target: str) -> str | None:
    counts = {Label.PRESENT: int(present.sum()), Label.ABSENT: int((~present).sum())}
    needs = [
        f'{FEWEST_PER_CLASS - count} more labelled "{label.title(target)}"'
        for label, count in counts.items()
        if count < FEWEST_PER_CLASS
    ]
    if not needs:
        return None
    return (
        f"Training needs at least {FEWEST_PER_CLASS} clips of each kind: {' and '.join(needs)}. "
        "Unsure clips and those in the validation sample do not count."
    )
