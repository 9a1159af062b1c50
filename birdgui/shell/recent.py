"""The projects that were open lately."""

import json
from pathlib import Path
from typing import NamedTuple

from birdcore.project.project import Project
from birdgui.preferences import Preferences

MOST_KEPT = 10


class RecentProject(NamedTuple):
    folder: str
    name: str
    place: str  # where its audio is, which tells namesakes apart


def recent_projects(preferences: Preferences) -> list[RecentProject]:
    """The latest first. Those on a drive that is not connected stay listed."""
    return [RecentProject(*entry) for entry in json.loads(preferences.recent_projects)]


def remember(preferences: Preferences, project: Project) -> None:
    place: Path = next(iter(project.recordings.roots()), project.folder)
    latest = RecentProject(str(project.folder), project.name, str(place))
    others = [entry for entry in recent_projects(preferences) if entry.folder != latest.folder]
    preferences.recent_projects = json.dumps([latest, *others][:MOST_KEPT])
