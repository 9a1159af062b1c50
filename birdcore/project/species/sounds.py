"""The project's species model, and the sounds that it can name."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from birdcore.project.settings import Settings
from birdcore.project.storage.database import Database
from birdcore.species.model import About, SpeciesModel
from birdcore.species.names import Sound, checklist, folded

if TYPE_CHECKING:
    from birdcore.detection.head import Head
    from birdcore.species.ranges import Ranges

_MODEL, _SOURCE = "species model", "species model source"


@dataclass(frozen=True, eq=False)
class Known:
    """Every sound that has an id here. Id 0 stands for a clip that could not be analysed."""

    by_id: dict[int, Sound]
    places: dict[int, int]  # among the model's logits, by id

    @cached_property
    def ids(self) -> dict[str, int]:
        """By key, in lower case."""
        return {sound.name.casefold(): one for one, sound in self.by_id.items()}

    @cached_property
    def ids_by_place(self) -> np.ndarray:
        return np.array(sorted(self.places, key=self.places.__getitem__), np.int64)

    @cached_property
    def is_bird(self) -> np.ndarray:
        """By id."""
        flags = np.zeros(max(self.by_id, default=0) + 1, bool)
        flags[list(self.by_id)] = [sound.is_bird for sound in self.by_id.values()]
        return flags

    @cached_property
    def by_spelling(self) -> dict[str, Sound]:
        common = {folded(sound.common): sound for sound in self.by_id.values()}
        return common | {folded(sound.name): sound for sound in self.by_id.values()}


class Sounds:
    def __init__(self, database: Database) -> None:
        self._database, self._settings = database, Settings(database)
        self._known = 0, Known({}, {})
        self._foreign: tuple[Known | None, dict[str, str]] = None, {}  # keys by folded name
        self._ranges: dict[str, Ranges] = {}

    def about(self) -> About | None:
        """None if the project has no species model."""
        stored = self._settings.get(_MODEL)
        return About(**stored) if stored else None

    def model(self, *, look_at_source: bool = False) -> SpeciesModel | None:
        """None if the project has none, or this user does not have it."""
        if (about := self.about()) is None:
            return None
        from birdcore.species import store

        source = self._settings.get(_SOURCE)
        if look_at_source and source and not store.installed(about.id) and Path(source).exists():
            store.install(Path(source))
        return store.installed(about.id)

    def adopt(self, model: SpeciesModel, source: Path | None = None) -> None:
        """Name species with this model from now on. Labels are untouched."""
        with self._database.write() as connection:
            if source:
                self._settings.set(_SOURCE, str(source.resolve()))
            if (before := self.about()) == model.about and self.known().places:
                return
            if before and before.embedder != model.about.embedder:
                connection.execute("DELETE FROM named_parts")
            self._settings.set(_MODEL, asdict(model.about))
            connection.execute("UPDATE sounds SET place = NULL")
            connection.executemany(
                "INSERT INTO sounds (name, common, is_bird, place) VALUES (?1, ?2, ?3, ?4) "
                "ON CONFLICT DO UPDATE SET place = ?4",
                ((*sound, place) for place, sound in enumerate(model.sounds)),
            )

    def add(self, sound: Sound) -> None:
        """Give an id to one that only a head can name."""
        sql = "INSERT OR IGNORE INTO sounds (name, common, is_bird) VALUES (?, ?, ?)"
        self._database.change(sql, *sound)

    def own_head(self, name: str) -> "Head | None":
        """What the species model knows of a target, if it knows it and is on this computer."""
        known = self.known()
        place = known.places.get(known.ids.get(name.casefold(), 0))
        if place is None and (
            sound := checklist().find(name)
        ):  # a target from before species had keys
            place = known.places.get(known.ids.get(sound.name.casefold(), 0))
        model = self.model()
        return model.head(place) if model and place is not None else None

    def known(self) -> Known:
        with self._database.read():
            revision = self._database.value("SELECT value FROM counters WHERE name = 'sounds'") or 0
            if revision != (cached := self._known)[0]:
                rows = self._database.rows("SELECT id, name, common, is_bird, place FROM sounds")
                by_id = {row[0]: Sound(row[1], row[2], bool(row[3])) for row in rows}
                places = {row[0]: row[4] for row in rows if row[4] is not None}
                self._known = cached = revision, Known(by_id, places)
        return cached[1]

    def find(self, text: str) -> Sound | None:
        """By any name or code, in any of the model's languages."""
        known, plain = self.known(), folded(text)
        if found := known.by_spelling.get(plain) or checklist().find(text):
            return found
        if self._foreign[0] is not known and plain:
            keys: dict[str, str] = {}
            for language in reversed(model.languages()) if (model := self.model()) else ():
                keys |= {folded(common): key for key, common in self.common_names(language).items()}
            self._foreign = known if keys else None, keys
        key = self._foreign[1].get(plain)
        return known.by_id[known.ids[key.casefold()]] if key else None

    def common_names(self, language: str = "") -> dict[str, str]:
        """By key; in English where the model has no name in that language."""
        english = {sound.name: sound.common for sound in self.known().by_id.values()}
        model = self.model() if language else None
        return english | model.common_names(language) if model else english

    def ranges(self) -> "Ranges | None":
        from birdcore.species.ranges import Ranges

        if (about := self.about()) and about.id not in self._ranges and (model := self.model()):
            self._ranges[about.id] = Ranges(model)
        return self._ranges.get(about.id) if about else None
