"""What a scan has found out in the last moments, stored all or not at all."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from birdcore.project.problems import Problem, ProblemKind
from birdcore.project.project import Project
from birdcore.project.recording import Entry, NewRecording, Recording, State
from birdcore.workflows.scan.catalogue import Catalogue
from birdcore.workflows.sites.folders import site_folder


@dataclass
class ScanBatch:
    new: list[NewRecording] = field(default_factory=list)
    moved: list[tuple[Entry, NewRecording]] = field(default_factory=list)
    read_again: dict[int, NewRecording] = field(default_factory=dict)  # by recording id
    states: dict[int, State] = field(default_factory=dict)
    cleared: list[tuple[str, ProblemKind | None]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def store(self, project: Project, catalogue: Catalogue, step: int) -> list[Recording]:
        """`step` is the action that adds the new recordings, or 0."""
        # Until the scan has seen all the evidence.
        site_of = cache(lambda root, folder: project.sites.of_folder(site_folder(root, folder)).id)
        with project.database.write():
            for state in set(self.states.values()):
                ids = [each for each, its_state in self.states.items() if its_state == state]
                project.recordings.set_state(ids, state)
            for recording_id, file in self.read_again.items():
                project.recordings.learn_from(recording_id, file)
            for path, kind in self.cleared:
                project.problems.clear([Path(path)], kind)
            project.problems.add(self.problems)
            for entry, file in self.moved:
                catalogue.relocate(entry, file)
            return project.recordings.add(
                replace(
                    new,
                    added_by=step,
                    site_id=site_of(new.root, new.relative_path.rpartition("/")[0]),
                )
                for new in self.new
            )
