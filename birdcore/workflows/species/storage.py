"""The project's side of naming: what is still to do, and keeping what has been done."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from birdcore.audio.reader import PARTLY_SILENT
from birdcore.progress import Progress
from birdcore.project.clip_table import ClipTable
from birdcore.project.heard import clips_of_windows, rows_of_parts
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.species.embeddings import Embeddings
from birdcore.project.species.parts import ENTRY, FLOOR, UNREAD, Classifier, Places
from birdcore.project.targets import BIRD
from birdcore.species.model import SpeciesModel
from birdcore.species.windows import CLIPS_A_PART, part_count
from birdcore.workflows.score.storage import note_failure
from birdcore.workflows.score.worker import Part
from birdcore.workflows.species.worker import Named, least_logit, scores_above

RESCORING = "Rescoring the species"
# A sound is drawn over the windows that reach this, and this share of its best in the clip.
_HEARD, _SHARE_OF_BEST = 0.1, 0.25
_WINDOWS_RESCORED_AT_ONCE = 10_000

Scores = tuple[np.ndarray, np.ndarray, np.ndarray]  # window, sound id and probability


class PendingParts:
    """Those of the recordings likeliest to hold a bird come first, unless others are wanted."""

    def __init__(self, project: Project, first: Callable[[], Iterable[int]] | None) -> None:
        self._project, self._first = project, first or tuple
        pending = project.named.pending()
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
    """Turns windows' scores into clips', and stores them."""

    def __init__(self, project: Project, model: SpeciesModel) -> None:
        self.unsaved: list[tuple[Part, Named]] = []
        self._project, self._model = project, model
        self._sound_ids = project.sounds.known().ids_by_place
        self._classifier_id = project.named.classifier_id(Classifier(model.about.id, {}))

    def save(self) -> None:
        outcomes, self.unsaved = self.unsaved, []
        project = self._project
        if outcomes:
            with project.database.write(durable=False):
                for part, named in outcomes:
                    self._save(part, named)

    def rescore(self, progress: Progress) -> None:
        """Bring the scores that another classifier gave up to date, from the embeddings."""
        named = self._project.named
        places = named.places()
        places = places.only(
            (places.classifier_ids != self._classifier_id)
            & ~np.isin(places.positions, named.lost())
        )
        if not len(places.positions):
            return
        clips = ClipTable(self._project)
        places = places.only(rows_of_parts(clips, places)[1] > 0)
        batches = np.flatnonzero(np.diff(places.positions // _WINDOWS_RESCORED_AT_ONCE)) + 1
        done, total = 0, int(rows_of_parts(clips, places)[1].sum())
        for positions in np.split(places.positions, batches) if total else ():
            progress.report(RESCORING, done, total)
            some, counts, entries = named.entries_at(positions)
            clip_counts = rows_of_parts(clips, some)[1]
            embeddings = np.nan_to_num(named.measure(some, lambda rows: rows.values, patient=True))
            window, place, probability = scores_above(self._model, embeddings, least_logit(FLOOR))
            kept = entries["sound"] == UNREAD
            owners = np.repeat(np.arange(len(counts)), counts)
            new = self._entries(
                some,
                clip_counts,
                (window, self._sound_ids[place], probability),
                (owners[kept], entries[kept]),
            )
            whole = np.flatnonzero(~np.isin(some.positions, named.lost()))
            stamped = some._replace(classifier_ids=np.full(len(counts), self._classifier_id))
            named.replace_entries(stamped.only(whole), (new[one] for one in whole))
            done += int(clip_counts.sum())

    def _save(self, part: Part, named: Named) -> None:
        project, recording = self._project, part.recording
        assert recording
        if named.error:
            note_failure(project, recording, named.error)
            return
        assert named.embeddings is not None
        if named.problem and named.problem != PARTLY_SILENT:
            project.problems.add([Problem(part.path, ProblemKind.UNREADABLE, named.problem)])
        columns = recording.id, part.number, 0, len(named.embeddings), self._classifier_id
        places, clips = Places(*np.array(columns)[:, None]), np.array([part.clips])
        clip, _ = clips_of_windows(places, clips, self._model.about.window_seconds)
        # A clip with some sound in it is scored on that.
        unheard = np.setdiff1d(clip, np.delete(clip, named.unread))
        unread = np.zeros(len(unheard), ENTRY)
        unread["clip"] = unheard
        scores = named.window, self._sound_ids[named.place], named.probability
        [entries] = self._entries(places, clips, scores, (np.zeros(len(unread), int), unread))
        embeddings = Embeddings.of(named.embeddings)
        project.named.put(recording.id, part.number, embeddings, self._classifier_id, entries)

    def _entries(
        self,
        places: Places,
        clip_counts: np.ndarray,
        scores: Scores,
        kept: tuple[np.ndarray, np.ndarray],
    ) -> list[np.ndarray]:
        """For each part. `kept` has some entries to add, after the part that each belongs to."""
        window, sound, probability = scores
        clip, bit = clips_of_windows(places, clip_counts, self._model.about.window_seconds)
        part = np.repeat(np.arange(len(clip_counts)), places.windows)
        keys, entry = np.unique(
            (part[window] << 24) + (clip[window] << 16) + sound, return_inverse=True
        )
        best = np.zeros(len(keys), np.float32)
        np.maximum.at(best, entry, probability)
        heard = probability >= np.maximum(best * _SHARE_OF_BEST, np.minimum(best, _HEARD))[entry]
        new = np.zeros(len(keys), ENTRY)
        new["clip"], new["sound"], new["probability"] = keys >> 16 & 0xFF, keys & 0xFFFF, best
        new["windows"] = np.bincount(entry, heard << bit[window], len(keys))
        owners, entries = np.r_[keys >> 24, kept[0]], np.concatenate([new, kept[1]])
        order = np.argsort((owners * 256 + entries["clip"]) * 2.0 - entries["probability"])
        return np.split(
            entries[order], np.bincount(owners, minlength=len(clip_counts)).cumsum()[:-1]
        )
