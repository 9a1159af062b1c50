"""A project's detections and listening effort."""

from dataclasses import replace

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.project.zones import DAY
from birdcore.results.activity.tallies import Activity
from birdcore.results.community.sightings import distinct
from birdcore.results.empty import UNVALIDATED
from birdcore.workflows.species.thresholds import is_unvalidated


def activity_of(project: Project, index: ClipIndex) -> Activity:
    """A person's label overrides the model. Unsure and unscored clips are not effort."""
    verdict = _verdicts(project, index)
    decided = (verdict == Label.PRESENT) | (verdict == Label.ABSENT)
    return _activity(project, index, decided & (index.effort > 0), verdict)


def history_of(
    project: Project, index: ClipIndex, *, confirmed_only: bool = False
) -> tuple[Activity, np.ndarray]:
    """Every clip, with the effort and detections that a history counts; and the doubtful ones.

    With `confirmed_only`, only what a person judged is effort or a detection, and a detection that
    nobody has checked is doubtful.
    """
    everyone, judged = _verdicts(project, index), _with_boxes(index, index.judged)
    verdict = (judged if confirmed_only else everyone).copy()
    doubtful = confirmed_only & (everyone != verdict) & (everyone == Label.PRESENT)
    doubtful |= confirmed_only & (judged == Label.UNSURE)
    for recording_id, label in project.labels.of_recordings(index.target).items():
        rows = index.rows_of_recording(recording_id)
        if label != Label.PRESENT or Label.PRESENT in judged[rows]:
            continue
        places = rows.start + np.flatnonzero((judged[rows] != Label.ABSENT) & index.has_sound[rows])
        # Heard somewhere in the recording: that tells the day only if it has just one.
        if len(np.unique(index.local[places] // DAY)) == 1:
            verdict[places] = Label.PRESENT
        else:
            doubtful[places] = True
    listened = index.effort > 0
    activity = _activity(project, index, listened, verdict)
    decided = ((verdict == Label.PRESENT) | (verdict == Label.ABSENT))[listened]
    return replace(activity, seconds=activity.seconds * decided), doubtful[listened]


def _verdicts(project: Project, index: ClipIndex) -> np.ndarray:
    return _with_boxes(index, index.verdicts(project.targets.get(index.target).threshold))


def _with_boxes(index: ClipIndex, labels: np.ndarray) -> np.ndarray:
    """A box with the target's name is a person's yes, in a clip that has no label."""
    if index.target == BIRD or (boxed := index.project.boxed_clips().get(index.target)) is None:
        return labels
    rows, labels = index.rows(boxed[index.contains(boxed)]), labels.copy()
    labels[rows[index.label[rows] == Label.NONE]] = Label.PRESENT
    return labels


def _activity(
    project: Project, index: ClipIndex, chosen: np.ndarray, verdict: np.ndarray
) -> Activity:
    rows = np.flatnonzero(chosen)
    in_use = index.sites_in_use
    return Activity(
        index.clip_id[rows],
        index.site_id[rows],
        index.utc[rows],
        index.local[rows],
        index.effort[rows],
        verdict[rows] == Label.PRESENT,
        {site.id: site for site in project.sites.located() if site.id in in_use},
        unscored=int(np.count_nonzero((verdict == Label.NONE) & index.has_sound)),
        remark=f" {index.scope}." * bool(index.scope) + f" {UNVALIDATED}" * is_unvalidated(index),
    )


def recorded_days(index: ClipIndex) -> np.ndarray:
    """On the sites' calendars, counted from 1970."""
    return distinct(
        np.floor(index.local[~np.isnan(index.local) & ~index.removed] / DAY).astype(int)
    )[0]
