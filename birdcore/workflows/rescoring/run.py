"""Bringing species' scores up to date with the heads and the species model, from the embeddings."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from birdcore.detection.head import Stack
from birdcore.progress import Progress
from birdcore.project.clip_table import ClipTable
from birdcore.project.heard import rows_of_parts
from birdcore.project.project import Project
from birdcore.project.species.embeddings import Embeddings
from birdcore.project.species.parts import BIRD_HEAD, FLOOR, UNREAD, Classifier, Places
from birdcore.project.targets import BIRD
from birdcore.species.scores import least_logit, scores_above
from birdcore.workflows.parallel import tuned_for_clips
from birdcore.workflows.rescoring.entries import Batch

STAGE = "Rescoring the species"
_WINDOWS_AT_ONCE, _WINDOWS_AT_ONCE_BY_HEADS = 10_000, 2**17


class HeadsInUse:
    """As they are now; with `only`, those of some targets."""

    def __init__(self, project: Project, only: Collection[str] | None = None) -> None:
        about, models, ids = (
            project.sounds.about(),
            project.models.heads(),
            project.sounds.known().ids,
        )
        assert about
        self.classifier = Classifier(about.id, {one.target: one.id for one in models})
        self._project = project
        self._models = [one for one in models if only is None or one.target in only]
        self.sound_ids = [
            BIRD_HEAD if one.target == BIRD else ids[one.target.casefold()] for one in self._models
        ]

    @cached_property
    def classifier_id(self) -> int:
        return self._project.named.classifier_id(self.classifier)

    def logits(self, rows: Embeddings) -> np.ndarray:
        return self._stack.finish(rows.times(self._stack.weights))

    @cached_property
    def _stack(self) -> Stack:
        return Stack([head for one in self._models if (head := one.head())])


def rescore_species(project: Project, progress: Progress) -> None:
    """No audio is read. Where only heads have changed, only they are run."""
    if project.sounds.about() is None:
        return
    named, wanted = project.named, HeadsInUse(project).classifier
    if all(one == wanted for one in named.classifiers().values()):
        return
    places, classifiers, clips = named.places(), named.classifiers(), None
    for number in np.unique(places.classifier_ids).tolist():
        if (had := classifiers[number]) != wanted:
            clips = clips or ClipTable(project)
            its_own = places.only(
                (places.classifier_ids == number) & ~np.isin(places.positions, named.lost())
            )
            with tuned_for_clips():
                _rescore(clips, its_own.only(rows_of_parts(clips, its_own)[1] > 0), had, progress)


def _rescore(clips: ClipTable, places: Places, had: Classifier, progress: Progress) -> None:
    project = clips.project
    named, about, heads = project.named, project.sounds.about(), HeadsInUse(project)
    assert about
    now = heads.classifier.heads
    afresh = had.model != about.id or bool(had.heads.keys() - now.keys() - {BIRD})
    if (model := project.sounds.model() if afresh else None) is None:
        if afresh:
            return
        heads = HeadsInUse(project, [name for name in now if had.heads.get(name) != now[name]])
    size = _WINDOWS_AT_ONCE if model else _WINDOWS_AT_ONCE_BY_HEADS
    done, total = 0, int(rows_of_parts(clips, places)[1].sum())
    edges = np.flatnonzero(np.diff(places.positions // size)) + 1
    for positions in np.split(places.positions, edges) if total else ():
        progress.report(STAGE, done, total)
        some, counts, entries = named.entries_at(positions)
        clip_counts = rows_of_parts(clips, some)[1]
        batch = Batch(some, clip_counts, about.window_seconds)
        kept = entries["sound"] == UNREAD if model else slice(None)
        batch.keep(np.repeat(np.arange(len(counts)), counts)[kept], entries[kept])
        if model:
            values = np.nan_to_num(named.measure(some, lambda rows: rows.values, patient=True))
            window, place, probability = scores_above(model, values, least_logit(FLOOR))
            batch.add(window, project.sounds.known().ids_by_place[place], probability)
        if heads.sound_ids:
            batch.replace(heads.sound_ids, named.measure(some, heads.logits, patient=True))
        new, whole = batch.entries(), np.flatnonzero(~np.isin(some.positions, named.lost()))
        stamped = some._replace(classifier_ids=np.full(len(counts), heads.classifier_id))
        named.replace_entries(stamped.only(whole), (new[one] for one in whole))
        done += int(clip_counts.sum())
