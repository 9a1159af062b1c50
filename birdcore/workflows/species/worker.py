"""What one worker does to name species, on a thread here or on a cluster."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from birdcore.audio.errors import UnavailableAudio, UnreadableAudio
from birdcore.audio.reader import PARTLY_SILENT
from birdcore.species import windows
from birdcore.species.model import SpeciesModel
from birdcore.species.scores import least_logit, scores_above
from birdcore.species.windows import CLIPS_A_PART
from birdcore.workflows.score.worker import Part, PartBatch, PartReader

_WINDOWS_READ_AT_ONCE = 4


class Naming(NamedTuple):
    model: SpeciesModel
    floor: float  # the least probability that is wanted


@dataclass
class Named:
    """The outcome for a part. Its windows are counted from 0."""

    first_window: int = 0
    duration: float = 0  # of the whole recording, in seconds
    # One value for each window and sound that reaches the floor.
    window: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    place: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    probability: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    embeddings: np.ndarray | None = None  # for a project; zeros where there was nothing to hear
    unread: list[int] = field(default_factory=list)  # damaged, or a dead recorder's zeros
    problem: str = ""  # why
    repairs: list[str] = field(default_factory=list)
    error: UnreadableAudio | None = None  # the file cannot be used


class NamingWorker(PartReader):
    def __init__(self, naming: Naming) -> None:
        self._model, self._least_logit = naming.model, least_logit(naming.floor)
        self._embed = naming.model.embedder()

    def __call__(self, job: PartBatch) -> list[Named]:
        outcomes = [self._attempt(part) for part in job]
        # Together, as short files have only a few windows each.
        ready = [named for named in outcomes if named.embeddings is not None]
        if ready:
            self._name(ready)
        for part, named in zip(job, outcomes, strict=True):
            named.embeddings = named.embeddings if part.recording else None
        return outcomes

    def _attempt(self, part: Part) -> Named:
        try:
            return self._embedded(part)
        except UnreadableAudio as error:
            self.close()
            return Named(error=error.with_traceback(None))

    def _embedded(self, part: Part) -> Named:
        audio, seconds = self._open(part), self._model.about.window_seconds
        count = windows.window_count(audio.frames, audio.rate, seconds)
        if part.recording:
            first, clips = part.number * CLIPS_A_PART, part.recording.clip_count
            own = windows.windows_between(first, first + CLIPS_A_PART, clips, count, seconds)
        else:
            if part.number == 0:
                audio.require_sound()
            own = range(
                *(count * number // part.parts for number in (part.number, part.number + 1))
            )
        named = Named(own.start, audio.frames / audio.rate)
        named.embeddings = np.zeros((len(own), self._model.about.width), np.float32)
        for first in range(0, len(own), _WINDOWS_READ_AT_ONCE):
            if heard := dict(self._sounding(part, own[first:][:_WINDOWS_READ_AT_ONCE], named)):
                named.embeddings[list(heard)] = self._embed(list(heard.values()), audio.rate)
        return named

    def _sounding(self, part: Part, some: range, named: Named) -> Iterator[tuple[int, np.ndarray]]:
        for window in some:
            audio, place = self._open(part), window - named.first_window
            length = self._model.about.window_seconds * audio.rate
            try:
                edges = window * length, (window + 1) * length
                samples = audio.read_channel(*edges, audio.clearest_channel(*edges))
            except UnavailableAudio:
                raise
            except UnreadableAudio as error:
                named.unread.append(place)
                named.problem = str(error)
                self.close()  # a decoder may not get over an error
                continue
            named.repairs = sorted({*named.repairs, *audio.repairs})
            if samples[:64].any() or samples.any():
                yield place, samples
            elif audio.is_dead(samples):
                named.unread.append(place)
                named.problem = named.problem or PARTLY_SILENT

    def _name(self, outcomes: list[Named]) -> None:
        embeddings = np.vstack([named.embeddings for named in outcomes])  # type: ignore[misc]
        window, place, probability = scores_above(self._model, embeddings, self._least_logit)
        start = 0
        for named in outcomes:
            assert named.embeddings is not None
            own = slice(*window.searchsorted([start, start + len(named.embeddings)]))
            named.window, named.place = window[own] - start, place[own]
            named.probability = probability[own]
            start += len(named.embeddings)
