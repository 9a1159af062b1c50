"""The second step of an import: from rows and their words to labels, boxes and suggestions."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial

from birdcore.formats import history, records
from birdcore.formats.meanings import Meaning, annotation_meaning, verdict_meaning
from birdcore.formats.records import Annotation, AudioName, Guess, LabelFile, Unused
from birdcore.formats.table import BadRow
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.label import Label, Verdict
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD, Targets
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing.claims import GRAZE, ROUNDING, Claimant, Claims, Span, locate

_LABELS = {
    Meaning.PRESENT: Label.PRESENT,
    Meaning.ABSENT: Label.ABSENT,
    Meaning.UNSURE: Label.UNSURE,
}


class Placing:
    """What a set of label files says about a project's clips, before looking at its labels."""

    def __init__(
        self,
        recordings: Mapping[AudioName, Recording],
        options: ImportOptions,
        targets: Targets,
    ) -> None:
        self.boxes: list[Box] = []
        self.suggestions: list[Suggestion] = []
        self.whole_recordings: dict[Claimant, dict[int, Label]] = defaultdict(dict)
        self.unused: list[Unused] = []
        self.words: Counter[str] = Counter()
        self.meanings: dict[str, Meaning | None] = {}
        self._recordings = recordings
        self._options = options
        self._find_target = cache(targets.find)
        self._new_targets: dict[str, str] = {}
        self._claimant = cache(self._look_up_claimant)
        self._meaning = cache(self._look_up_meaning)
        self._history: list[Verdict] = []
        self._claims = Claims()

    def add(self, file: LabelFile, progress: Progress) -> None:
        self._claims.queue = f"import of {file.path.name}"
        unused = list(file.unused)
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
                        unused.append(Unused(file.path, entry.row, str(error)))
        if self._options.fully_checked and file.annotated and unused:
            reason = "it is not taken as fully checked, because some of its rows cannot be used"
            unused.append(Unused(file.path, 0, reason))
        elif self._options.fully_checked:
            for recording in filter(None, map(self._recordings.get, file.annotated)):
                self._claims.add_unmarked(self._claimant("", ""), recording)
        reason = "it clears only part of a clip, so that clip stays unlabelled"
        unused += (Unused(file.path, row, reason) for row in self._claims.join_absent_parts())
        self.unused += unused

    def verdicts(self) -> Iterator[Verdict]:
        """Those from a history have a time; of the others there is one per clip and annotator."""
        yield from self._history
        yield from self._claims.verdicts()

    def _add_verdict(self, verdict: records.StatedLabel, recording: Recording) -> None:
        who = self._claimant(verdict.target, verdict.annotator)
        label = self._label_of(verdict, who.target)
        if label is None:
            return
        stretch = locate(recording, verdict.span or (0.0, math.inf), ROUNDING)
        if len(stretch.filled) == recording.clip_count > 1 and label is not Label.ABSENT:
            self.whole_recordings[who][recording.id] = label
        elif verdict.time is None and not verdict.accepted:
            self._claims.add(who, stretch, label, verdict.row, is_box=False)
        elif stretch.filled != stretch.touched:
            raise BadRow("its start and end are not those of a clip")
        else:
            queue = self._claims.queue if verdict.time is None else verdict.queue
            details = *who, queue, verdict.time, verdict.opinion, False, verdict.accepted
            self._history += (Verdict(clip_id, label, *details) for clip_id in stretch.filled)

    def _label_of(self, verdict: records.StatedLabel, target: str) -> Label | None:
        if verdict.time is not None and verdict.text == history.CLEARED:
            return Label.NONE
        self.words[verdict.text] += 1
        meaning = self._meaning(verdict.text, target, verdict_meaning)
        if meaning is None:
            words = ", ".join(label.word(target) for label in _LABELS.values())
            raise BadRow(f"“{verdict.text[:40]}” is not a label such as {words}, yes, no, 1 or 0")
        return _LABELS.get(meaning)

    def _add_annotation(self, annotation: Annotation, recording: Recording) -> None:
        self._add_box(annotation, recording, annotation.span)
        self.words[annotation.text] += 1
        following = annotation.ends_in and self._recordings.get(annotation.ends_in)
        if following and annotation.span[1] > recording.duration:
            self._add_box(annotation, following, (0.0, annotation.span[1] - recording.duration))

    def _add_box(self, annotation: Annotation, recording: Recording, span: Span) -> None:
        who, stretch = self._claimant("", ""), locate(recording, span, GRAZE)
        band = _bounds(annotation.band)
        self.boxes.append(Box(recording.id, *stretch.span, *band, annotation.text, who.annotator))
        meaning = self._meaning(annotation.text, who.target, annotation_meaning)
        if meaning in _LABELS:
            self._claims.add(who, stretch, _LABELS[meaning], annotation.row, is_box=True)

    def _add_guess(self, source: str, guess: Guess, recording: Recording) -> None:
        region = *locate(recording, guess.span, GRAZE).span, *_bounds(guess.band)
        self.suggestions.append(
            Suggestion(recording.id, *region, guess.text, guess.confidence, source)
        )

    def _look_up_claimant(self, target: str, annotator: str) -> Claimant:
        name = " ".join((target or self._options.target).split())
        found = self._find_target(name)
        name = found.name if found else self._new_targets.setdefault(name.casefold(), name)
        return Claimant(name, annotator or self._options.annotator)

    def _look_up_meaning(
        self, text: str, target: str, default: Callable[[str, str], Meaning | None]
    ) -> Meaning | None:
        named = target != BIRD and (found := self._find_target(text)) and found.name == target
        meaning = self._options.meanings.get(text) or (
            Meaning.PRESENT if named else default(text, target)
        )
        self.meanings.setdefault(text, meaning)
        return meaning


def _bounds(band: Span | None) -> tuple[float | None, float | None]:
    low, high = band or (None, None)
    return low, None if high == math.inf else high
