"""The labelled corpus as a scored project, for the benchmarks of queues and of find similar."""

import argparse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import local

import numpy as np

from benchmarks.projects import new_recording
from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.model import Model, load_model, shipped_model
from birdcore.detection.scorer import Detection, Scorer
from birdcore.features.model_input import model_input
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores
from birdcore.workflows.parallel import default_workers
from recipes.corpus import HELD_OUT_SHARE, CorpusClip, read_corpus


@dataclass(frozen=True)
class ScoredCorpus:
    """Each group is one recording. The columns have a row for each of the index's."""

    index: ClipIndex
    source: np.ndarray
    sound: np.ndarray
    has_bird: np.ndarray
    unseen: np.ndarray  # in a group that no shipped model trains on

    @cached_property
    def embeddings(self) -> np.ndarray:
        index = self.index
        return index.project.scores.embeddings_of(index.recording_id, index.clip_id) / 127


def read_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", type=Path, default=Path("../shared/corpus/train"))
    parser.add_argument("--model", type=Path, help="a model file, instead of the shipped model")
    parser.add_argument("--quick", action="store_true", help="a small trial run")
    return parser.parse_args()


def score_corpus(project: Project, options: argparse.Namespace) -> ScoredCorpus:
    model = load_model(options.model) if options.model else shipped_model()
    groups = defaultdict(list)
    for clip in read_corpus(options.corpus)[:: 4 if options.quick else 1]:
        groups[f"{clip.source}/{clip.group}"].append(clip)
    clips = [clip for group in groups.values() for clip in group]
    detections = iter(_detect(model, clips))
    recordings = project.recordings.add(
        new_recording(project.folder, f"{number}.wav", len(group) * CLIP_SECONDS)
        for number, group in enumerate(groups.values())
    )
    scores = []
    for recording in recordings:
        found = [next(detections) for _ in recording.clip_ids]
        probabilities = np.array([one.probability for one in found])
        embeddings = np.array([one.embedding for one in found])
        scores.append(RecordingScores(recording.id, probabilities, embeddings))
    project.scores.put(project.models.add(model, activate=True).id, scores)
    facts = ((one.source, one.sound, one.has_bird, one.in_share(HELD_OUT_SHARE)) for one in clips)
    return ScoredCorpus(ClipIndex(project), *map(np.array, zip(*facts, strict=True)))


def _detect(model: Model, clips: list[CorpusClip]) -> list[Detection]:
    thread = local()

    def prepare() -> None:
        thread.scorer = Scorer(model)

    def detect(clip: CorpusClip) -> Detection:
        return thread.scorer.score(model_input(*clip.read(), model.features))

    with ThreadPoolExecutor(default_workers(), initializer=prepare) as threads:
        return list(threads.map(detect, clips))
