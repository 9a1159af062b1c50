"""The models kept in a project's folder, and which is active for each target."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from birdcore.errors import BirdcoreError
from birdcore.project.errors import DamagedProject, explaining_file_errors
from birdcore.project.settings import Settings
from birdcore.project.species.sounds import Sounds
from birdcore.project.storage import layout
from birdcore.project.storage.columns import insert_sql
from birdcore.project.storage.database import Database
from birdcore.project.targets import BIRD, Targets
from birdcore.species.names import Sound

if TYPE_CHECKING:
    from birdcore.detection.head import Head
    from birdcore.detection.model import Model

RETRAINED = "retrained-"
# The stamps on scores that come straight from a species model.
SPECIES_MODEL, EARLIER_SPECIES_MODEL = -1, -2
# And on another program's. They give no verdicts: nothing says which clips it listened to.
IMPORTED = -3
_FACTS = ("content_id", "added", "note", "embedder", "network_id", "network_gain")
_UPDATE_NOTE = "Came with an update of BirdGUI. If you use it, Retrain builds on it."


@dataclass(frozen=True)
class StoredModel:
    id: int  # the stamp on its scores
    name: str  # unique within its target
    target: str
    content_id: str  # `Model.id`
    added: float  # seconds since 1970
    note: str  # such as why it was not activated
    active: bool
    path: Path
    embedder: str = ""  # if it has a head
    network_id: int | None = None  # the stamp on its network's scores; None if it is only a head
    network_gain: float = 1.0

    @property
    def retrained(self) -> bool:
        return self.name.startswith(RETRAINED)

    def head(self) -> "Head | None":
        return _head_of(replace(self, active=False)) if self.embedder else None

    def load(self) -> "Model":
        """A damaged copy of a shipped model is replaced."""
        from birdcore.detection.model import BadModel, load_model, shipped_model, shipped_names

        with suppress(BadModel):
            if (model := load_model(self.path)).id == self.content_id:
                return model
        for model in map(shipped_model, shipped_names()):
            if model.id == self.content_id:
                with suppress(OSError):
                    self.path.parent.mkdir(exist_ok=True)
                    model.save(self.path)
                return model
        raise BadModel(
            f'The file of the model "{self.name}" is damaged or missing: {self.path}. '
            "Copy it back from a copy of the project, or use another model and retrain."
        )


@lru_cache(maxsize=512)
def _head_of(stored: StoredModel) -> "Head | None":
    return stored.load().head


class Models:
    def __init__(self, database: Database, targets: Targets, sounds: Sounds) -> None:
        self._database, self._sounds = database, sounds
        self._targets = targets

    def all(self, target: str = BIRD) -> list[StoredModel]:
        """Oldest first. A model that came with an update of the app joins those for `bird`."""
        from birdcore.detection.model import shipped_model

        self.active(target)
        found = self._targets.get(target)
        stored = self._select("target_id = ?", found.id)
        if found.name == BIRD and shipped_model().id not in {one.content_id for one in stored}:
            stored.append(self.add(shipped_model(), note=_UPDATE_NOTE))
        return stored

    def names(self) -> dict[int, str]:
        """The name behind each stamp."""
        names = dict(self._database.rows("SELECT id, name FROM models")) | {IMPORTED: "imported"}
        about = self._sounds.about()
        return (
            names | {SPECIES_MODEL: about.name, EARLIER_SPECIES_MODEL: "earlier species model"}
            if about
            else names
        )

    def get(self, model_id: int) -> StoredModel:
        return self._select("models.id = ?", int(model_id))[0]

    def heads(self) -> list[StoredModel]:
        """The active models that have a head which fits the project's species model."""
        about = self._sounds.about()
        return (
            self._select("models.id = model_id AND embedder = ?", about.embedder) if about else []
        )

    def scored_target(self, target: str) -> str:
        """Whose network to run for a target. One without any finds similar sounds by `bird`'s."""
        active = self.active(target)
        return target if active and active.network_id else BIRD

    def named(self, name: str, target: str = BIRD) -> StoredModel:
        """For `bird`, the name of a shipped model will do too."""
        from birdcore.detection.model import shipped_model, shipped_names

        stored = {model.name: model for model in self.all(target)}
        if name in stored:
            return stored[name]
        shipped = shipped_names() if self._targets.get(target).name == BIRD else []
        if name in shipped:
            return self.add(shipped_model(name))
        known = ", ".join(dict.fromkeys([*stored, *shipped])) or "none yet"
        raise BirdcoreError(f'There is no model "{name}" for {target}. There are: {known}.')

    def active(self, target: str = BIRD) -> StoredModel | None:
        """None for a target that has not been trained.

        `bird` starts with a copy of the shipped model, so that updating the app never changes
        what a stamp means.
        """
        found = self._targets.get(target)
        if found.model_id is not None:
            return self.get(found.model_id)
        if found.name != BIRD:
            return None
        from birdcore.detection.model import shipped_model

        return self.add(shipped_model(), activate=True)

    def add(
        self, model: "Model", target: str = BIRD, *, activate: bool = False, note: str = ""
    ) -> StoredModel:
        """Keep a copy. A name that is taken gets a number; the same model is kept only once."""
        target_id, network_id = self._targets.stored(target).id, None
        if model.head and model.network:
            card = replace(model.card, name=f"{model.name}-network", cross_validated={})
            network_id = self.add(replace(model.without_head(), card=card), target).id
        path = self._path(model.id)
        with explaining_file_errors(self._database.folder):
            path.parent.mkdir(exist_ok=True)
            if not _holds(path, model):  # the card that came first is the true one
                model.save(path)
        with self._database.write() as connection:
            taken = {stored.name for stored in self._select("target_id = ?", target_id)}
            names = chain([model.name], (f"{model.name}-{number}" for number in count(2)))
            name = next(name for name in names if name not in taken)
            embedder = model.head.embedder if model.head else ""
            connection.execute(
                insert_sql("models", ("target_id", "name", *_FACTS), "INSERT OR IGNORE"),
                (
                    target_id,
                    name,
                    model.id,
                    time.time(),
                    note,
                    embedder,
                    network_id,
                    model.network_gain,
                ),
            )
            [stored] = self._select("target_id = ? AND content_id = ?", target_id, model.id)
            return self._activate(stored) if activate else stored

    def activate(self, name: str, target: str = BIRD) -> StoredModel:
        """Scores by other models are stale from now on, until the project is scored again."""
        return self._activate(self.named(name, target))

    def note_labels_read(self, target: str, moment: float) -> None:
        """A retrain has ended that took the labels as they were at this moment."""
        Settings(self._database).set(f"target {self._targets.get(target).id} read", moment)

    def labels_read_at(self, target: str) -> float:
        """Labels given after this are new. 0 if the target was never retrained here."""
        found = self._targets.get(target)
        trained = [one.added for one in self._select("target_id = ?", found.id) if one.retrained]
        return Settings(self._database).get(f"target {found.id} read", max(trained, default=0))

    def _activate(self, model: StoredModel) -> StoredModel:
        with self._database.write() as connection:
            target = self._targets.get(model.target)
            before = target.model_id
            if model.network_id is None:
                self._sounds.add(Sound(target.name, target.title, target.is_bird))
            if before is not None and before < model.id:  # what rolling back returns to
                Settings(self._database).set(f"model {model.id} replaced", before)
            sql = "UPDATE targets SET model_id = ? WHERE name = ?"
            connection.execute(sql, (model.id, model.target))
        return self.get(model.id)

    def _path(self, content_id: str) -> Path:
        if not re.fullmatch(r"[\w-]+", content_id):
            raise DamagedProject(self._database.folder, "it lists a model outside its folder")
        return self._database.folder / layout.MODELS / f"{content_id}.birdmodel"

    def _select(self, condition: str, *parameters: Any) -> list[StoredModel]:
        rows = self._database.rows(
            "SELECT models.id, models.name, targets.name, content_id, added, note, model_id, "
            "embedder, iif(embedder = '', models.id, network_id), network_gain "
            f"FROM models JOIN targets ON targets.id = target_id WHERE {condition} ORDER BY 1",
            *parameters,
        )
        return [
            StoredModel(
                stamp, name, target, key, added, note, stamp == used, self._path(key), *head
            )
            for stamp, name, target, key, added, note, used, *head in rows
        ]


def _holds(path: Path, model: "Model") -> bool:
    from birdcore.detection.model import BadModel, load_model

    with suppress(BadModel):
        return load_model(path).id == model.id
    return False
