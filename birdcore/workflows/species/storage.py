"""The project's side of naming: what is still to do, and keeping what has been done."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain

import numpy as np

from birdcore.audio.reader import PARTLY_SILENT
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.species.embeddings import Embeddings
from birdcore.project.species.parts import ENTRY, Places
from birdcore.project.targets import BIRD
from birdcore.species.model import SpeciesModel
from birdcore.species.windows import CLIPS_A_PART, part_count
from birdcore.workflows.rescoring.entries import Batch
from birdcore.workflows.rescoring.run import HeadsInUse
from birdcore.workflows.score.storage import note_failure
from birdcore.workflows.score.worker import Part
from birdcore.workflows.species.worker import Named


class PendingParts:
    """Those of the recordings likeliest to hold a bird come first, unless others are wanted."""

    def __init__(
        self,
        project: Project,
        first: Callable[[], Iterable[int]] | None,
        only: Collection[tuple[int, int]] | None = None,
    ) -> None:
        self._project, self._first = project, first or tuple
        pending = project.named.pending()
        if only is not None:
            pending = {
                one: own
                for one in pending
                if (own := [n for n in pending[one] if (one, n) in only])
            }
        scored = project.scores.since(0, BIRD)
        owners = np.repeat(np.arange(len(scored.counts)), scored.counts)
        means = np.bincount(owners, np.nan_to_num(scored.probabilities)) / scored.counts
        likelihood = dict(zip(scored.recording_ids.tolist(), means.tolist(), strict=True))
        order = sorted(pending, key=lambda one: -likelihood.get(one, 0))
        self._waiting = {one: pending[one][::-1] for one in order}
        counts = project.recordings.clip_counts()
        self.clips = sum(_clips_in(counts[one], n) for one in pending for n in pending[one])

    def __iter__(self) -> Iterator[Part]:
        recording = None
        for likeliest in list(self._waiting):
            while likeliest in self._waiting:
                one = int(next(filter(self._waiting.get, chain(self._first(), [likeliest]))))
                number = self._waiting[one].pop()
                if not self._waiting[one]:
                    del self._waiting[one]
                if recording is None or recording.id != one:
                    recording = self._project.recordings.get(one)
                clips = recording.clip_count
                yield Part(
                    recording.path, number, part_count(clips), _clips_in(clips, number), recording
                )


def _clips_in(clip_count: int, part: int) -> int:
    return min(CLIPS_A_PART, clip_count - part * CLIPS_A_PART)


class PartKeeper:
    """Stores what workers have named, with the scores of the heads that are in use."""

    def __init__(self, project: Project, model: SpeciesModel) -> None:
        self.unsaved: list[tuple[Part, Named]] = []
        self._project, self._model = project, model
        self._sound_ids = project.sounds.known().ids_by_place

    def save(self) -> None:
        outcomes, self.unsaved = self.unsaved, []
        project = self._project
        if outcomes:
            with project.database.write(durable=False):
                heads = HeadsInUse(project)
                for part, named in outcomes:
                    self._save(part, named, heads)

    def _save(self, part: Part, named: Named, heads: HeadsInUse) -> None:
        project, recording = self._project, part.recording
        assert recording
        if named.error:
            note_failure(project, recording, named.error)
            return
        assert named.embeddings is not None
        if named.problem and named.problem != PARTLY_SILENT:
            project.problems.add([Problem(part.path, ProblemKind.UNREADABLE, named.problem)])
        columns = recording.id, part.number, 0, len(named.embeddings), heads.classifier_id
        places, clips = Places(*np.array(columns)[:, None]), np.array([part.clips])
        batch = Batch(places, clips, self._model.about.window_seconds)
        # A clip with some sound in it is scored on that.
        unheard = np.setdiff1d(batch.clip, np.delete(batch.clip, named.unread))
        unread = np.zeros(len(unheard), ENTRY)
        unread["clip"] = unheard
        batch.keep(np.zeros(len(unread), int), unread)
        embeddings = Embeddings.of(named.embeddings)
        batch.add(named.window, self._sound_ids[named.place], named.probability)
        if heads.sound_ids:
            logits = np.where(embeddings.scale[:, None] > 0, heads.logits(embeddings), np.nan)
            batch.replace(heads.sound_ids, logits)
        project.named.put(
            recording.id, part.number, embeddings, heads.classifier_id, *batch.entries()
        )
