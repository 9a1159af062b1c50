"""From what a person said about stretches of time to one verdict per clip."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from birdcore.audio.clips import clip_bounds
from birdcore.formats.table import BadRow
from birdcore.project.label import Label, Verdict
from birdcore.project.recording import Recording

ROUNDING = 0.25  # seconds by which a written time may miss the edge of its clip
GRAZE = 0.05  # seconds by which a box may reach into a clip without marking it

Span = tuple[float, float]


class Stretch(NamedTuple):
    recording: Recording
    span: Span
    touched: range  # clip ids
    filled: range


class Claimant(NamedTuple):
    target: str
    annotator: str


class _Evidence(IntEnum):
    """Of two things that one person said about a clip, the stronger holds."""

    UNMARKED = 0
    DOUBTFUL_PART = 1
    PRESENT_PART = 2
    STATED = 3
    CONTRADICTED = 4


def locate(recording: Recording, span: Span, slack: float) -> Stretch:
    """The clips that a span reaches into by more than `slack` seconds, and those that it fills."""
    edges, ids = _edges(recording.frames, recording.rate), recording.clip_ids
    start, end = span[0], min(span[1], edges[-1])
    if start >= edges[-1]:
        raise BadRow(
            f"it starts at {start:g} s, but {recording.path.name} is only {edges[-1]:g} s long"
        )
    slack = min(slack, (end - start) / 2)
    first = min(bisect_right(edges, start + slack), len(ids)) - 1
    touched = ids[first : max(bisect_left(edges, end - slack), first + 1)]
    filled = ids[bisect_left(edges, start - ROUNDING) : bisect_right(edges, end + ROUNDING) - 1]
    return Stretch(recording, (start, end), touched, filled)


@lru_cache(maxsize=1024)
def _edges(frames: int, rate: int) -> list[float]:
    return [0.0, *(clip_bounds(frames, rate)[:, 1] / rate).tolist()]


class Claims:
    def __init__(self) -> None:
        self.queue = ""  # stored with the claims that follow
        self._open: set[int] = set()
        self._claims: dict[tuple[int, Claimant], tuple[_Evidence, Label, str]] = {}
        self._absent_parts: dict[tuple[int, Claimant], list[tuple[Stretch, int]]] = defaultdict(
            list
        )

    def add(self, who: Claimant, stretch: Stretch, label: Label, row: int, *, is_box: bool) -> None:
        for clip_id in stretch.touched:
            if clip_id in stretch.filled and not is_box:
                self._claim(clip_id, who, _Evidence.STATED, label)
            elif label is Label.ABSENT:
                self._absent_parts[clip_id, who].append((stretch, row))
            elif label is Label.PRESENT:
                self._claim(clip_id, who, _Evidence.PRESENT_PART, label)
            else:
                self._claim(clip_id, who, _Evidence.DOUBTFUL_PART, label)

    def reject(self, who: Claimant, stretch: Stretch) -> None:
        """A detection was wrong. Its clip lacks that sound, unless another row finds it there."""
        middle = sum(stretch.span) / 2
        clip_id = locate(stretch.recording, (middle, middle), 0).touched[0]
        self._claim(clip_id, who, _Evidence.UNMARKED, Label.ABSENT)

    def leave_open(self, stretch: Stretch) -> None:
        """Something is marked here that is not understood, so these clips are not unmarked."""
        self._open.update(stretch.touched)

    def join_absent_parts(self) -> list[int]:
        """Absence from part of a clip counts if the parts add up. Returns rows that do not."""
        left_over = []
        for (clip_id, who), parts in self._absent_parts.items():
            clip = parts[0][0].recording.clip(clip_id)
            reached = clip.start_seconds
            for start, end in sorted(stretch.span for stretch, _ in parts):
                if start <= reached + ROUNDING:
                    reached = max(reached, end)
            if reached >= clip.end_seconds - ROUNDING:
                self._claim(clip_id, who, _Evidence.UNMARKED, Label.ABSENT)
            elif (clip_id, who) not in self._claims:
                left_over.append(parts[-1][1])
        self._absent_parts.clear()
        return left_over

    def verdicts(self, checker: Claimant, checked: Iterable[Recording]) -> Iterator[Verdict]:
        """In the `checked` recordings, the clips that nobody has marked lack the target."""
        marked = set(self._open)
        for (clip_id, who), (evidence, label, queue) in self._claims.items():
            if who.target == checker.target:
                marked.add(clip_id)
            if evidence is not _Evidence.CONTRADICTED:
                yield Verdict(clip_id, label, who.target, who.annotator, queue)
        for recording in checked:
            unmarked = (one for one in recording.clip_ids if one not in marked)
            yield from (Verdict(one, Label.ABSENT, *checker, self.queue) for one in unmarked)

    def _claim(self, clip_id: int, who: Claimant, evidence: _Evidence, label: Label) -> None:
        earlier = self._claims.get((clip_id, who))
        if earlier is None or earlier[0] < evidence:
            self._claims[clip_id, who] = evidence, label, self.queue
        elif earlier[0] is evidence is _Evidence.STATED and earlier[1] is not label:
            self._claims[clip_id, who] = _Evidence.CONTRADICTED, label, self.queue
            raise BadRow("an earlier row gives this clip another label, so neither is used")
