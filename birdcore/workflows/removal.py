"""Removing recordings, folders, sites, targets and stretches of time, and bringing them back.

Each call is one step that can be undone, and returns what it did, in words. No file is touched.
"""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.files import Folders
from birdcore.project.clip_table import ClipTable
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.project.removals import Item, Kind, Removal
from birdcore.project.targets import BIRD
from birdcore.project.zones import clock_seconds
from birdcore.wording import counted, duration
from birdcore.workflows.scan.copies import settle_copies


def recordings_under(project: Project, paths: Iterable[Path | str]) -> list[Recording]:
    """In these files and folders, whether they count or not."""
    folders = Folders(map(os.path.realpath, paths))
    known = project.recordings.ever_added()
    return [one for one in known if one.state != State.CHANGED and folders.around(one.path)]


def remove_paths(project: Project, paths: Sequence[Path | str], *, undo: bool = False) -> str:
    """A recording that has a copy outside a removed folder goes on counting there.

    Bringing back a file that is a copy makes it count beside its original.
    """
    given = [Path(os.path.realpath(path)) for path in paths]
    within, states = Folders(given), project.removals.paths()
    recordings, roots = recordings_under(project, given), project.recordings.roots()
    files = {one.path for one in recordings}
    listed = [
        *files,
        *roots,
        *map(Path, states.states),
        *(one.path for one in project.problems.stored()),
    ]
    known = {folder for path in listed for folder in within.around(path)}
    around = Folders(roots).around
    for path in given:
        if str(path) not in known and not (path.is_dir() and around(path)):
            raise BirdcoreError(f"Nothing of this project is in {path}.")
    folders = [path for path in given if path not in files]
    inner = [path for path in (*roots, *map(Path, states.states)) if within.around(path)]
    places = [path for path in dict.fromkeys([*folders, *inner]) if (path in states) == undo]
    name = counted(len(given), "path") if given[1:] else given[0].name or str(given[0])
    with project.actions.group(f"{_verb(undo)} {name}"):
        if not undo:
            recordings = _leaving_copies(project, recordings, Folders(folders))
        project.removals.record("", (Item(Kind.PATH, path=p) for p in places), removed=not undo)
        changed = _record(project, recordings, undo)
        if undo:
            removed = {one.id for one in changed}
            for one in project.recordings.copies():
                if one.path in given and one.id not in removed:
                    project.recordings.set_original(one.id, one.id)
                    changed.append(project.recordings.get(one.id))
    settle_copies(project)
    return _outcome(changed, undo)


def remove_recordings(project: Project, recordings: Sequence[Recording]) -> str:
    what = counted(len(recordings), "recording") if recordings[1:] else recordings[0].path.name
    with project.actions.group(f"Remove {what}"):
        return _outcome(_record(project, recordings, False), False)


def remove_site(project: Project, name: str, *, undo: bool = False) -> str:
    site = project.sites.find(name)
    its = [one for one in project.recordings.ever_added() if one.site_id == site.id]
    with project.actions.group(f"{_verb(undo)} the site {site.name}"):
        project.removals.record("", [Item(Kind.SITE, site.id)], removed=not undo)
        project.sites.settle([site.id])
        return _outcome(_record(project, its, undo), undo)


def remove_target(project: Project, name: str, *, undo: bool = False) -> str:
    """A species that is removed leaves every list and result."""
    if (target := project.targets.stored(name)).name == BIRD:
        raise BirdcoreError(f'Every project keeps the target "{BIRD}".')
    step = f"{_verb(undo)} the target {target.title}"
    project.removals.record(step, [Item(Kind.TARGET, target.id)], removed=not undo)
    return f"{'Brought back' if undo else 'Removed'} {target.title}, with its labels."


def remove_time(
    project: Project, start: datetime, end: datetime, site: str | None = None, *, undo: bool = False
) -> str:
    """Every clip that touches this stretch of the sites' own clocks; at all sites, or at one."""
    clips = ClipTable(project)
    seconds = (clips.end - clips.start) / clips.rate
    first, stop = (one.timestamp() if one.tzinfo else clock_seconds(one) for one in (start, end))
    times = clips.utc if start.tzinfo else clips.local
    chosen = (times < stop) & (times + seconds > first) & (clips.removed == undo)
    if site is not None:
        chosen &= clips.site_id == project.sites.find(site).id
    when = f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}{f' at {site}' if site else ''}"
    if first >= stop or not chosen.any():
        raise BirdcoreError(f"There is nothing to {_verb(undo).lower()} from {when}.")
    ids = clips.clip_id[chosen]
    runs = np.split(ids, np.flatnonzero(np.diff(ids) > 1) + 1)
    items = [Item(Kind.CLIPS, int(run[0]), int(run[-1]) + 1) for run in runs]
    project.removals.record(f"{_verb(undo)} {when}", items, removed=not undo)
    return f"{'Brought back' if undo else 'Removed'} {duration(seconds[chosen].sum() / 3600)}."


def still_removed(project: Project) -> list[Removal]:
    """The latest first."""
    steps = project.removals.all()
    if not any(item.kind == Kind.CLIPS for step in steps for item in step.items):
        return steps
    clips = ClipTable(project)
    gone = clips.clip_id[clips.removed]

    def is_out(item: Item) -> bool:
        return item.kind != Kind.CLIPS or np.ptp(gone.searchsorted(item[1:3])) > 0

    return [step for step in steps if any(map(is_out, step.items))]


def bring_back(project: Project, removal: Removal) -> None:
    what = removal.description.removeprefix("Remove ").removeprefix("Undone: Add ")
    project.removals.record(f"Bring back {what}", removal.items, removed=False)


def _verb(undo: bool) -> str:
    return "Bring back" if undo else "Remove"


def _record(project: Project, recordings: Sequence[Recording], undo: bool) -> list[Recording]:
    """Returns those for which it changes anything."""
    removed = {one.id for one in project.recordings.removed()}
    changed = [r for r in recordings if (r.id in removed) == undo and r.state != State.CHANGED]
    items = [Item(Kind.RECORDING, one.id) for one in changed]
    if undo:  # or the next scan would take them out again
        sites = {one.site_id for one in changed} & project.removals.of_sites().keys()
        items += (Item(Kind.SITE, site_id) for site_id in sites)
    project.removals.record("", items, removed=not undo)
    return changed


def _leaving_copies(
    project: Project, recordings: list[Recording], folders: Folders
) -> list[Recording]:
    outside = {c.original_id: c for c in project.recordings.copies() if not folders.around(c.path)}
    leaving = []
    for one in recordings:
        if (copy := outside.get(one.id)) and folders.around(one.path):
            project.recordings.swap_files(one, copy)
            one = project.recordings.get(copy.id)
        leaving.append(one)
    return leaving


def _outcome(recordings: Sequence[Recording], undo: bool) -> str:
    hours = sum(one.duration for one in recordings) / 3600
    what = f"{counted(len(recordings), 'recording')} ({duration(hours)})"
    return f"Brought back {what}." if undo else f"Removed {what}. Labels and files are kept."
