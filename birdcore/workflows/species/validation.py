"""How far each species has been validated, and the one sample that serves them all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.targets import BIRD, NO_OTHERS
from birdcore.results.community.sightings import Community, Source, Species
from birdcore.results.interval import Interval
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.checklists import species_shares
from birdcore.results.validation.estimator import Check, interval_of
from birdcore.workflows.species.evidence import Evidence
from birdcore.workflows.validation import enlarge_sample, validation_of

CHECKLISTS_SIZE = 200
HEADER = (
    *("scientific_name", "common_name", "validated", "threshold", "verdicts"),
    *(
        f"{name}{end}"
        for name in ("precision", "presence", "recall")
        for end in ("", "_low", "_high")
    ),
)


class Validated(NamedTuple):
    species: Species
    check: Check
    presence: Interval | None  # the share of the clips with sound that hold it
    recall: Interval | None


def checklist_validation(index: ClipIndex) -> Validation:
    """The sample for `bird`. A clip is answered once every bird in it has been named."""
    project = index.project
    birds = validation_of(project, index if index.target == BIRD else index.for_target(BIRD))
    closed = project.labels.no_other_birds(birds.sample.clip_ids)
    labels = np.where(birds.labels == Label.UNSURE, Label.UNSURE, Label.NONE)
    is_closed = np.isin(birds.clip_ids, closed)
    labels[is_closed] = birds.labels[is_closed] != Label.ABSENT
    listed = project.labels.current(NO_OTHERS, birds.sample.clip_ids).clip_ids
    deliberate = np.union1d(birds.labelled_for_sample, listed)
    return replace(birds, labels=labels, labelled_for_sample=deliberate, known=birds.known[:0])


def checklist_queue(index: ClipIndex, more: int | None = None) -> np.ndarray:
    """The clips that wait, after drawing `more`; by default, some are drawn if none waits."""
    index = index.for_target(BIRD)
    if more or not len(checklist_validation(index).waiting):
        size = min(CHECKLISTS_SIZE, int(index.has_sound.sum()) // 3 + 1)
        enlarge_sample(index.project, index, more or size)
    return checklist_validation(index).waiting


def validated_species(
    evidence: Evidence, community: Community, sample: Validation | None = None
) -> list[Validated]:
    sample = sample or checklist_validation(evidence.index)
    presence = recall = np.full((len(community.species), 3), np.nan)
    if len(sample.answered) and community.species:
        presence, recall = _shares(evidence, community, sample)
    return [
        Validated(
            one,
            evidence.checks.get(one.name, Check()),
            *(interval_of(figure[place]) if one.is_bird else None for figure in (presence, recall)),
        )
        for place, one in enumerate(community.species)
    ]


def validation_rows(table: Sequence[Validated]) -> Iterator[Sequence[object]]:
    for one, check, *others in table:
        figures = (figure or [np.nan] * 3 for figure in (check.precision, *others))
        yield (
            *(one.name, one.title, "yes" if one.validated else "no", round(one.threshold, 6)),
            *(check.verdicts, *(round(value, 5) for figure in figures for value in figure)),
        )


def _shares(
    evidence: Evidence, community: Community, sample: Validation
) -> tuple[np.ndarray, np.ndarray]:
    index, clips = evidence.index, np.bincount(sample.strata[sample.covered])
    stratum_of = np.full(len(index), -1)
    stratum_of[index.rows(sample.clip_ids[sample.answered])] = sample.strata[sample.answered]

    def count(rows: np.ndarray, species: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(community.species), len(clips) + 1), int)
        np.add.at(counts, (species, stratum_of[rows]), 1)
        return counts[:, :-1]

    heard = (community.source == Source.PERSON) & (stratum_of[community.detected.rows] >= 0)
    rows, species = (column[heard] for column in community.detected)
    thresholds = np.array([one.threshold for one in community.species], np.float32)
    found = community.probability[heard] >= thresholds[species]
    answered = np.bincount(sample.strata[sample.answered], minlength=len(clips)) - count(
        *community.unsure
    )
    presence, recall = species_shares(
        clips, answered, count(rows, species), count(rows[found], species[found])
    )
    # It is in at least the clips in which people have heard it, drawn or not.
    known = (community.source == Source.PERSON) & np.isin(
        index.clip_id, sample.clip_ids[sample.covered]
    )[community.detected.rows]
    least = np.bincount(community.detected.species[known], minlength=len(presence)) / clips.sum()
    presence = np.maximum(presence, least[:, None])
    if not index.heard.is_current()[stratum_of >= 0].all():
        recall[:] = np.nan  # what the model has not heard, it has not missed
    return presence, recall
