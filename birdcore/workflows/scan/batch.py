"""What a scan has found out in the last moments, stored all or not at all."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, Recording, State
from birdcore.workflows.scan.catalogue import Catalogue


@dataclass
class ScanBatch:
    new: dict[str, NewRecording] = field(default_factory=dict)  # by path
    moved: list[tuple[Entry, NewRecording]] = field(default_factory=list)
    states: dict[int, State] = field(default_factory=dict)  # by recording id
    sound_frames: dict[int, int] = field(default_factory=dict)
    cleared: list[tuple[str, ProblemKind | None]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def store(self, project: Project, catalogue: Catalogue) -> list[Recording]:
        with project.database.write():
            for state in set(self.states.values()):
                ids = [each for each, its_state in self.states.items() if its_state == state]
                project.recordings.set_state(ids, state)
            project.recordings.set_sound_frames(self.sound_frames)
            for path, kind in self.cleared:
                project.problems.clear([Path(path)], kind)
            project.problems.add(self.problems)
            for entry, found in self.moved:
                if entry.state == State.CHANGED:  # files that swapped names looked changed
                    project.problems.clear([Path(entry.path)], ProblemKind.CHANGED)
                else:
                    project.problems.clear([Path(entry.path)])
                catalogue.relocate(entry, found.root, found.relative_path, found.mtime_ns)
            added = project.recordings.add(
                replace(new, site_id=site_id)
                if (site_id := catalogue.inherited_site(os.path.dirname(path)))
                else new
                for path, new in self.new.items()
            )
            _place_sites(project, added)
        return added


def _place_sites(project: Project, recordings: list[Recording]) -> None:
    """A site without coordinates takes those of its recorder."""
    placed = {one.site_id: one for one in reversed(recordings) if one.latitude is not None}
    for site_id, recording in placed.items():
        if (site := project.sites.get(site_id)).latitude is None:
            site = replace(site, latitude=recording.latitude, longitude=recording.longitude)
            project.sites.update(site)
