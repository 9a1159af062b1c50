"""What one worker does, whether it is a thread here or a process on a cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from birdcore.audio.clips import clip_bounds
from birdcore.audio.errors import UnavailableAudio, UnreadableAudio
from birdcore.audio.fingerprint import sound_fingerprint
from birdcore.audio.reader import Audio, open_audio
from birdcore.detection.events import levels_of
from birdcore.detection.model import Model
from birdcore.detection.scorer import EMBEDDING_SIZE, Scorer
from birdcore.features.model_input import model_input
from birdcore.workflows.feature_cache import CLIPS_A_FILE, FeatureCache
from birdcore.workflows.recording_audio import open_recording

if TYPE_CHECKING:
    from birdcore.project.recording import Recording


@dataclass(frozen=True)
class Part:
    """One of the `parts` shares of a file. A long file's are scored by different workers."""

    path: Path
    number: int
    parts: int
    clips: int  # without a `recording`, a guess from the file's size
    recording: "Recording | None" = None
    rate_hint: int | None = None


@dataclass
class Scored:
    """The outcome for a part, or for a whole file once its parts are joined."""

    rate: int = 0
    frames: int = 0
    probabilities: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    embeddings: np.ndarray = field(default_factory=lambda: np.empty((0, EMBEDDING_SIZE), np.int8))
    levels: bytes = b""  # the curve, of a project's recording
    repairs: list[str] = field(default_factory=list)
    error: UnreadableAudio | None = None  # the file cannot be used
    damage: str = ""  # why some clips have NaN for a score
    partly_silent: bool = False  # the other reason for NaN
    sound: str | None = None  # its fingerprint, if the scan left that to whoever decodes it


PartBatch = list[Part]


def into_jobs(parts: Iterable[Part], clips_a_job: int) -> Iterator[PartBatch]:
    """Short files go out together, so that handing out work costs next to nothing."""
    job: PartBatch = []
    clips = 0
    for part in parts:
        job.append(part)
        clips += part.clips
        if clips >= clips_a_job:
            yield job
            job, clips = [], 0
    if job:
        yield job


def parts_of(recording: "Recording") -> Iterator[Part]:
    firsts = range(0, recording.clip_count, CLIPS_A_FILE)
    for number, first in enumerate(firsts):
        clips = min(CLIPS_A_FILE, recording.clip_count - first)
        yield Part(recording.path, number, len(firsts), clips, recording)


def joined(parts: list[Scored]) -> Scored:
    if failed := next((part for part in parts if part.error), None):
        return failed
    whole = parts[0]
    if len(parts) > 1:
        whole = Scored(
            whole.rate,
            whole.frames,
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([part.embeddings for part in parts]),
            b"".join(part.levels for part in parts),
            sorted({repair for part in parts for repair in part.repairs}),
            damage=next((part.damage for part in parts if part.damage), ""),
            partly_silent=any(part.partly_silent for part in parts),
            sound=whole.sound,
        )
    if whole.damage:
        unscored = int(np.isnan(whole.probabilities).sum())
        if unscored == len(whole.probabilities):
            return Scored(error=UnreadableAudio(whole.damage))
        whole.damage += f" {unscored:,} of {len(whole.probabilities):,} clips have no score."
    return whole


class PartReader:
    """Keeps its last file open: the next part is often of the same one."""

    _audio: Audio | None = None

    def _open(self, part: Part) -> Audio:
        if self._audio is None or self._audio.path != part.path:
            self.close()
            if part.recording:
                self._audio = open_recording(part.recording)
            else:
                self._audio = open_audio(part.path, rate_hint=part.rate_hint)
        return self._audio

    def close(self) -> None:
        if self._audio:
            self._audio.close()
            self._audio = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class ScoringWorker(PartReader):
    def __init__(self, model: Model, cache: FeatureCache | None = None) -> None:
        self._scorer = Scorer(model)
        self._settings = model.features
        self._cache = cache

    def __call__(self, job: PartBatch) -> list[Scored]:
        return [self._attempt(part) for part in job]

    def _attempt(self, part: Part) -> Scored:
        try:
            return self._score(part)
        except UnreadableAudio as error:
            self.close()
            return Scored(error=error.with_traceback(None))

    def _score(self, part: Part) -> Scored:
        scored = Scored()
        if recording := part.recording:
            scored.rate, scored.frames = recording.rate, recording.frames
            first = part.number * CLIPS_A_FILE
            if recording.sound is None and not first:
                try:
                    scored.sound = sound_fingerprint(self._open(part))
                except UnreadableAudio:
                    self.close()  # scoring says what is wrong, and needs a fresh decoder
            inputs = self._cached(part, recording, range(first, first + part.clips), scored)
            count = part.clips
        else:
            audio = self._open(part)
            if part.number == 0:
                audio.require_sound()
            scored.rate, scored.frames = audio.rate, audio.frames
            bounds = clip_bounds(audio.frames, audio.rate)
            low, high = (len(bounds) * n // part.parts for n in (part.number, part.number + 1))
            inputs, count = self._fresh(part, bounds[low:high], scored), high - low
        scored.probabilities = np.full(count, np.nan, np.float32)
        scored.embeddings = np.zeros((count, EMBEDDING_SIZE), np.int8)
        for place, features in enumerate(inputs):
            if detection := None if features is None else self._scorer.score(features):
                scored.probabilities[place] = detection.probability
                scored.embeddings[place] = detection.embedding
            if recording:
                start, end = recording.bounds[first + place].tolist()
                seconds = (end - start) / recording.rate
                scored.levels += levels_of(
                    detection.curve if detection else None, seconds
                ).tobytes()
        return scored

    def _cached(
        self, part: Part, recording: "Recording", clips: range, scored: Scored
    ) -> Iterable[np.ndarray | None]:
        if self._cache and (kept := self._cache.run(recording, clips)):
            return kept
        inputs = list(self._fresh(part, recording.bounds[clips.start : clips.stop], scored))
        if self._cache and not (scored.damage or scored.partly_silent):
            self._cache.keep_run(recording, clips.start, [x for x in inputs if x is not None])
        return inputs

    def _fresh(self, part: Part, bounds: np.ndarray, scored: Scored) -> Iterator[np.ndarray | None]:
        for start, end in bounds.tolist():
            audio = self._open(part)
            try:
                samples = audio.read_apart(start, end)
            except UnavailableAudio:
                raise
            except UnreadableAudio as error:
                scored.damage = scored.damage or str(error)
                self.close()  # a decoder may not get over an error
                yield None
            else:
                scored.repairs = sorted({*scored.repairs, *audio.repairs})
                dead = audio.is_dead(samples)
                scored.partly_silent |= dead
                yield None if dead else model_input(samples, audio.rate, self._settings)
