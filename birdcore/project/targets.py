"""What is being detected. Everywhere else a target is given by its name."""

from dataclasses import dataclass

from birdcore.errors import BirdcoreError
from birdcore.project.settings import Settings
from birdcore.project.species.sounds import Sounds
from birdcore.project.storage.conditions import REMOVED_TARGET
from birdcore.project.storage.database import Database

BIRD = "bird"
# A checklist is a label for this target: the clip has no bird species but those labelled.
NO_OTHERS = "no other species"
LONGEST_NAME = 80
_SENSITIVE = "sensitive species"

_SELECT = "SELECT id, name, threshold, model_id, common, is_bird FROM targets"
_MOST_NAMES_LISTED = 12


@dataclass(frozen=True)
class Target:
    id: int  # 0 for a species that nothing has been stored about
    name: str  # a species' key
    threshold: float = 0.5  # the model's verdict is "present" at or above this probability
    model_id: int | None = None  # the active model's stamp
    common: str = ""  # in English, if it is a species
    is_bird: bool = False  # a species of bird

    @property
    def title(self) -> str:
        return self.common or self.name


class Targets:
    """Every species is a target, by any of its names, without being added first."""

    def __init__(self, database: Database, sounds: Sounds) -> None:
        self._database, self._sounds = database, sounds

    def all(self) -> list[Target]:
        """Those that are stored, and not removed."""
        rows = self._database.rows(f"{_SELECT} WHERE NOT {REMOVED_TARGET} ORDER BY id")
        return [Target(*row) for row in rows]

    def removed(self) -> list[Target]:
        return [Target(*row) for row in self._database.rows(f"{_SELECT} WHERE {REMOVED_TARGET}")]

    def in_use(self, name: str) -> Target:
        if (target := self.get(name)) in self.removed():
            raise BirdcoreError(
                f'"{target.title}" has been removed. Bring it back under Project > Remove, or '
                "with: birdcore remove PROJECT --undo --target NAME"
            )
        return target

    def names(self) -> list[str]:
        return [target.name for target in self.all() if target.name != NO_OTHERS]

    def find(self, name: str) -> Target | None:
        name = " ".join(name.split())
        if name.isprintable() and (rows := self._database.rows(f"{_SELECT} WHERE name = ?", name)):
            return Target(*rows[0])
        if name.casefold() == NO_OTHERS:
            return Target(0, NO_OTHERS)
        if (sound := self._sounds.find(name)) is None:
            return None
        rows = self._database.rows(f"{_SELECT} WHERE name = ?", sound.name)
        return Target(*rows[0]) if rows else Target(0, sound.name, 0.5, None, *sound[1:])

    def get(self, name: str = BIRD) -> Target:
        if found := self.find(name):
            return found
        own = [one.name for one in self.all() if not one.common and one.name != NO_OTHERS]
        raise BirdcoreError(
            f'This project has no target "{name}". It has: {", ".join(own[:_MOST_NAMES_LISTED])}. '
            "A species will do too, by its full scientific or common name, or its code."
        )

    def add(self, name: str) -> Target:
        """The target of this name, stored if it was not. A new sound has no model until trained."""
        name = " ".join(name.split())
        found = self.find(name)
        if found is None and (not 0 < len(name) <= LONGEST_NAME or not name.isprintable()):
            raise BirdcoreError(f"A target needs a name of 1 to {LONGEST_NAME} characters.")
        found = found or Target(0, name)
        if not found.id:
            sql = "INSERT OR IGNORE INTO targets (name, common, is_bird) VALUES (?, ?, ?)"
            self._database.change(sql, found.name, found.common, found.is_bird)
        return self.get(found.name)

    def stored(self, name: str) -> Target:
        """Like `get`, for one that something is about to be stored about."""
        return self.add(self.get(name).name)

    def sensitive(self) -> set[str]:
        """The species whose places are kept out of the report and of public records."""
        return set(Settings(self._database).get(_SENSITIVE, []))

    def set_sensitive(self, name: str, sensitive: bool = True) -> None:
        key = self.get(name).name
        with self._database.write():
            names = self.sensitive() | {key} if sensitive else self.sensitive() - {key}
            Settings(self._database).set(_SENSITIVE, sorted(names))

    def set_threshold(self, name: str, threshold: float) -> None:
        if not 0 <= threshold <= 1:
            raise BirdcoreError("A threshold is a probability from 0 to 1.")
        sql = "UPDATE targets SET threshold = ? WHERE id = ?"
        self._database.change(sql, float(threshold), self.stored(name).id)
