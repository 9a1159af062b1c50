"""The third step of an import: what is new to the project, and what disagrees with it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from birdcore.formats.history import format_time
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD
from birdcore.workflows.importing.detections import Detections
from birdcore.workflows.importing.placing import Placing

UNNAMED = "import"  # the annotator of labels that come with no name


class Conflict(NamedTuple):
    clip_id: int
    target: str
    kept: Label
    other: Label
    annotator: str  # who gave the label from the file
    whole_recording: bool = False  # then `clip_id` is its first clip


@dataclass
class ImportChanges:
    verdicts: list[Verdict] = field(default_factory=list)
    whole_recordings: dict[tuple[str, str], dict[int, Label]] = field(default_factory=dict)
    boxes: list[Box] = field(default_factory=list)
    suggestions: Detections = field(default_factory=Detections)
    tags: dict[int, dict[str, str]] = field(default_factory=dict)  # new ones by clip, and who by
    notes: dict[int, dict[str, str]] = field(default_factory=dict)
    species: int = 0  # new labels for the species that boxes and rows name
    conflicts: list[Conflict] = field(default_factory=list)
    labelled: int = 0  # clips that get their first label
    replaced: int = 0  # clips whose label changes
    agreeing: int = 0  # clips that keep their label, without conflict

    def __bool__(self) -> bool:
        return any(
            (
                self.verdicts,
                self.whole_recordings,
                self.boxes,
                self.suggestions,
                self.tags,
                self.notes,
            )
        )


def merge(
    project: Project,
    placing: Placing,
    recordings: Mapping[int, Recording],
    progress: Progress,
    *,
    replace: bool,
) -> ImportChanges:
    changes = ImportChanges()
    incoming = _by_clip(placing.verdicts())
    known = _by_clip(project.labels.history(clip_ids={clip_id for clip_id, _ in incoming}))
    denied: set[int] = set()
    for done, (key, verdicts) in enumerate(
        sorted(incoming.items(), key=lambda one: one[0][1] != BIRD)
    ):
        if done % 4096 == 0:
            progress.report("Comparing with the project's labels", done, len(incoming))
        is_named = key[1] not in (BIRD, placing.target) and verdicts[0].time is None
        kind = placing.words.find_target(key[1])
        if is_named and key[0] in denied and kind and kind.is_bird:
            verdicts[:] = [one._replace(opinion=True) for one in verdicts]
        labelled = changes.labelled
        label = _merge_clip(known.get(key, []), verdicts, changes, replace=replace)
        if key[1] == BIRD and label is Label.ABSENT:
            denied.add(key[0])
        if is_named and kind and kind.common:
            changes.species, changes.labelled = (
                changes.species + changes.labelled - labelled,
                labelled,
            )
    targets = project.targets.names()
    for (target, annotator), labels in placing.whole_recordings.items():
        present = project.labels.of_recordings(target) if target in targets else {}
        differing = {one: label for one, label in labels.items() if present.get(one) != label}
        disputed = set() if replace else differing.keys() & present.keys()
        annotator = annotator or UNNAMED
        changes.conflicts += (
            Conflict(recordings[one].first_clip, target, present[one], labels[one], annotator, True)
            for one in sorted(disputed)
        )
        if new := {one: label for one, label in differing.items() if one not in disputed}:
            changes.whole_recordings[target, annotator] = new

    boxed = project.boxes.of_recordings({box.recording_id for box in placing.boxes})
    changes.boxes = _new_boxes(placing.boxes, boxed, recordings)
    changes.suggestions = placing.suggestions.new_to(project, recordings, progress)
    for new_texts, given, present_on in (
        (changes.tags, placing.tags, project.tags.get),
        (changes.notes, placing.notes, project.notes.get),
    ):
        for clip_id, texts in given.items():
            had = present_on(clip_id)
            if fresh := {text: who for text, who in texts.items() if text not in had}:
                new_texts[clip_id] = fresh
    return changes


def _by_clip(verdicts: Iterable[Verdict]) -> dict[tuple[int, str], list[Verdict]]:
    grouped = defaultdict(list)
    for verdict in verdicts:
        grouped[verdict.clip_id, verdict.target].append(verdict)
    return grouped


def _merge_clip(
    known: list[Verdict], incoming: list[Verdict], changes: ImportChanges, *, replace: bool
) -> Label:
    """Returns the label that the clip ends with."""
    current = next((one for one in reversed(known) if not one.opinion), None)
    before = label = current.label if current else Label.NONE
    in_bulk = bool(current and current.accepted)  # which any person's verdict replaces
    recorded = set(map(_identity, known)) if incoming[0].time is not None else set()
    last_said = {one.annotator: one.label for one in known if not one.accepted}
    # A history that holds the clip's label as well as later ones carries that label's story on.
    continued = bool(current and recorded) and _identity(current) in map(_identity, incoming)
    author = current.annotator if current and continued else None
    objections: dict[str, Label] = {}

    for verdict in incoming:
        dated, annotator = verdict.time is not None, verdict.annotator or UNNAMED
        if dated and recorded and _identity(verdict) in recorded:
            continue
        if dated:
            decides = replace or before is Label.NONE or annotator == author
            decides = (decides or in_bulk) and not verdict.opinion
        else:
            decides = label is Label.NONE or (replace and label is before is not verdict.label)
            decides = (decides or in_bulk) and not verdict.opinion
        if verdict.accepted:
            decides = label is Label.NONE and not verdict.opinion
            if not (decides or dated):
                continue
        if decides:
            label, in_bulk = verdict.label, verdict.accepted
        elif not (verdict.opinion or verdict.accepted):
            objections[annotator] = verdict.label
        nothing_to_add = last_said.get(annotator) is verdict.label or (
            verdict.label is label and not verdict.annotator
        )
        if dated or decides or not nothing_to_add:
            changes.verdicts.append(verdict._replace(annotator=annotator, opinion=not decides))

    clip_id, _, target, *_ = incoming[0]
    conflicts = [
        Conflict(clip_id, target, label, other, annotator)
        for annotator, other in objections.items()
        if other not in (label, Label.NONE)
    ]
    changes.conflicts += conflicts[-1:]
    changes.labelled += before is Label.NONE and label is not before
    changes.replaced += before is not Label.NONE and label is not before
    changes.agreeing += label is before and not conflicts
    return label


def _identity(verdict: Verdict | None) -> tuple | None:
    if verdict is None or verdict.time is None:
        return None
    return verdict.annotator or UNNAMED, verdict.label, format_time(verdict.time)


def _new_boxes(
    incoming: list[Box], present: list[Box], recordings: Mapping[int, Recording]
) -> list[Box]:
    """Compared as exports write them, so that a region which went out and came back is not new."""

    def key(region: Box) -> tuple:
        nyquist = recordings[region.recording_id].rate / 2
        band = (region.low_hz or 0, region.high_hz or nyquist)
        span: list[float] = [round(round(time, 6), 3) for time in (region.start, region.end)]
        hertz: list[float] = [round(min(hz, nyquist), 1) for hz in band]
        return region.recording_id, " ".join(region.tag.split()), *span, *hertz

    seen = {key(region) for region in present}
    new = {key(region): region for region in incoming}
    return [region for place, region in new.items() if place not in seen]
