"""Small things that a project remembers, such as the clip last shown."""

import json
from typing import Any

from birdcore.project.storage.database import Database

SYNTHETIC = "synthetic"  # marks the demo


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        stored = self._database.value("SELECT value FROM settings WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def set(self, key: str, value: Any) -> None:
        """`value` is anything that JSON can hold."""
        with self._database.write(durable=False) as connection:
            connection.execute(
                "REPLACE INTO settings (key, value) VALUES (?, ?)", (key, json.dumps(value))
            )
