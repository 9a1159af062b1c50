"""Applying a deployment table to a project's sites."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from birdcore.audio.names import prefix_in_name
from birdcore.formats.deployments import Deployment, read_deployments
from birdcore.formats.records import Unused
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.sites import site_key
from birdcore.project.zones import clock_seconds
from birdcore.wording import counted
from birdcore.workflows.sites.placing import move_recordings


@dataclass
class Deployed:
    sites: int = 0
    moved: int = 0  # recordings
    problems: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        moved = f", and moved {counted(self.moved, 'recording')}" * bool(self.moved)
        return f"Set {counted(self.sites, 'site')}{moved}."


def import_deployments(project: Project, path: Path | str) -> Deployed:
    """Coordinates and zones by the site's name. A row with a recorder claims its recordings."""
    path = Path(path)
    rows, unused = read_deployments(path)
    by_site = defaultdict(list)
    for row in rows:
        by_site[site_key(row.site)].append(row)
    done = Deployed()
    with project.database.write():
        for recordings, row in _claims(project, rows, path, unused):
            move_recordings(project, recordings, row.site)
            done.moved += len(recordings)
        in_use = {site_key(one.site.name): one.site for one in project.sites.overviews()}
        for key, its in by_site.items():
            positions, zones = (
                {getattr(r, name) for r in its} - {None} for name in ("position", "zone")
            )
            if len(positions) > 1 or len(zones) > 1:
                reason = f"“{its[0].site}” has two positions or zones, so neither is used"
            elif key not in in_use:
                reason = f"no site of this project is called “{its[0].site}”"
            else:
                site = in_use[key]
                north, east = positions.pop() if positions else (site.latitude, site.longitude)
                zone = zones.pop() if zones else site.zone
                project.sites.update(replace(site, latitude=north, longitude=east, zone=zone))
                done.sites += 1
                continue
            unused.append(Unused(path, its[-1].row, reason))
    done.problems = list(map(str, sorted(unused, key=lambda one: one.row)))
    return done


def _claims(
    project: Project, rows: list[Deployment], path: Path, unused: list[Unused]
) -> list[tuple[list[Recording], Deployment]]:
    """A recorder is known by its serial number, or by its files' prefix or folder."""
    if not (rows := [row for row in rows if row.recorder]):
        return []
    sites = {site.id: site for site in project.sites.all()}
    made_by = defaultdict(list)
    for one in project.recordings.all():
        serial = (one.recorder or "").rpartition(" ")[2]
        names = {serial, one.recorder or "", prefix_in_name(one.path.name), one.root.name}
        for key in set(map(site_key, (*names, *one.relative_path.split("/")[:-1]))):
            made_by[key].append(one)

    def is_within(one: Recording, row: Deployment) -> bool:
        if not (row.start or row.end) or one.start_time is None:
            return not (row.start or row.end)
        offset = one.start_time.utcoffset()
        stated = clock_seconds(one.start_time), None if offset is None else offset.total_seconds()
        clock, ahead = (np.array([value], float) for value in stated)
        [local] = sites[one.site_id].times(clock, ahead, np.zeros(1))[1]
        early, late = (
            row.start and local < clock_seconds(row.start),
            row.end and local >= clock_seconds(row.end),
        )
        return not (early or late)

    claimed = [[one for one in made_by[site_key(r.recorder)] if is_within(one, r)] for r in rows]
    claimants = defaultdict(set)
    for row, recordings in zip(rows, claimed, strict=True):
        for one in recordings:
            claimants[one.id].add(site_key(row.site))
    found = []
    for row, recordings in zip(rows, claimed, strict=True):
        clear = [one for one in recordings if len(claimants[one.id]) == 1]
        if shared := len(recordings) - len(clear):
            reason = f"another row claims {counted(shared, 'recording')} too; give dates and times"
            unused.append(Unused(path, row.row, reason))
        if new := [r for r in clear if site_key(sites[r.site_id].name) != site_key(row.site)]:
            found.append((new, row))
    return found
