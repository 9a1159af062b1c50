"""Retraining targets as heads on the species model's embeddings. No audio is read."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from birdcore.detection.card import ModelCard, now
from birdcore.detection.head import Head
from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.features.settings import DEFAULT
from birdcore.logits import log_odds
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.heard import ClipWindows
from birdcore.project.models import StoredModel
from birdcore.project.targets import BIRD
from birdcore.results.takeover import Change, first_scale
from birdcore.species.evidence import bird_probability, with_species
from birdcore.species.learning import Lesson
from birdcore.species.model import NoSpeciesModel
from birdcore.training.splits import checking_folds, usable_folds
from birdcore.workflows.model_scores import stored_network_scores
from birdcore.workflows.parallel import default_workers, tuned_for_clips
from birdcore.workflows.retrain.labels import Teaching, TrainingLabels, shortfall
from birdcore.workflows.retrain.material import Material
from birdcore.workflows.retrain.outcome import (
    Contest,
    RetrainOutcome,
    Scores,
    keep,
    origin_of,
    project_mark,
)

STAGE = "Learning from your labels"
MOST_OF_A_KIND = 1000
_FOLDS = 4
_PRIOR_FLOOR = -8.0
# How much what is learnt weighs against the prior. For a species it is half that with few labels.
_WEIGHT, _HALF_AT_LABELS, _BIRD_WEIGHT = 3.0, 5, 1.5

Pair = tuple[np.ndarray, np.ndarray]  # for the labelled clips or windows, and for the sample's


def retrain_heads(
    index: ClipIndex, teaching: Teaching, wanted: Mapping[str, TrainingLabels], progress: Progress
) -> list[RetrainOutcome]:
    """`index` is that of `bird`. The heads are measured together, which makes many quick."""
    clip_ids = np.unique(np.concatenate([labels.clip_ids for labels in wanted.values()]))
    material = Material(index, clip_ids, progress)
    heard = clip_ids[material.labelled.clip]
    usable = {name: one.only(np.intersect1d(one.clip_ids, heard)) for name, one in wanted.items()}
    usable = {name: one for name, one in usable.items() if not shortfall(one.placed.present, name)}
    if not usable:
        raise BirdcoreError(
            "Too few labelled clips can be analysed. If they have moved, relink them."
        )
    with index.project.database.write():
        pupils = [Pupil(material, target, labels) for target, labels in usable.items()]
    with tuned_for_clips(), ThreadPoolExecutor(default_workers()) as threads:
        priors = material.logits([one.prior for one in pupils], threads)
        learning = threads.map(lambda pupil, prior: pupil.learn(prior, teaching), pupils, priors)
        taught = []
        for pair in zip(pupils, learning, strict=True):
            taught.append(pair)
            progress.report(STAGE, len(taught), len(pupils))
        heads = [head for pupil, learnt in taught for head in (learnt.head(1), *pupil.rivals())]
        logits = iter(material.logits(heads, threads))
    entries = [pupil.entry(learnt, *islice(logits, 3)) for pupil, learnt in taught]
    progress.check()
    with index.project.database.write():
        return [keep(index.project, *entry) for entry in entries]


class Learnt(NamedTuple):
    prior: Head  # at its share
    layer: tuple[np.ndarray, float]
    windows: ClipWindows  # of the labelled clips
    before: np.ndarray  # each window's logit under the prior
    checked: np.ndarray  # what is added to that by a head that did not learn from it
    share: float
    gain: float  # of the network's logit

    def head(self, part: float) -> Head:
        """With this part of what has been learnt."""
        prior, (weights, bias) = self.prior, self.layer
        return prior.with_learnt(
            prior.weights[:, 0] + part * weights, prior.biases[0] + part * bias
        )

    def cross_validated(self, part: float) -> np.ndarray:
        return self.windows.highest(self.before + part * self.checked)


class Pupil:
    """One target on its way to a new head. For `bird`, that adds to the network's logit."""

    def __init__(self, material: Material, target: str, labels: TrainingLabels) -> None:
        self._material, self._labels, self._index = material, labels, material.index
        self._project = project = material.index.project
        self._target, about = project.targets.get(target), project.sounds.about()
        assert about
        self._about, self._empty = about, Head.empty(about.embedder, about.width)
        self._rows = material.index.rows(labels.clip_ids)
        self._places = material.labelled_rows.searchsorted(self._rows)
        self._origin = self._find_origin()
        self._active = project.models.active(target)
        prior = self._head_of(self._origin)
        self.prior = replace(prior, floor=max(prior.floor, _PRIOR_FLOOR))
        self._threshold = float(log_odds(np.array(self._target.threshold)))

    def learn(self, prior: Pair, teaching: Teaching) -> Learnt:
        """Fit a head to all the labels, and try one on each fold that it did not learn from."""
        material, placed = self._material, self._labels.placed
        gain = self._origin.network_gain if self._origin else 0
        sample = prior[1] + gain * self._network_term(material.sample_rows)[material.sample.clip]
        if np.isnan(sample).all():
            raise BirdcoreError("The recordings have not been scored yet. Retrain when they have.")
        share = 1 / max(float(np.nanstd(sample)), 0.5)
        own = np.flatnonzero(np.isin(material.labelled.clip, self._places))
        clip = self._places.searchsorted(material.labelled.clip[own])
        windows = material.labelled._replace(
            clip=clip, start=material.labelled.start[own], clips=len(self._rows)
        )
        points, before, beliefs = (
            material.placed[own],
            prior[0][own] * share,
            material.sample.highest(sample),
        )
        folds = usable_folds(placed, checking_folds(placed, _FOLDS))
        masks = [*(training for _, training in folds), np.ones(len(self._rows), bool)]
        if self._target.name == BIRD:
            rehearsal, means = material.rehearsal(beliefs), windows.means(points)
            found = [rehearsal.direction(means[mask], placed.present[mask]) for mask in masks]
            weight = _BIRD_WEIGHT
        else:
            boxes, seconds = teaching.boxes[self._target.name], self._about.window_seconds
            boxed = material.boxed(windows, self._rows, boxes, seconds)
            lesson = Lesson(
                points, clip, placed.present[clip], boxed, before, float(np.mean(beliefs > 0))
            )
            found = [lesson.direction(mask[clip]) for mask in masks]
            rarer = int(np.bincount(placed.present).min())
            weight = _WEIGHT * rarer / (rarer + _HALF_AT_LABELS)
        directions = material.space.standardised(np.array(found).T) * weight
        learnt, checked = points @ directions, np.full(len(clip), np.nan, np.float32)
        for column, (held, _) in enumerate(folds):
            checked[held[clip]] = learnt[held[clip], column]
        layer = material.space.layer(directions[:, -1])
        return Learnt(
            self.prior.rescaled(share, 0), layer, windows, before, checked, share, gain * share
        )

    def rivals(self) -> tuple[Head, Head]:
        return self._head_of(self._active), self._head_of(self._origin)

    def entry(
        self, learnt: Learnt, new: Pair, old: Pair, start: Pair
    ) -> tuple[Model, Contest, Scores]:
        """What `keep` takes, from the logits of the new head and of its `rivals`."""
        origin, part = self._scores_of(self._origin, start), 1.0
        contest = Contest(
            self._labels, self._threshold, Change.HEAD, self._scores_of(self._active, old)
        )
        contest = replace(contest, start=origin if self._origin != self._active else None)
        if origin and self._target.name == BIRD:
            # The network may be right already, so the head counts in full only on evidence.
            against, whole = replace(contest, old=origin), self._raw(learnt, new, 1)
            slope, offset = against.old_scale(whole)
            trust = against.trial(whole.rescaled(slope, offset), origin).trust()
            part = trust * slope * learnt.share / (trust * slope * learnt.share + 1 - trust)
            new = new[0], part * new[1] + (1 - part) * learnt.share * start[1]
        checked, (fitted, others) = learnt.cross_validated(part), self._by_clip(new)
        if contest.old and (self._origin or self._target.threshold != 0.5):
            slope, offset = contest.old_scale(self._raw(learnt, new, part))
        else:
            seen = np.where(np.isnan(checked), fitted, checked)
            slope, offset = first_scale(seen, self._labels.placed.present, others)
        gain = learnt.gain * slope
        scores = self._final(checked * slope + offset, others * slope + offset, gain, self._origin)
        return self._model(learnt.head(part).rescaled(slope, offset), gain), contest, scores

    def _raw(self, learnt: Learnt, new: Pair, part: float) -> Scores:
        """The whole model's scores, before they are put on a scale."""
        labelled, others = (learnt.gain * self._network_term(rows) for rows in self._both_rows())
        return Scores(labelled + learnt.cross_validated(part), others + self._by_clip(new)[1])

    def _find_origin(self) -> StoredModel | None:
        """A species' first version is the species model's own, so that it can be rolled back."""
        project, name = self._project, self._target.name
        active = project.models.active(name)
        if active and (active.embedder or name == BIRD):
            origin = (
                origin_of(project, active, project.models.all(name)) if active.embedder else active
            )
            return None if origin == active and self._is_from_nothing(active) else origin
        if (head := project.sounds.own_head(name)) is None:
            known = project.sounds.known()
            if known.ids.get(name.casefold()) in known.places:
                raise NoSpeciesModel(f"no copy of this project's species model, {self._about.name}")
            return None
        card = replace(self._card(), name=self._about.name, data="None of this project's labels")
        return project.models.add(
            Model(card, DEFAULT, b"", b"", head=head), name, activate=not active
        )

    def _is_from_nothing(self, stored: StoredModel) -> bool:
        card = stored.load().card
        return not card.parent and card.settings.get("project") == project_mark(self._project)

    def _head_of(self, stored: StoredModel | None) -> Head:
        return (stored and stored.head()) or self._empty

    def _both_rows(self) -> Pair:
        return self._rows, self._material.sample_rows

    def _by_clip(self, logits: Pair) -> Pair:
        material = self._material
        others = material.sample.highest(logits[1])
        others[np.isin(material.sample_rows, self._rows)] = np.nan
        return material.labelled.highest(logits[0])[self._places], others

    def _network(self, stored: StoredModel, rows: np.ndarray) -> np.ndarray:
        """Audio is read only for labelled clips that it has not scored."""
        assert stored.network_id
        index = self._index if stored.target == BIRD else self._index.for_target(stored.target)
        if rows is self._rows:
            return stored_network_scores(index, stored.network_id, rows)
        scores, stamps = index.network_scores
        return np.where(stamps[rows] == stored.network_id, scores[rows], np.nan)

    def _network_term(self, rows: np.ndarray) -> np.ndarray:
        if not (self._origin and self._origin.network_id):
            return np.zeros(len(rows))
        logit = log_odds(self._network(self._origin, rows))
        return with_species(logit, self._index.heard.likeliest_bird[rows])

    def _scores_of(self, stored: StoredModel | None, logits: Pair) -> Scores | None:
        if stored is None:
            return None
        labelled, others = self._by_clip(logits)
        if not stored.embedder:
            labelled, others = labelled * 0, others * 0
        scores = self._final(labelled, others, stored.network_gain, stored)
        return scores._replace(trained_on=stored.load().card.trained_on)

    def _final(
        self, labelled: np.ndarray, others: np.ndarray, gain: float, stored: StoredModel | None
    ) -> Scores:
        """From a head's logits by clip, to those of the whole model."""
        if not (stored and stored.network_id):
            return Scores(labelled, others)
        whole = []
        for rows, lift in zip(self._both_rows(), (labelled, others), strict=True):
            probability = self._network(stored, rows)
            if stored.target == BIRD:
                probability = bird_probability(
                    probability, self._index.heard.likeliest_bird[rows], lift, gain
                )
            whole.append(np.where(np.isnan(lift), np.nan, log_odds(probability)))
        return Scores(whole[0], whole[1])

    def _card(self) -> ModelCard:
        about = self._about
        return ModelCard(
            *("", self._target.name, f"head on {about.name}", now(), 0),
            credits=(about.credit,),
            licence=about.licence,
        )

    def _model(self, head: Head, gain: float) -> Model:
        if self._origin is None:
            return Model(self._card(), DEFAULT, b"", b"", head=head)
        parent, card = self._origin.load(), self._card()
        card = replace(
            card,
            architecture=parent.card.architecture,
            parent=self._origin.name,
            settings={"parent_id": parent.id, "head_on": self._about.name},
            credits=tuple(dict.fromkeys((*parent.card.credits, *card.credits))),
            trained_on=parent.card.trained_on,
        )
        return replace(
            parent, card=card, head=head, network_gain=float(gain) if parent.network else 1.0
        )
