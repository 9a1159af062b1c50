"""Small things that a project remembers, as JSON under a key."""

import json
from contextlib import suppress
from typing import Any

from birdcore.project.errors import DamagedProject
from birdcore.project.storage.database import Database

BOOKMARK = "bookmark"  # the memo of the target, queue and clip last shown
SYNTHETIC = "synthetic"  # marks the demo


class Settings:
    """Choices and facts, which are journalled like labels."""

    _table = "settings"

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        stored = self._database.value(f"SELECT value FROM {self._table} WHERE key = ?", key)
        try:
            return default if stored is None else json.loads(stored)
        except ValueError as error:
            raise DamagedProject(self._database.folder, "a setting cannot be read") from error

    def set(self, key: str, value: Any) -> None:
        """`value` is anything that JSON can hold."""
        with self._database.write(durable=False) as connection:
            connection.execute(
                f"INSERT INTO {self._table} (key, value) VALUES (?1, ?2) "
                "ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2",
                (key, json.dumps(value)),
            )

    def journal_all(self) -> None:
        """Format 1 left settings out of its journal."""
        self._database.change("UPDATE settings SET value = value")


class Memos(Settings):
    """What changes often and costs nothing to lose, such as the clip last shown."""

    _table = "memos"

    def get(self, key: str, default: Any = None) -> Any:
        with suppress(DamagedProject):
            return super().get(key, default)
        return default
