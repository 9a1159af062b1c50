"""What is being detected. Everywhere else a target is given by its name."""

from dataclasses import dataclass

from birdcore.errors import BirdcoreError
from birdcore.project.storage.database import Database

BIRD = "bird"
LONGEST_NAME = 80

_SELECT = "SELECT id, name, threshold, model_id FROM targets"


@dataclass(frozen=True)
class Target:
    id: int
    name: str
    threshold: float  # the model's verdict is "present" at or above this probability
    model_id: int | None  # the active model's stamp


class Targets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Target]:
        return [Target(*row) for row in self._database.rows(f"{_SELECT} ORDER BY id")]

    def names(self) -> list[str]:
        return [target.name for target in self.all()]

    def get(self, name: str = BIRD) -> Target:
        rows = self._database.rows(f"{_SELECT} WHERE name = ?", name)
        if not rows:
            known = ", ".join(self.names())
            raise BirdcoreError(f'This project has no target "{name}". It has: {known}.')
        return Target(*rows[0])

    def add(self, name: str) -> Target:
        """The target of this name, made if there is none. It has no model until one is trained."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
            raise BirdcoreError(f"A target needs a name of 1 to {LONGEST_NAME} characters.")
        if not self._database.value("SELECT id FROM targets WHERE name = ?", name):
            self._database.change("INSERT OR IGNORE INTO targets (name) VALUES (?)", name)
        return self.get(name)

    def set_threshold(self, name: str, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise BirdcoreError("A threshold is a probability from 0 to 1.")
        sql = "UPDATE targets SET threshold = ? WHERE id = ?"
        self._database.change(sql, float(threshold), self.get(name).id)
