"""What takes no part in anything. Removing deletes nothing, and is a step that can be undone."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from birdcore.files import Folders
from birdcore.project.annotations.actions import Actions
from birdcore.project.storage.columns import path_blob, path_text
from birdcore.project.storage.conditions import ADDING_UNDONE, IN_FORCE, REMOVED_SITE
from birdcore.project.storage.database import Database

_COLUMNS = ("kind", "subject", "stop", "path", "removed")


class Kind(StrEnum):
    RECORDING = "recording"
    SITE = "site"
    TARGET = "target"
    CLIPS = "clips"
    PATH = "path"  # scans keep out of it
    ADDING = "adding"  # marks a step that added recordings


class Item(NamedTuple):
    kind: Kind
    subject: int = 0  # an id; of the first clip of a stretch
    stop: int = 0  # the clip after a stretch
    path: Path | None = None


class Removal(NamedTuple):
    """A step, and what of it is still removed."""

    description: str
    time: float
    items: list[Item]


class Removals:
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database, self._actions = database, actions

    def record(self, description: str, items: Iterable[Item], *, removed: bool) -> None:
        rows = ((*item[:3], item.path and path_blob(item.path), removed) for item in items)
        self._actions.record(description, "removals", _COLUMNS, rows)

    def begin_adding(self, description: str, new_roots: Iterable[Path]) -> int:
        """A step for the recordings that a scan is about to add. Returns its action's id."""
        items = [Item(Kind.ADDING), *(Item(Kind.PATH, path=root) for root in new_roots)]
        with self._actions.group(description):
            self.record(description, items, removed=False)
            return self._database.value("SELECT max(id) FROM actions")

    def extend(self, action_id: int, recording_ids: Iterable[int], *, removed: bool) -> None:
        """Make an earlier step cover these recordings too."""
        with self._database.write() as connection:
            connection.executemany(
                "INSERT INTO removals (action_id, kind, subject, stop, removed) "
                "VALUES (?, 'recording', ?, 0, ?)",
                ((action_id, one, removed) for one in recording_ids),
            )

    def of_sites(self) -> dict[int, int]:
        """The action that removed each site that is removed."""
        return dict(
            self._database.rows(
                "SELECT id, (SELECT max(action_id) FROM removals WHERE kind = 'site' "
                f"AND subject = sites.id AND {IN_FORCE}) FROM sites WHERE {REMOVED_SITE}"
            )
        )

    def paths(self) -> "RemovedPaths":
        states: dict[str, bool] = {}
        for blob, removed, in_force in self._database.rows(
            f"SELECT path, removed, {IN_FORCE} FROM removals WHERE kind = 'path' ORDER BY id"
        ):
            path = str(Path(path_text(blob)))
            # Before its first step, a path was what that step stopped it from being.
            states[path] = bool(removed) if in_force else states.get(path, not removed)
        if any(states.values()):
            for (blob,) in self._database.rows("SELECT path FROM roots"):
                states.setdefault(str(Path(path_text(blob))), False)
        return RemovedPaths(states if any(states.values()) else {})

    def stretches(self) -> list[tuple[int, int, bool]]:
        """First clip id, the one after the last, and whether it was removed, in order of time."""
        sql = f"SELECT subject, stop, removed FROM removals WHERE kind = 'clips' AND {IN_FORCE}"
        return self._database.rows(f"{sql} ORDER BY id")

    def all(self) -> list[Removal]:
        """The latest first. Undoing the adding of a folder removes it too."""
        with self._database.read() as connection:
            removed_by: dict[Item, int] = {}
            for action_id, kind, subject, stop, blob, removed, in_force in connection.execute(
                f"SELECT action_id, {', '.join(_COLUMNS)}, {IN_FORCE} FROM removals "
                "WHERE kind != 'adding' ORDER BY id"
            ):
                item = Item(Kind(kind), subject, stop, blob and Path(path_text(blob)))
                if in_force:
                    removed_by[item] = action_id * removed
                elif kind == Kind.PATH:
                    removed_by.setdefault(item, action_id * (not removed))
            sql = f"SELECT id, added_by FROM recordings WHERE {ADDING_UNDONE}"
            for recording_id, action_id in connection.execute(sql):
                removed_by.setdefault(Item(Kind.RECORDING, recording_id), action_id)
            steps = {
                action_id: Removal(text if state == "done" else f"Undone: {text}", time, [])
                for action_id, text, state, time in connection.execute(
                    "SELECT id, description, state, time FROM actions "
                    "WHERE id IN (SELECT action_id FROM removals) ORDER BY id DESC"
                )
            }
        for item, action_id in removed_by.items():
            if action_id:
                steps[action_id].items.append(item)
        return [step for step in steps.values() if step.items]


class RemovedPaths:
    """The innermost path about which anything has been said decides."""

    def __init__(self, states: dict[str, bool]) -> None:
        self.states, self._folders = states, Folders(states)

    def __bool__(self) -> bool:
        return bool(self.states)

    def __contains__(self, path: object) -> bool:
        around = self._folders.around(str(path)) if self.states else None
        return self.states[around[0]] if around else False
