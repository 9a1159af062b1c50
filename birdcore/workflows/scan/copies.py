"""Making each sound count once, however many files hold it."""

import os
import re
from collections import defaultdict
from contextlib import suppress

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.fingerprint import READ_WHOLE, whole_digest
from birdcore.project.annotations.copies import give_to_originals
from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.scan.probe import decoded

EXPORTED = "This clip was exported from one of the project's recordings, so it does not count."
_SAYS_COPY = re.compile(r"copy|copie|kopie|back.?up|archive|duplicate|\(\d+\)", re.IGNORECASE)


def settle_copies(project: Project) -> None:
    """Of each set of twins one counts, and has the labels. It takes another's file if need be."""
    recordings = project.recordings
    if rivals := recordings.undecoded_rivals():
        recordings.set_sounds({one.id: decoded(one).sound or "" for one in rivals})
    twins = [one for one in recordings.twins() if one.original_id != one.id]
    listed = {
        one.path: one.reason
        for one in project.problems.stored()
        if one.kind == ProblemKind.DUPLICATE and one.reason != EXPORTED
    }
    if not twins and not listed:
        return
    pairs = [pair for group in _same_sounds(twins) for pair in _with_originals(project, group)]
    reasons = {}
    with project.database.write():
        replaced = set()
        for one, original in pairs:
            if one is original:
                if one.original_id is not None:
                    recordings.set_original(one.id, None)
            elif one.state == State.MISSING:
                recordings.set_original(one.id, original.id)
                project.problems.clear([one.path])
            elif original.state == State.MISSING and original.id not in replaced:
                recordings.swap_files(original, one)
                project.problems.clear([original.path])
                replaced.add(original.id)
            else:
                if (one.state, one.original_id) != (State.COPY, original.id):
                    recordings.set_original(one.id, original.id)
                reasons[one.path] = f"The same sound as {original.path}, which counts in its place."
        give_to_originals(project.database)
        project.problems.clear(listed.keys() - reasons.keys(), ProblemKind.DUPLICATE)
        project.problems.add(
            Problem(path, ProblemKind.DUPLICATE, why)
            for path, why in reasons.items()
            if listed.get(path) != why
        )


def _same_sounds(twins: list[Recording]) -> list[list[Recording]]:
    sound_of = {one.fingerprint: one.sound for one in twins if one.sound}
    groups = defaultdict(list)
    for one in twins:
        # Every file in which a trigger never fired holds the same samples.
        when = one.start_time and one.start_time.replace(tzinfo=None)
        quiet = one.stored_seconds is not None and one.stored_seconds.sum() < 1
        apart = (when, one.recorder or one.path.parent) if quiet else None
        groups[sound_of.get(one.fingerprint, one.fingerprint), one.clip_count, apart].append(one)
    return list(groups.values())


def _with_originals(project: Project, group: list[Recording]) -> list[tuple[Recording, Recording]]:
    is_settled = sum(one.state != State.COPY for one in group) == 1

    def rank(one: Recording) -> tuple:
        worked_on = is_settled or project.recordings.is_annotated(one.id)
        looks = one.start_time is None, len(_SAYS_COPY.findall(os.fspath(one.path)))
        age = not one.is_placed, one.sound != one.fingerprint, one.id
        return one.state == State.COPY, not worked_on, one.added_by, *looks, *age

    originals: list[Recording] = []
    pairs = []
    for one in sorted(group, key=rank):
        original = next((other for other in originals if _are_same(one, other)), one)
        if original is one:
            originals.append(one)
        pairs.append((one, original))
    return pairs


def _are_same(one: Recording, other: Recording) -> bool:
    """The fingerprint of a long recording covers only parts of it."""
    if one.original_id == other.id or (one.start_time and one.start_time == other.start_time):
        return True
    if one.frames * one.channels * 4 > READ_WHOLE:
        with (
            suppress(UnreadableAudio),
            open_recording(one) as first,
            open_recording(other) as second,
        ):
            return whole_digest(first) == whole_digest(second)
    return True
