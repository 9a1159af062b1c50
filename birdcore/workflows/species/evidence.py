"""Each clip and species that a person or a program has put forward, and nobody has denied."""

from functools import cached_property

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.targets import BIRD
from birdcore.results.community.sightings import Source
from birdcore.results.validation.estimator import Check
from birdcore.results.validation.sample import LEAST_DETECTION
from birdcore.species.names import Sound
from birdcore.workflows.species.naming import LEAST_LISTED
from birdcore.workflows.species.thresholds import Scored, check


class Evidence:
    """A key is a clip's row and a sound's id in one number."""

    def __init__(self, index: ClipIndex) -> None:
        self.index, project, heard = index, index.project, index.heard
        self.sounds = dict(project.sounds.known().by_id)
        with project.database.read():
            self._ids = dict(project.sounds.known().ids)
            self.closed = self._marked(project.labels.no_other_birds())
            labelled, labels, accepted = self._labels()
            remarked, whole = self._boxes_and_recordings(labelled, labels)
            removed = [self.id_of(one.name) for one in project.targets.removed()]
            targets = {self.id_of(one.name): one.threshold for one in project.targets.all()}
        self.thresholds = np.full(max(self.sounds, default=0) + 1, 0.5, np.float32)
        self.thresholds[list(targets)] = list(targets.values())
        is_bird = np.zeros(len(self.thresholds), bool)
        is_bird[[one for one, sound in self.sounds.items() if sound.is_bird]] = True

        def allowed(keys: np.ndarray) -> np.ndarray:
            return ~(self.closed[keys >> 16] & is_bird[keys & 0xFFFF])

        kept = ~accepted | allowed(labelled)
        yes, remarked = kept & (labels == Label.PRESENT), remarked[allowed(remarked)]
        said = np.r_[labelled[yes], remarked, whole]
        sources = np.r_[
            np.where(accepted[yes], Source.ACCEPTED, Source.PERSON),
            np.full(len(remarked), Source.PERSON),
            np.full(len(whole), Source.RECORDING),
        ].astype(np.int8)
        self.absent = labelled[~accepted & (labels == Label.ABSENT)]
        self.unsure = labelled[labels == Label.UNSURE]

        least = np.minimum(self.thresholds, LEAST_LISTED)
        least[removed] = np.inf
        entries = np.flatnonzero(heard.probability >= least.min())
        entries = entries[heard.probability[entries] >= least[heard.sound_id[entries]]]
        entries = entries[self._usable[heard.row[entries]]]
        rows, sounds, scores = (
            heard.row[entries],
            heard.sound_id[entries],
            heard.probability[entries],
        )
        settled, open_ones = np.r_[labelled, remarked], np.ones(len(rows), bool)
        touched = self.closed.copy()
        touched[settled >> 16] = True
        near = np.flatnonzero(touched[rows])
        keys = keys_of(rows[near], sounds[near])
        open_ones[near] = allowed(keys) & ~np.isin(keys, settled)
        rows, sounds, scores = rows[open_ones], sounds[open_ones], scores[open_ones]
        wanted = ~np.isin(said & 0xFFFF, removed)
        said, sources = said[wanted], sources[wanted]
        self.rows, self.sound_ids = np.r_[rows, said >> 16], np.r_[sounds, said & 0xFFFF]
        self.probability = np.r_[scores, self.scores_of(said)]
        self.detected = np.r_[scores >= self.thresholds[sounds], np.ones(len(said), bool)]
        self.source = np.r_[heard.is_imported[rows].astype(np.int8), sources]

    @property
    def confirmed(self) -> np.ndarray:
        return self.source >= Source.PERSON

    def id_of(self, target: str) -> int:
        """0 for a target that is no species. One that the model does not know is given an id."""
        if (key := target.casefold()) not in self._ids:
            found = self.index.project.targets.get(target)
            self._ids[key] = max(self.sounds, default=0) + 1 if found.common else 0
            if found.common:
                self.sounds[self._ids[key]] = Sound(found.name, found.common, bool(found.is_bird))
        return self._ids[key]

    def scores_of(self, keys: np.ndarray) -> np.ndarray:
        """NaN where the model's is below its floor."""
        heard, touched = self.index.heard, np.zeros(len(self.index), bool)
        touched[keys >> 16] = True
        entries = np.flatnonzero(touched[heard.row]) if len(keys) else np.zeros(0, int)
        stored = keys_of(heard.row[entries], heard.sound_id[entries])
        by_key = dict(zip(stored.tolist(), heard.probability[entries].tolist(), strict=True))
        return np.array([by_key.get(key, np.nan) for key in keys.tolist()], np.float32)

    @cached_property
    def checks(self) -> dict[str, Check]:
        """Of the species that have a sample."""
        index, heard = self.index, self.index.heard
        ids = {name: self.id_of(name) for name in index.project.samples.targets()}
        if not any(ids.values()):
            return {}
        sampled = np.zeros(2**16, bool)
        sampled[list(filter(None, ids.values()))] = True
        entries = np.flatnonzero(sampled[heard.sound_id] & (heard.probability >= LEAST_DETECTION))
        entries = entries[self._usable[heard.row[entries]]]
        entries = entries[np.argsort(heard.sound_id[entries], kind="stable")]
        sounds, found = heard.sound_id[entries], {}
        for name, sound_id in ids.items():
            if sound_id:
                its = entries[slice(*sounds.searchsorted(np.array([0, 1], "u2") + sound_id))]
                its = its[np.argsort(heard.row[its], kind="stable")]
                scored = Scored(name, heard.row[its], heard.probability[its])
                found[name] = check(index, scored, float(self.thresholds[sound_id]))
        return found

    @cached_property
    def _usable(self) -> np.ndarray:
        heard = self.index.heard
        return (heard.is_current() | heard.is_imported) & ~self.index.removed

    def _marked(self, clip_ids: np.ndarray) -> np.ndarray:
        marked = np.zeros(len(self.index), bool)
        marked[self.index.rows(clip_ids[self.index.contains(clip_ids)])] = True
        return marked

    def _labels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Keys, codes, and whether each was accepted in bulk."""
        index, targets = self.index, self.index.project.targets.all()
        target_ids, (clip_ids, labels, accepted) = index.project.labels.of_species()
        ids = np.zeros(max(target_ids.max(initial=0), *(one.id for one in targets)) + 1, np.int64)
        ids[[one.id for one in targets]] = [self.id_of(one.name) for one in targets]
        known = index.contains(clip_ids) & (ids[target_ids] > 0)
        keys = keys_of(index.rows(clip_ids[known]), ids[target_ids[known]])
        return keys, labels[known], accepted[known]

    def _boxes_and_recordings(
        self, labelled: np.ndarray, labels: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Keys for named boxes without a label; and for the first clips of labelled recordings."""
        index, project = self.index, self.index.project
        boxed = [labelled[:0]]
        for target, clip_ids in project.boxed_clips().items():
            if sound_id := self.id_of(target):
                boxed.append(keys_of(index.rows(clip_ids[index.contains(clip_ids)]), sound_id))
        remarked = np.setdiff1d(np.concatenate(boxed), labelled)
        latest = {
            (recording_id, verdict.target): verdict.label
            for recording_id, verdict in project.labels.recording_history()
            if not verdict.undone and verdict.target != BIRD
        }
        placed = np.r_[labelled[labels == Label.PRESENT], remarked] if latest else remarked[:0]
        known = set(keys_of(index.recording_id[placed >> 16], placed & 0xFFFF).tolist())
        whole = []
        for (recording_id, target), label in latest.items():
            rows, sound_id = index.rows_of_recording(recording_id), self.id_of(target)
            is_whole = rows.stop > rows.start and not index.removed[rows].any()
            is_news = sound_id and recording_id << 16 | sound_id not in known
            if label == Label.PRESENT and is_whole and is_news:
                whole.append(rows.start << 16 | sound_id)
        return remarked, np.array(whole, np.int64)


def keys_of(rows: np.ndarray, sound_ids: np.ndarray | int) -> np.ndarray:
    return rows.astype(np.int64) << 16 | sound_ids
