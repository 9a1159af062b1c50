"""The second step of an import: from stretches of time and words to clips, labels and boxes."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from functools import cache, partial

from birdcore.audio.clips import clip_bounds
from birdcore.formats import history, records
from birdcore.formats.meanings import Meaning, annotation_meaning, verdict_meaning
from birdcore.formats.records import Annotation, AudioName, Guess, LabelFile, Unused
from birdcore.formats.table import BadRow
from birdcore.progress import Progress
from birdcore.project.boxes import Box
from birdcore.project.label import Label, Verdict
from birdcore.project.recording import Recording
from birdcore.project.suggestions import Suggestion
from birdcore.workflows.import_options import ImportOptions

ROUNDING = 0.25  # seconds by which a written time may miss the edge of its clip
GRAZE = 0.05  # seconds by which a box may reach into a clip without marking it

_LABELS = {
    Meaning.PRESENT: Label.PRESENT,
    Meaning.ABSENT: Label.ABSENT,
    Meaning.UNSURE: Label.UNSURE,
}

Span = tuple[float, float]


class _Evidence(IntEnum):
    """Of two things said about a clip by one person, the stronger holds."""

    UNMARKED = 0
    DOUBTFUL_PART = 1
    PRESENT_PART = 2
    STATED = 3
    CONTRADICTED = 4


class Placing:
    """What a set of label files says about a project's clips, before looking at its labels."""

    def __init__(
        self,
        recordings: Mapping[AudioName, Recording],
        options: ImportOptions,
        target_named: Callable[[str], str],
    ) -> None:
        self.boxes: list[Box] = []
        self.suggestions: list[Suggestion] = []
        self.whole_recordings: dict[tuple[str, str], dict[int, Label]] = defaultdict(dict)
        self.unused: list[Unused] = []
        self.words: Counter[str] = Counter()
        self.meanings: dict[str, Meaning | None] = {}
        self._recordings = recordings
        self._options = options
        self._target_named = target_named
        self._meaning = cache(self._look_up_meaning)
        self._edges = cache(_clip_edges)
        self._history: list[Verdict] = []
        self._claims: dict[tuple[int, str, str], tuple[_Evidence, Label, str]] = {}
        self._absent_parts: dict[tuple[int, str, str], list[tuple[Span, int]]] = {}
        self._absent_clips: dict[int, Span] = {}
        self._queue = ""

    def add(self, file: LabelFile, progress: Progress) -> None:
        self._queue = f"import of {file.path.name}"
        unused_before = len(self.unused)
        self.unused += file.unused
        steps: tuple[tuple[list, Callable], ...] = (
            (file.verdicts, self._add_verdict),
            (file.annotations, self._add_annotation),
            (file.guesses, partial(self._add_guess, file.format)),
        )
        for entries, add in steps:
            for done, entry in enumerate(entries):
                if done % 4096 == 4095:
                    progress.report("Placing labels", done, len(entries))
                if recording := self._recordings.get(entry.audio):
                    try:
                        add(entry, recording)
                    except BadRow as error:
                        self.unused.append(Unused(file.path, entry.row, str(error)))
        self._join_absent_parts(file)
        if not self._options.fully_checked or not file.annotated:
            return
        if len(self.unused) > unused_before:
            reason = "it is not taken as fully checked, because some of its rows cannot be used"
            self.unused.append(Unused(file.path, 0, reason))
            return
        for recording in filter(None, map(self._recordings.get, file.annotated)):
            for clip_id in recording.clip_ids:
                key = clip_id, self._target_named(""), self._options.annotator
                self._claim(key, _Evidence.UNMARKED, Label.ABSENT)

    def verdicts(self) -> Iterator[Verdict]:
        """Those from a history have a time; of the others there is one per clip and annotator."""
        yield from self._history
        for (clip_id, target, annotator), (evidence, label, queue) in self._claims.items():
            if evidence is not _Evidence.CONTRADICTED:
                yield Verdict(clip_id, label, target, annotator, queue)

    def _add_verdict(self, verdict: records.Verdict, recording: Recording) -> None:
        target = self._target_named(verdict.target)
        annotator = verdict.annotator or self._options.annotator
        label = self._label_of(verdict, target)
        if label is None:
            return
        span = verdict.span or (0.0, recording.duration)
        touched, covered = self._clips(recording, span, ROUNDING)
        if len(covered) == recording.clip_count > 1 and label is not Label.ABSENT:
            self.whole_recordings[target, annotator][recording.id] = label
        elif verdict.time is None:
            self._claim_span(recording, span, verdict.row, label, target, annotator, ROUNDING)
        elif covered != touched:
            raise BadRow("its start and end are not those of a clip")
        else:
            details = target, annotator, verdict.queue, verdict.time, verdict.opinion
            self._history += (Verdict(clip_id, label, *details) for clip_id in covered)

    def _label_of(self, verdict: records.Verdict, target: str) -> Label | None:
        if verdict.time is not None and verdict.text == history.CLEARED:
            return Label.NONE
        self.words[verdict.text] += 1
        meaning = self._meaning(verdict.text, target, verdict_meaning)
        if meaning is None:
            words = ", ".join(label.word(target) for label in _LABELS.values())
            raise BadRow(f"“{verdict.text[:40]}” is not a label such as {words}, yes, no, 1 or 0")
        return _LABELS.get(meaning)

    def _add_annotation(self, annotation: Annotation, recording: Recording) -> None:
        self.words[annotation.text] += 1
        start, end = annotation.span
        self._add_box(annotation, recording, annotation.span)
        if annotation.ends_in in self._recordings and start < recording.duration < end:
            following = self._recordings[annotation.ends_in]
            self._add_box(annotation, following, (0.0, end - recording.duration))

    def _add_box(self, annotation: Annotation, recording: Recording, span: Span) -> None:
        target, annotator = self._target_named(""), self._options.annotator
        region = _region(recording, span, annotation.band)
        self.boxes.append(Box(*region, annotation.text, annotator))
        meaning = self._meaning(annotation.text, target, annotation_meaning)
        if meaning in _LABELS:
            label = _LABELS[meaning]
            self._claim_span(recording, span, annotation.row, label, target, annotator, GRAZE)

    def _add_guess(self, source: str, guess: Guess, recording: Recording) -> None:
        region = _region(recording, guess.span, guess.band)
        self.suggestions.append(Suggestion(*region, guess.text, guess.confidence, source))

    def _claim_span(
        self,
        recording: Recording,
        span: Span,
        row: int,
        label: Label,
        target: str,
        annotator: str,
        slack: float,
    ) -> None:
        touched, covered = self._clips(recording, span, slack)
        for clip_id in touched:
            key = clip_id, target, annotator
            if clip_id in covered and (slack == ROUNDING or label is Label.ABSENT):
                self._claim(key, _Evidence.STATED, label)
            elif label is Label.ABSENT:
                edges, at = (
                    self._edges(recording.frames, recording.rate),
                    clip_id - recording.first_clip,
                )
                self._absent_clips[clip_id] = edges[at], edges[at + 1]
                self._absent_parts.setdefault(key, []).append((span, row))
            elif label is Label.PRESENT:
                self._claim(key, _Evidence.PRESENT_PART, label)
            else:
                self._claim(key, _Evidence.DOUBTFUL_PART, label)

    def _join_absent_parts(self, file: LabelFile) -> None:
        """Nothing in one part of a clip says nothing of the rest, unless the parts add up."""
        for key, parts in self._absent_parts.items():
            reached, end = self._absent_clips[key[0]]
            for (part_start, part_end), _ in sorted(parts):
                if part_start <= reached + ROUNDING:
                    reached = max(reached, part_end)
            if reached >= end - ROUNDING:
                self._claim(key, _Evidence.UNMARKED, Label.ABSENT)
            elif key not in self._claims and not self._options.fully_checked:
                reason = "it clears only part of a clip, so that clip stays unlabelled"
                self.unused.append(Unused(file.path, parts[-1][1], reason))
        self._absent_parts.clear()

    def _claim(self, key: tuple[int, str, str], evidence: _Evidence, label: Label) -> None:
        earlier = self._claims.get(key)
        if earlier is None or earlier[0] < evidence:
            self._claims[key] = evidence, label, self._queue
        elif earlier[0] is evidence is _Evidence.STATED and earlier[1] is not label:
            self._claims[key] = _Evidence.CONTRADICTED, label, self._queue
            raise BadRow("an earlier row gives this clip another label, so neither is used")

    def _clips(self, recording: Recording, span: Span, slack: float) -> tuple[range, range]:
        """The clips that a stretch reaches into by more than `slack`, and those that it fills."""
        start, end = _within(recording, span)
        edges, ids = self._edges(recording.frames, recording.rate), recording.clip_ids
        slack = min(slack, (end - start) / 2)
        first = min(bisect_right(edges, start + slack), len(ids)) - 1
        touched = ids[first : max(bisect_left(edges, end - slack), first + 1)]
        first, stop = bisect_left(edges, start - ROUNDING), bisect_right(edges, end + ROUNDING) - 1
        return touched, ids[first:stop]

    def _look_up_meaning(
        self, text: str, target: str, default: Callable[[str, str], Meaning | None]
    ) -> Meaning | None:
        meaning = self._options.meanings.get(text) or default(text, target)
        self.meanings.setdefault(text, meaning)
        return meaning


def _clip_edges(frames: int, rate: int) -> list[float]:
    return [0.0, *(clip_bounds(frames, rate)[:, 1] / rate).tolist()]


def _within(recording: Recording, span: Span) -> Span:
    if span[0] >= recording.duration:
        raise BadRow(
            f"it starts at {span[0]:g} s, but {recording.path.name} is only "
            f"{recording.duration:g} s long"
        )
    return span[0], min(span[1], recording.duration)


def _region(
    recording: Recording, span: Span, band: Span | None
) -> tuple[int, float, float, float | None, float | None]:
    low, high = band or (None, None)
    return recording.id, *_within(recording, span), low, None if high == math.inf else high
