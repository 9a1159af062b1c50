"""A project's detections and listening effort."""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.results.activity.tallies import Activity


def activity_of(project: Project, index: ClipIndex, *, confirmed_only: bool = False) -> Activity:
    """A person's label overrides the model. Unsure and unscored clips are not effort.

    With `confirmed_only`, only a person's label makes a detection.
    """
    verdict = index.verdicts(project.targets.get(index.target).threshold)
    rows = np.flatnonzero((verdict == Label.PRESENT) | (verdict == Label.ABSENT))
    in_use = set(np.flatnonzero(np.bincount(index.site_id)).tolist())
    return Activity(
        index.clip_id[rows],
        index.site_id[rows],
        index.utc[rows],
        index.local[rows],
        index.effort[rows],
        (index.label if confirmed_only else verdict)[rows] == Label.PRESENT,
        {site.id: site for site in project.sites.located() if site.id in in_use},
        unscored=int(np.count_nonzero(verdict == Label.NONE)),
    )
