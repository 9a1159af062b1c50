"""The projects that the user has opened, and not forgotten."""

import json
from pathlib import Path
from typing import NamedTuple

from birdcore.project.project import Project
from birdcore.workflows.scan.opening import own_projects
from birdgui.preferences import Preferences

MOST_IN_MENU = 10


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
    preferences.recent_projects = json.dumps([latest, *others])


def all_projects(preferences: Preferences) -> list[RecentProject]:
    """With those that BirdGUI made for a folder of audio, which may never have been listed."""
    listed = recent_projects(preferences)
    known = {one.folder for one in listed} | set(json.loads(preferences.forgotten_projects))
    others = (folder for folder in own_projects() if str(folder) not in known)
    return [*listed, *(RecentProject(str(folder), folder.name, "") for folder in others)]


def relist(preferences: Preferences, project: RecentProject, name: str | None) -> None:
    """Under a new name, or not at all. Nothing is deleted."""
    entries = [
        one._replace(name=name or "") if one == project else one
        for one in all_projects(preferences)
        if name or one != project
    ]
    if not name:
        forgotten = {*json.loads(preferences.forgotten_projects), project.folder}
        preferences.forgotten_projects = json.dumps(sorted(forgotten))
    preferences.recent_projects = json.dumps(entries)
