"""The project's side of scoring: what is still to do, and keeping what has been done."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from birdcore.audio.errors import UnavailableAudio
from birdcore.audio.reader import PARTLY_SILENT
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.project.scores import RecordingScores
from birdcore.workflows.feature_cache import CLIPS_A_FILE
from birdcore.workflows.recording_audio import ChangedAudio
from birdcore.workflows.score.worker import Part, Scored, parts_of

_LOOK_SECONDS = 2


class PendingRecordings:
    def __init__(
        self, project: Project, model_id: int, first: Callable[[], Iterable[int]] | None
    ) -> None:
        self._project = project
        self._first = first or tuple
        self._model_id = model_id
        self._waiting: OrderedDict[int, int] = OrderedDict()  # clips, by recording id
        self._met: set[int] = set()
        self._revision = -1
        self._looked_at = 0.0
        self.clips = 0  # done and to do
        self._look_for_more()

    def _look_for_more(self) -> None:
        """A scan may be adding recordings meanwhile."""
        if self._waiting and time.monotonic() - self._looked_at < _LOOK_SECONDS:
            return
        self._looked_at, revision = time.monotonic(), self._project.revisions().get("recordings", 0)
        if revision != self._revision:
            self._revision = revision
            for each, clips in self._project.scores.pending(self._model_id).items():
                if each not in self._met:
                    self._met.add(each)
                    self._waiting[each] = clips
                    self.clips += clips

    def parts(self) -> Iterator[Part]:
        while self._waiting:
            ids = self._next_ids()
            recordings = self._project.recordings.get_many(ids)
            for recording in (recordings[recording_id] for recording_id in ids):
                yield from parts_of(recording)
            self._look_for_more()

    def _next_ids(self) -> list[int]:
        """About a job's worth, so that a change of what is wanted first soon takes effect."""
        wanted = (int(each) for each in self._first() if each in self._waiting)
        ids, clips = [], 0
        for recording_id in [*islice(wanted, CLIPS_A_FILE), *islice(self._waiting, CLIPS_A_FILE)]:
            if clips < CLIPS_A_FILE and recording_id in self._waiting:
                ids.append(recording_id)
                clips += self._waiting.pop(recording_id)
        return ids


def store_scores(
    project: Project, model_id: int, outcomes: list[tuple[Part, Scored]]
) -> list[Recording]:
    """Returns the recordings that were scored; the others are listed as problems."""
    stored, scores, problems, failed = [], [], [], []
    for part, scored in outcomes:
        recording = part.recording
        assert recording
        if scored.error is None:
            stored.append(recording)
            scores.append(
                RecordingScores(
                    recording.id,
                    scored.probabilities,
                    scored.embeddings,
                    np.frombuffer(scored.levels, "u1"),
                )
            )
            if scored.repairs:
                problems.append(Problem(part.path, ProblemKind.REPAIRED, " ".join(scored.repairs)))
            if scored.partly_silent:
                problems.append(Problem(part.path, ProblemKind.SILENT, PARTLY_SILENT))
            if scored.damage:
                problems.append(Problem(part.path, ProblemKind.UNREADABLE, scored.damage))
        else:
            failed.append((recording, scored.error))
    if outcomes:
        with project.database.write(durable=False):
            project.scores.put(model_id, scores)
            project.recordings.set_sounds(
                {p.recording.id: one.sound for p, one in outcomes if p.recording and one.sound}
            )
            project.problems.clear((one.path for one in stored), ProblemKind.UNREADABLE)
            project.problems.add(problems)
            for recording, error in failed:
                note_failure(project, recording, error)
    return stored


def note_failure(project: Project, recording: Recording, error: Exception) -> None:
    kind = ProblemKind.CHANGED if isinstance(error, ChangedAudio) else ProblemKind.UNREADABLE
    if isinstance(error, UnavailableAudio):
        kind = ProblemKind.MISSING
        project.recordings.set_state([recording.id], State.MISSING)
    project.problems.add([Problem(recording.path, kind, str(error))])
