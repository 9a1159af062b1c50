"""Everything that a validation sample says, for the window, the command line and the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from birdcore.project.sites import Site
from birdcore.project.targets import BIRD
from birdcore.results.empty import UNVALIDATED
from birdcore.results.interval import Interval
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.estimator import THRESHOLDS, Accuracy
from birdcore.wording import counted

MARGINS = (0.1, 0.05, 0.03, 0.02, 0.01, 0.005)


@dataclass(frozen=True)
class SiteEstimate:
    site: str
    answered: int
    presence: Interval | None


@dataclass(frozen=True)
class Estimates:
    target: str
    threshold: float
    clips: int  # that hold sound
    covered: int  # the clips that the estimates are about
    stale: int  # clips scored by another model than the active one
    sampled: int
    waiting: int  # sampled, and without a label
    answered: int
    unsure: int
    title: str = ""  # a species' common name
    skipped: int = 0  # passed over by the review of the sample
    known: int = 0  # training clips, which count as themselves
    silent: int = 0  # clips without sound, which no share is about
    unvalidated: bool = False  # a species whose threshold has no known precision
    scope: str = ""  # the sites and dates, unless they are all
    presence: Interval | None = None
    if_unsure_absent: Interval | None = None
    if_unsure_present: Interval | None = None
    sites: list[SiteEstimate] = field(default_factory=list)
    accuracy: Accuracy | None = None
    labels_needed: dict[float, int] = field(default_factory=dict)  # more, for presence ± a margin

    @property
    def sound(self) -> str:
        """The target, to follow "clips with"."""
        return "a bird" if self.target == BIRD else self.title or self.target

    @property
    def precision_and_recall(self) -> tuple[Interval | None, Interval | None]:
        return self.accuracy.at(self.threshold) if self.accuracy else (None, None)

    @property
    def status(self) -> str:
        if not self.sampled and self.accuracy:
            return "A sample of its detections gives precision. Presence needs one of all clips."
        if not self.sampled:
            return (
                "There is no validation sample yet, and so no estimate: "
                "clips picked for review are not a fair sample of the recordings."
            )
        unsure = f", {self.unsure:,} of them unsure" if self.unsure else ""
        done = self.sampled - self.waiting
        status = f"{done:,} of the sample's {self.sampled:,} clips are labelled{unsure}."
        if not self.skipped:
            return status
        return (
            f"{status} The review skipped {counted(self.skipped, 'clip')}, and labels beyond a gap "
            "are not a random sample. Label the skipped clips next: they head the sample's queue. "
            "Mark those without the sound too, and mark a hard one unsure."
        )

    @property
    def notes(self) -> list[str]:
        """What a reader must know to take the figures at their worth."""
        notes = [UNVALIDATED] * self.unvalidated
        if self.if_unsure_absent and self.if_unsure_present:
            notes.append(
                "Unsure clips are taken to be like the others of their score band. If none of them "
                f"has {self.sound}, presence is {self.if_unsure_absent.as_percent()}; "
                f"if all have, {self.if_unsure_present.as_percent()}."
            )
        early = self.sampled - self.waiting - self.answered - self.unsure
        if early and not self.skipped:
            notes.append(
                f"{counted(early, 'sampled clip')} got a label in other work, which may be biased. "
                "Each counts once the review of the sample has reached it."
            )
        if self.presence and self.covered < self.clips:
            notes.append(
                f"The estimates are about {self.covered:,} of the {self.clips:,} clips. The others "
                "were added later: enlarge the sample and review it to take them in."
            )
        if self.presence and self.stale:
            notes.append(
                f"An older model scored {counted(self.stale, 'clip')}. Until rescoring "
                "ends, precision and recall leave them out."
            )
        if self.presence and self.known:
            notes.append(
                f"The model learnt from {counted(self.known, 'clip')}. Presence counts them by "
                "their labels; precision and recall leave them out."
            )
        if self.presence and self.silent:
            notes.append(
                f"Shares are of the clips that hold sound. They leave out "
                f"{counted(self.silent, 'clip')} in which the recorder stored none."
            )
        return notes

    def as_json(self) -> dict[str, Any]:
        precision, recall = self.precision_and_recall
        counts = "sampled", "waiting", "answered", "unsure", "skipped"
        return {
            "target": self.target,
            "presence": as_json(self.presence),
            "presence_if_unsure_absent": as_json(self.if_unsure_absent),
            "presence_if_unsure_present": as_json(self.if_unsure_present),
            "sites": [
                {"site": one.site, "answered": one.answered, "presence": as_json(one.presence)}
                for one in self.sites
            ],
            "threshold": self.threshold,
            "unvalidated": self.unvalidated,
            "scope": self.scope,
            "precision": as_json(precision),
            "recall": as_json(recall),
            "clips": self.clips,
            "clips_covered": self.covered,
            "sample": {name: getattr(self, name) for name in counts},
            "more_labels_for_margin": {str(m): more for m, more in self.labels_needed.items()},
            "notes": [self.status, *self.notes],
        }


def summarise(
    validation: Validation,
    sites: Sequence[Site],
    *,
    target: str,
    threshold: float,
    title: str = "",
    stale: int = 0,
    silent: int = 0,
    margins: Sequence[float] = MARGINS,
) -> Estimates:
    counts = Estimates(
        target,
        threshold,
        clips=len(validation.clip_ids),
        covered=int(validation.covered.sum()),
        stale=stale,
        sampled=len(validation.rows),
        waiting=len(validation.waiting),
        answered=len(validation.answered),
        unsure=len(validation.unsure),
        title=title,
        skipped=validation.skipped,
        known=len(validation.known),
        silent=silent,
    )
    if (estimator := validation.estimator) is None:
        return counts
    by_site = estimator.presence_by_site()
    answered = np.bincount(validation.site_ids[validation.answered], minlength=max(by_site) + 1)
    labels_per_answer = 1 + counts.unsure / counts.answered
    unlabelled = counts.covered - counts.answered - counts.unsure - counts.known
    return replace(
        counts,
        presence=estimator.presence(),
        if_unsure_absent=validation.presence_if_unsure(present=False),
        if_unsure_present=validation.presence_if_unsure(present=True),
        sites=[
            SiteEstimate(site.name, int(answered[site.id]), by_site[site.id])
            for site in sites
            if site.id in by_site
        ],
        accuracy=estimator.accuracy(np.union1d(THRESHOLDS, threshold)),
        labels_needed={
            margin: min(round(answers * labels_per_answer), unlabelled)
            for margin, answers in zip(margins, estimator.answers_needed(margins), strict=True)
        },
    )


def as_json(interval: Interval | None) -> dict[str, float] | None:
    return interval._asdict() if interval else None
