"""A row for each detection of any species, saying whose it is."""

from collections.abc import Iterator, Sequence

import numpy as np

from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.results.community.sightings import Community, Source
from birdcore.workflows.exporting.tables import site_times, threshold_status

HEADER = (
    *("path", "start", "end", "site", "recorded_at", "scientific_name", "common_name"),
    *("probability", "source", "threshold", "threshold_status"),
)
_SOURCES = ("model", "imported", "accepted", "person", "person")
_ROWS_AT_ONCE = 20_000


def detection_rows(
    index: ClipIndex, community: Community, progress: Progress
) -> Iterator[Sequence[object]]:
    recordings = {one.id: (one.path_text, one.duration) for one in index.project.recordings.all()}
    names = [(one.name, one.title) for one in community.species]
    checks = [
        (round(one.threshold, 6), threshold_status(one.validated)) for one in community.species
    ]
    order = np.argsort(community.detected.rows, kind="stable")
    for done in range(0, len(order), _ROWS_AT_ONCE):
        progress.report("Writing detections", done, len(order))
        its = order[done : done + _ROWS_AT_ONCE]
        rows, species = (column[its] for column in community.detected)
        columns = (
            *(index.recording_id[rows], community.site_of[rows], species, community.source[its]),
            *((edge[rows] / index.rate[rows]).round(6) for edge in (index.start, index.end)),
            community.probability[its].astype(float).round(6),
        )
        for time, recording, site, place, source, start, end, score in zip(
            site_times(index.local[rows], index.utc[rows]),
            *(column.tolist() for column in columns),
            strict=True,
        ):
            path, length = recordings[recording]
            span = (0, round(length, 6)) if source == Source.RECORDING else (start, end)
            where = path, *span, community.sites[site].name, time
            yield *where, *names[place], score, _SOURCES[source], *checks[place]
