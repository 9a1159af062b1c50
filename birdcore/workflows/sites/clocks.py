"""Times that only a person can give: a pattern for names, and the start of an unset clock."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from typing import TypeVar

from birdcore.audio.metadata import was_set
from birdcore.audio.patterns import NamePattern, likely_patterns
from birdcore.errors import BirdcoreError
from birdcore.project.project import Project
from birdcore.project.recording import NewRecording, Recording
from birdcore.project.zones import as_datetime, clock_seconds

BY_PATTERN, BY_PERSON = "name pattern", "known start"
_PATTERNS = "name patterns"
_WEAKER_THAN_PATTERNS = (None, BY_PATTERN, "bext")
_NAMES_TRIED = 200

AnyRecording = TypeVar("AnyRecording", bound=NewRecording)


def stored_patterns(project: Project) -> list[NamePattern]:
    """The latest first."""
    return [NamePattern(text) for text in project.settings.get(_PATTERNS, [])]


def with_pattern_time(one: AnyRecording, patterns: Sequence[NamePattern]) -> AnyRecording:
    """A pattern gives way to the usual kinds of name, and to what a recorder wrote in the file."""
    for pattern in patterns if one.time_source in _WEAKER_THAN_PATTERNS else ():
        if (time := pattern.time_in(one.path.as_posix())) and was_set(time):
            return replace(one, start_time=time, time_source=BY_PATTERN)
    return one


def use_pattern(project: Project, pattern: NamePattern) -> int:
    """For these and later recordings without a time. Returns how many it gave one."""
    others = [one.text for one in stored_patterns(project) if one.text != pattern.text]
    with project.database.write():
        project.settings.set(_PATTERNS, [pattern.text, *others])
        found = ((r.id, pattern.time_in(r.path.as_posix())) for r in open_to_patterns(project))
        times = {one: time for one, time in found if time and was_set(time)}
        project.recordings.set_times(times, BY_PATTERN)
    return len(times)


def open_to_patterns(project: Project) -> list[Recording]:
    return [one for one in project.recordings.all() if one.time_source in _WEAKER_THAN_PATTERNS]


def suggested_patterns(recordings: Sequence[Recording]) -> list[NamePattern]:
    tried = recordings[:: max(len(recordings) // _NAMES_TRIED, 1)]
    return likely_patterns([one.path.as_posix() for one in tried])


def set_start(project: Project, recordings: Sequence[Recording], start: datetime) -> int:
    """The first of those whose clock was never set began then, on its site's clock.

    The others follow by their clock's readings. Returns how many there are.
    """
    unset = sorted((r.unset_clock, r.id, r) for r in recordings if r.unset_clock is not None)
    if not unset:
        raise BirdcoreError("None of these recordings has a clock that was never set.")
    if any(later < clock + one.duration / 2 for (clock, _, one), (later, *_) in pairwise(unset)):
        raise BirdcoreError(
            "Some of these recordings overlap in time, so the clock began more than once. "
            "Give the start of one card's recordings at a time."
        )
    corrections = {site.id: site.clock_correction for site in project.sites.all()}
    shift = clock_seconds(start) - unset[0][0]
    times = {
        one.id: as_datetime(clock + shift - corrections[one.site_id]).replace(tzinfo=start.tzinfo)
        for clock, _, one in unset
    }
    project.recordings.set_times(times, BY_PERSON)
    return len(times)
