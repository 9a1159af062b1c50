"""The species that a reviewer is shown for a clip, and what else a verdict on one implies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.labels import IMPLIED_QUEUE
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.species.names import checklist

MOST_SUGGESTED = 4
LEAST_SUGGESTED = 0.05
LEAST_IF_UNEXPECTED = 0.5  # a rarity is news, but most such scores are noise


class Suggested(NamedTuple):
    name: str
    probability: float  # NaN if the model did not put it forward
    windows: Sequence[int] = ()  # of the recording, in which it is heard
    unexpected: bool = False


def suggested(index: ClipIndex, row: int) -> list[Suggested]:
    """The clip's likeliest species, unexpected ones last. A target that is a species is first."""
    heard = index.heard.of_clip(row)
    if not heard:
        return []
    sounds = index.known_sounds.by_id
    expected = index.expected.of(row, np.array([one.sound_id for one in heard])).tolist()
    found = [
        Suggested(sounds[one.sound_id].name, one.probability, one.windows, allowed == 0)
        for one, allowed in zip(heard, expected, strict=True)
        if one.sound_id
    ]
    found = [
        one
        for one in found
        if one.probability >= (LEAST_IF_UNEXPECTED if one.unexpected else LEAST_SUGGESTED)
        or one.name == index.target
    ]
    usual = [one for one in found if not one.unexpected or one.name == index.target]
    usual.sort(key=lambda one: one.name != index.target)
    rare = [one for one in found if one not in usual][:1]
    return usual[: MOST_SUGGESTED - len(rare)] + rare


def with_consequences(project: Project, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """A person's verdicts on one target, and the changes that keep their other labels true.

    A bird species makes its clip `bird`, whatever that was; `no_bird` takes the species back.
    """
    own = {one.clip_id: one for one in verdicts if not (one.opinion or one.accepted)}
    implied: list[Verdict] = []
    if own and project.targets.get(verdicts[0].target).is_bird:
        had = project.labels.of_clips(own, BIRD)
        implied += (
            one._replace(target=BIRD, queue=IMPLIED_QUEUE)
            for clip, one in own.items()
            if one.label == Label.PRESENT
            and (clip not in had or had[clip].label != Label.PRESENT or had[clip].accepted)
        )
    elif own and verdicts[0].target == BIRD:
        implied += (
            one._replace(target=target, queue=IMPLIED_QUEUE)
            for clip, one in own.items()
            if one.label == Label.ABSENT
            for target, other in project.labels.on_clip(clip).items()
            if other.label != Label.ABSENT and project.targets.get(target).is_bird
        )
    return [*verdicts, *implied]


def choices_of_target(
    index: ClipIndex, names: Mapping[str, str], own: Sequence[str]
) -> dict[str, str]:
    """Keys by the text to search: `own` targets, the species most heard here, then the rest."""
    heard, sounds = index.heard, index.known_sounds.by_id
    entries = np.flatnonzero(heard.probability >= LEAST_IF_UNEXPECTED / 2)
    entries = entries[index.expected.of(heard.row[entries], heard.sound_id[entries]) != 0]
    counts = np.bincount(heard.sound_id[entries])
    frequent = [
        sounds[one].name for one in np.argsort(-counts)[: np.count_nonzero(counts)].tolist()
    ]
    common = {key: bird.common for key, bird in checklist().birds.items()} | dict(names)
    local = [sounds[one].name for one in index.expected.anywhere()]
    keys = [*(one for one in own if one not in common), *frequent, *own, *local, *names, *common]
    return {f"{common[key]}  ·  {key}" if common.get(key, key) != key else key: key for key in keys}
