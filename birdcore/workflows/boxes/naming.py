"""Saving a box labels its clips as an imported one would. Those labels follow the box."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from birdcore.errors import BirdcoreError
from birdcore.formats.meanings import Meaning
from birdcore.formats.table import BadRow
from birdcore.project.annotations.boxes import Box
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD
from birdcore.species.names import Sound
from birdcore.workflows.import_options import ImportOptions
from birdcore.workflows.importing.claims import GRAZE, locate
from birdcore.workflows.importing.vocabulary import Vocabulary

BOX_QUEUE = "box"
_FROM_A_BOX = (BOX_QUEUE, "import of ")


class Meant(NamedTuple):
    labels: dict[str, Label]  # by target
    species: Sound | None

    @property
    def is_bird(self) -> bool:
        return BIRD in self.labels


class BoxNames:
    """What names mean. Make a new one after a target has been added."""

    def __init__(self, project: Project) -> None:
        self._project, self._vocabulary = project, Vocabulary(project, ImportOptions())
        self.recording = cache(project.recordings.get)

    def meaning(self, name: str, recording: Recording) -> Meant:
        reading = self._vocabulary.of_name(name, BIRD, recording) if name else None
        if reading is None:
            return Meant({}, None)
        label = Label.UNSURE if reading.meaning is Meaning.UNSURE else Label.PRESENT
        labels = dict.fromkeys(reading.species, label)
        if reading.meaning in (Meaning.PRESENT, Meaning.UNSURE):
            labels[BIRD] = label
        targets = map(self._vocabulary.find_target, reading.species)
        sounds = (
            Sound(one.name, one.common, bool(one.is_bird)) for one in targets if one and one.common
        )
        return Meant(labels, next(sounds, None))

    def claims(self, boxes: Iterable[Box]) -> dict[tuple[int, str], Label]:
        """By clip and target. A sure box outweighs a doubtful one."""
        claimed: dict[tuple[int, str], Label] = {}
        for box in boxes:
            recording = self.recording(box.recording_id)
            with suppress(BadRow):
                for clip_id in locate(recording, (box.start, box.end), GRAZE).touched:
                    for target, label in self.meaning(box.tag, recording).labels.items():
                        claimed[clip_id, target] = min(label, claimed.get((clip_id, target), label))
        return claimed


def save_box(project: Project, box: Box) -> Box:
    """A new one if its id is 0. Call it inside one step."""
    if not box.id:
        [box], before = project.boxes.add([box]), []
    else:
        before = [one for one in project.boxes.all(box.recording_id) if one.id == box.id]
        project.boxes.update(box)
    _follow(project, before, [box], box.annotator)
    return box


def delete_box(project: Project, box: Box, annotator: str) -> None:
    project.boxes.delete(box)
    _follow(project, [box], [], annotator)


def names_in_use(project: Project) -> Counter[str]:
    """How many boxes and clips have each."""
    names = Counter(box.tag for box in project.boxes.all() if box.tag)
    return names + Counter(tag for tags in project.tags.all().values() for tag in tags)


def rename(project: Project, old_names: Sequence[str], new: str, *, annotator: str = "") -> int:
    """On every box and tag, whatever its letter case, in one step. Returns how many changed."""
    old, new = {name.strip().casefold() for name in old_names}, new.strip()
    if not new:
        raise BirdcoreError("Give the new name.")

    def is_old(name: str) -> bool:
        return name.casefold() in old and name != new

    with project.actions.group(f"Rename {', '.join(old_names)} to {new}"):
        before = [box for box in project.boxes.all() if is_old(box.tag)]
        tagged = {clip: tags for clip, tags in project.tags.all().items() if any(map(is_old, tags))}
        if not before and not tagged:
            raise BirdcoreError(f'No box or tag is called "{old_names[0]}".')
        after = [replace(box, tag=new) for box in before]
        for box in after:
            project.boxes.update(box)
        for clip_id, tags in tagged.items():
            project.tags.set(
                clip_id, (new if is_old(tag) else tag for tag in tags), annotator=annotator
            )
        _follow(project, before, after, annotator)
    return len(before) + len(tagged)


def _follow(project: Project, before: list[Box], after: list[Box], annotator: str) -> None:
    """Only labels that a box gave are taken back, and only if no other box gives them."""
    if not any(box.tag for box in (*before, *after)):
        return
    names, changed = BoxNames(project), {box.id for box in (*before, *after)}
    was, now = names.claims(before), names.claims(after)
    keys = [key for key in {**was, **now} if was.get(key) != now.get(key)]
    recordings = {box.recording_id for box in (*before, *after)} if keys else set()
    others = names.claims(
        box for box in project.boxes.of_recordings(recordings) if box.id not in changed
    )
    by_clip, verdicts = defaultdict(list), []
    for clip_id, target in keys:
        by_clip[clip_id].append(target)
    for clip_id, targets in by_clip.items():
        given = project.labels.on_clip(clip_id)
        for target in sorted(targets, key=BIRD.__eq__):
            key, had = (clip_id, target), given.get(target)
            label = min((one[key] for one in (now, others) if key in one), default=Label.NONE)
            is_boxs = had is None or had.accepted or had.queue.startswith(_FROM_A_BOX)
            named = (name for name, one in given.items() if one.label == Label.PRESENT)
            if target == BIRD and any(project.targets.get(name).is_bird for name in named):
                label = Label.PRESENT
            is_news = label == Label.PRESENT and key in now
            if (is_boxs or is_news) and (label, False) != (
                (had.label, had.accepted) if had else (Label.NONE, False)
            ):
                verdicts.append(given_now := Verdict(clip_id, label, target, annotator, BOX_QUEUE))
                given[target] = given_now
    project.labels.add_verdicts(verdicts)
