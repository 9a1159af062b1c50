"""A person's verdict."""

from enum import IntEnum
from typing import NamedTuple

from birdcore.project.targets import BIRD


class Label(IntEnum):
    """The numbers are the codes in `ClipIndex.label`. Giving `NONE` takes a label away."""

    NONE = -1
    ABSENT = 0
    PRESENT = 1
    UNSURE = 2

    def word(self, target: str = BIRD) -> str:
        """As in exports: bird, no_bird or unsure; present, absent or unsure for other targets."""
        words = ("no_bird", "bird") if target == BIRD else ("absent", "present")
        return ("", *words, "unsure")[self + 1]

    def title(self, target: str = BIRD) -> str:
        """As on screen."""
        return self.word(target).replace("_", " ").capitalize() or "Unlabelled"


class Verdict(NamedTuple):
    """One row of the label history."""

    clip_id: int
    label: Label
    target: str = BIRD
    annotator: str = ""
    queue: str = ""  # the queue that offered the clip, or where the label was imported from
    time: float | None = None  # seconds since 1970; None for now
    opinion: bool = False  # a second opinion: on record, but not the clip's label
    undone: bool = False
    accepted: bool = False  # the model's verdict, agreed to in bulk: it judges and confirms nothing
