"""The second step of an import: from rows and their words to labels, boxes and suggestions."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from birdcore.formats import history
from birdcore.formats.meanings import Meaning
from birdcore.formats.records import Annotation, AudioName, LabelFile, Remark, StatedLabel, Unused
from birdcore.formats.table import BadRow
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing.claims import (
    GRAZE,
    ROUNDING,
    Claimant,
    Claims,
    Span,
    Stretch,
    locate,
)
from birdcore.workflows.importing.detections import Detections
from birdcore.workflows.importing.vocabulary import Reading, Vocabulary

_LABELS: dict[Meaning | None, Label] = {
    Meaning.PRESENT: Label.PRESENT,
    Meaning.ABSENT: Label.ABSENT,
    Meaning.UNSURE: Label.UNSURE,
}


class Placing:
    """What a set of label files says about a project's clips, before looking at its labels."""

    def __init__(
        self, project: Project, recordings: Mapping[AudioName, Recording], options: ImportOptions
    ) -> None:
        self.boxes: list[Box] = []
        self.suggestions = Detections()
        self.whole_recordings: dict[Claimant, dict[int, Label]] = defaultdict(dict)
        self.tags: dict[int, dict[str, str]] = defaultdict(dict)  # by clip: who gave each
        self.notes: dict[int, dict[str, str]] = defaultdict(dict)
        self.unused: list[Unused] = []
        self.words = Vocabulary(project, options)
        self._recordings, self._options = recordings, options
        self._new_targets: dict[str, str] = {}
        self._claimant = cache(self._look_up_claimant)
        self._history: list[Verdict] = []
        self._claims = Claims()
        self._checked: dict[int, Recording] = {}
        self._doubtful: set[int] = set()  # recordings with a row that could not be placed
        self._unnamed_rejections: list[int] = []
        self._only_sound = ""

    @property
    def target(self) -> str:
        return self._claimant("", "").target

    def add(self, file: LabelFile, progress: Progress) -> None:
        self._claims.queue = f"import of {file.path.name}"
        unused, names = list(file.unused), {one.name for one in file.verdicts}
        self._only_sound, self._unnamed_rejections = names.pop() if len(names) == 1 else "", []
        steps: tuple[tuple[list, Callable], ...] = (
            (file.verdicts, self._add_verdict),
            (file.annotations, self._add_annotation),
            (file.remarks, self._add_remark),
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
        unused += self.suggestions.add(file, self._recordings)
        if self._unnamed_rejections:
            reason = (
                "it says that one species is absent, not that there is no bird, and gives only a "
                "number for it. Choose that species as the target, or say what the number means."
            )
            unused.append(Unused(file.path, self._unnamed_rejections[0], reason))
        if self._options.fully_checked:
            unused += self._note_checked(file)
        reason = "it clears only part of a clip, so that clip stays unlabelled"
        unused += (Unused(file.path, row, reason) for row in self._claims.join_absent_parts())
        self.unused += unused

    def verdicts(self) -> Iterator[Verdict]:
        """Those from a history have a time; of the others there is one per clip and annotator."""
        yield from self._history
        checked = (one for one in self._checked.values() if one.id not in self._doubtful)
        yield from self._claims.verdicts(self._claimant("", ""), checked)

    def _note_checked(self, file: LabelFile) -> Iterator[Unused]:
        for name in sorted(file.annotated | file.doubtful):
            if recording := self._recordings.get(name):
                self._checked[recording.id] = recording
                if name in file.doubtful:
                    self._doubtful.add(recording.id)
                    reason = (
                        "is not taken as fully checked, because one of its rows cannot be placed"
                    )
                    yield Unused(file.path, 0, f"{recording.path.name} {reason}")

    def _add_verdict(self, verdict: StatedLabel, recording: Recording) -> None:
        who = self._claimant(verdict.target, verdict.annotator)
        stretch = locate(recording, verdict.span or (0.0, math.inf), ROUNDING)
        self._add_note(stretch, verdict.note, who)
        if verdict.time is not None and verdict.text == history.CLEARED:
            self._state(verdict, who, stretch, Label.NONE)
        elif (meaning := self.words.of_verdict(verdict.text, who.target)) is None:
            if verdict.time is not None or verdict.accepted:
                raise BadRow(f"“{verdict.text[:40]}” is not a label such as yes, no, 1 or 0")
            self._mark(verdict, verdict.text, who, stretch)  # a name, given or corrected
        elif meaning is Meaning.OTHER:
            return
        elif not verdict.name:
            self._keep_box(verdict, "", who, stretch, meaning)
            self._state(verdict, who, stretch, _LABELS[meaning])
        elif verdict.name.isdecimal() and not self.words.is_chosen(verdict.name):
            self._judge_numbered(verdict, who, stretch, meaning)
        elif meaning is Meaning.PRESENT:
            self._mark(verdict, verdict.name, who, stretch)
        else:
            self._doubt_or_reject(verdict, who, stretch, _LABELS[meaning])

    def _mark(self, verdict: StatedLabel, name: str, who: Claimant, stretch: Stretch) -> None:
        reading = self.words.of_name(name, who.target, stretch.recording)
        self._keep_box(verdict, name, who, stretch, Meaning.PRESENT)
        for claimant, label in self._labels_of(reading, who):
            self._state(verdict, claimant, stretch, label)

    def _doubt_or_reject(
        self, verdict: StatedLabel, who: Claimant, stretch: Stretch, label: Label
    ) -> None:
        """Of one named sound, which says nothing about other birds."""
        reading = self.words.of_name(verdict.name, who.target, stretch.recording)
        is_target = reading.meaning is Meaning.PRESENT and (
            who.target != BIRD
            or verdict.name.casefold() == BIRD
            or (label is Label.UNSURE and not reading.species)
        )
        for target in [who.target] if is_target else reading.species:
            claimant = who._replace(target=target)
            if label is Label.ABSENT and target != BIRD and stretch.filled != stretch.touched:
                self._claims.reject(claimant, stretch)
            else:
                self._state(verdict, claimant, stretch, label)

    def _judge_numbered(
        self, verdict: StatedLabel, who: Claimant, stretch: Stretch, meaning: Meaning
    ) -> None:
        """A species that is known only by a number is the target if the file has no other."""
        if who.target != BIRD and verdict.name != self._only_sound:
            self.words.of_name(verdict.name, who.target, stretch.recording)
        elif who.target == BIRD and meaning is Meaning.ABSENT:
            self._unnamed_rejections.append(verdict.row)
        else:
            self._keep_box(verdict, verdict.name, who, stretch, meaning)
            self._state(verdict, who, stretch, _LABELS[meaning])

    def _keep_box(
        self, verdict: StatedLabel, name: str, who: Claimant, stretch: Stretch, meaning: Meaning
    ) -> None:
        is_region = verdict.band or (name and stretch.filled != stretch.touched)
        if verdict.span and is_region and meaning is Meaning.PRESENT:
            self.boxes.append(
                Box(
                    stretch.recording.id, *stretch.span, *_bounds(verdict.band), name, who.annotator
                )
            )

    def _state(self, verdict: StatedLabel, who: Claimant, stretch: Stretch, label: Label) -> None:
        recording = stretch.recording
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

    def _add_annotation(self, annotation: Annotation, recording: Recording) -> None:
        who, spans = self._claimant("", annotation.annotator), [(recording, annotation.span)]
        following = annotation.ends_in and self._recordings.get(annotation.ends_in)
        if following and annotation.span[1] > recording.duration:
            spans.append((following, (0.0, annotation.span[1] - recording.duration)))
        stretches = [locate(own, span, GRAZE) for own, span in spans]
        self._add_note(stretches[0], annotation.note, who)
        band = _bounds(annotation.band)
        self.boxes += (
            Box(one.recording.id, *one.span, *band, annotation.text, who.annotator)
            for one in stretches
        )
        if not annotation.is_claim:
            return
        reading = self.words.of_name(annotation.text, who.target, recording)
        for stretch in stretches:
            if reading.meaning is None:
                self._claims.leave_open(stretch)
            for claimant, label in self._labels_of(reading, who):
                self._claims.add(claimant, stretch, label, annotation.row, is_box=True)

    def _add_remark(self, remark: Remark, recording: Recording) -> None:
        clip_id = locate(recording, remark.span, ROUNDING).touched[0]
        (self.tags if remark.is_tag else self.notes)[clip_id][remark.text] = remark.annotator

    def _add_note(self, stretch: Stretch, note: str, who: Claimant) -> None:
        if note:
            self.notes[stretch.touched[0]][note] = who.annotator

    @staticmethod
    def _labels_of(reading: Reading, who: Claimant) -> Iterator[tuple[Claimant, Label]]:
        if reading.meaning in _LABELS:
            yield who, _LABELS[reading.meaning]
        label = Label.UNSURE if reading.meaning is Meaning.UNSURE else Label.PRESENT
        yield from ((who._replace(target=name), label) for name in reading.species)

    def _look_up_claimant(self, target: str, annotator: str) -> Claimant:
        name = " ".join((target or self._options.target).split())
        found = self.words.find_target(name)
        name = found.name if found else self._new_targets.setdefault(name.casefold(), name)
        return Claimant(name, annotator or self._options.annotator)


def _bounds(band: Span | None) -> tuple[float | None, float | None]:
    low, high = band or (None, None)
    return low, None if high == math.inf else high
