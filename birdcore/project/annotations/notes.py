"""Free text on a clip."""

import time

from birdcore.project.annotations.actions import IN_FORCE, Actions
from birdcore.project.storage.columns import storable
from birdcore.project.storage.database import Database


class Notes:
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database = database
        self._actions = actions

    def get(self, clip_id: int) -> str:
        sql = f"SELECT text FROM notes WHERE clip_id = ? AND {IN_FORCE} ORDER BY id DESC LIMIT 1"
        return self._database.value(sql, int(clip_id)) or ""

    def all(self) -> dict[int, str]:
        """By clip id."""
        rows = self._database.rows(f"SELECT clip_id, text FROM notes WHERE {IN_FORCE} ORDER BY id")
        return {clip_id: text for clip_id, text in dict(rows).items() if text}

    def set(self, clip_id: int, text: str, *, annotator: str = "") -> None:
        if text != self.get(clip_id):
            row = (int(clip_id), storable(text), storable(annotator), time.time())
            self._actions.record("Note", "notes", ("clip_id", "text", "annotator", "time"), [row])
