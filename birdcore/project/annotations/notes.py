"""Free text on a clip."""

import time

from birdcore.project.annotations.actions import Actions
from birdcore.project.errors import DamagedProject
from birdcore.project.storage.columns import storable
from birdcore.project.storage.conditions import IN_FORCE
from birdcore.project.storage.database import Database


class Notes:
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database = database
        self._actions = actions

    def get(self, clip_id: int) -> str:
        if waiting := [row[1] for row in self._actions.waiting("notes") if row[0] == clip_id]:
            return waiting[-1]
        sql = f"SELECT text FROM notes WHERE clip_id = ? AND {IN_FORCE} ORDER BY id DESC LIMIT 1"
        return self._checked(self._database.value(sql, int(clip_id)) or "")

    def all(self) -> dict[int, str]:
        """By clip id."""
        rows = self._database.rows(f"SELECT clip_id, text FROM notes WHERE {IN_FORCE} ORDER BY id")
        return {clip_id: self._checked(text) for clip_id, text in dict(rows).items() if text}

    def set(self, clip_id: int, text: str, *, annotator: str = "") -> None:
        if text != self.get(clip_id):
            row = (int(clip_id), storable(text), storable(annotator), time.time())
            self._actions.record("Note", "notes", ("clip_id", "text", "annotator", "time"), [row])

    def _checked(self, text: str) -> str:
        if text.endswith("\0"):  # the last page of a long text, zeroed
            raise DamagedProject(self._database.folder, "a note has been overwritten")
        return text
