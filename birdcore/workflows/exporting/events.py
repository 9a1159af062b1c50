"""The model's events, a row each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

import numpy as np

from birdcore.audio.errors import UnreadableAudio
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.recording import Recording
from birdcore.workflows.exporting.tables import threshold_status, times_within
from birdcore.workflows.parallel import ordered_map
from birdcore.workflows.species.evidence import Evidence
from birdcore.workflows.viewing.events import Event, Events

HEADER = (
    *("path", "start", "end", "low_hz", "high_hz", "probability", "target", "scientific_name"),
    *("common_name", "species_score", "threshold_status", "site", "recorded_at"),
)


_CLIPS_A_JOB = 360


def events_of(index: ClipIndex, progress: Progress, recording: Recording) -> list[Event] | None:
    """Without bands if its file cannot be read; None if its curve cannot be had either."""
    found = Events(index, recording, progress)
    try:
        places = range(len(found.spans))
    except UnreadableAudio:
        return None
    try:
        return list(found.with_bands(places))
    except UnreadableAudio:
        return list(map(found.without_band, places))


def each_recordings_events(
    index: ClipIndex, recordings: Sequence[Recording], progress: Progress
) -> Iterable[list[Event] | None]:
    _ = index.heard, index.expected  # loaded once, and not by every thread
    jobs = (
        list(some) for _, some in groupby(recordings, lambda one: one.first_clip // _CLIPS_A_JOB)
    )

    def work(some: list[Recording]) -> list[list[Event] | None]:
        return [events_of(index, progress, one) for one in some]

    return chain.from_iterable(ordered_map(work, jobs, progress))


def event_rows(
    index: ClipIndex, progress: Progress, left_out: list[str]
) -> Iterator[Sequence[object]]:
    project, in_use = index.project, set(np.unique(index.recording_id[~index.removed]).tolist())
    recordings = [one for one in project.recordings.all() if one.id in in_use]
    sites, names = (
        {site.id: site.name for site in project.sites.all()},
        project.sounds.common_names(),
    )
    validated = {name for name, check in Evidence(index).checks.items() if check.precision}
    found = zip(recordings, each_recordings_events(index, recordings, progress), strict=True)
    for done, (recording, events) in enumerate(found):
        progress.report("Finding events", done, len(recordings))
        if events is None:
            left_out.append(f"{recording.path} cannot be read")
            continue
        times = times_within(index, recording, [one.start for one in events])
        for one, time in zip(events, times, strict=True):
            status = threshold_status(one.species in validated) * bool(one.species)
            species = one.species, names.get(one.species, ""), one.species_score, status
            yield (
                recording.path_text,
                *one[:5],
                index.target,
                *species,
                sites[recording.site_id],
                time,
            )
