"""A model as one file: a zip of its card, its LiteRT network and its weights. It holds no code."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import asdict, dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_origin

from birdcore.detection.card import ModelCard
from birdcore.errors import BirdcoreError
from birdcore.features.settings import FeatureSettings
from birdcore.files import replacing, resource

SUFFIX = ".birdmodel"
FORMAT_VERSION = 1
MAX_BYTES = 200_000_000
_PARTS = ("model.json", "network.tflite", "weights.npz")


class BadModel(BirdcoreError):
    """A file that is not a model, or no longer is one."""


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    features: FeatureSettings
    network: bytes = field(repr=False)  # a LiteRT flatbuffer, for scoring
    weights: bytes = field(repr=False)  # NumPy arrays, for further training

    @property
    def name(self) -> str:
        return self.card.name

    @cached_property
    def id(self) -> str:
        """Equal for two models exactly when they give the same scores."""
        return hashlib.sha256(self.features.key.encode() + self.network).hexdigest()[:16]

    def save(self, path: Path) -> None:
        header = {
            "format": FORMAT_VERSION,
            "id": self.id,
            "features": self.features.stated(),
            "card": asdict(self.card),
        }
        text = json.dumps(header, indent=1, default=sorted).encode()
        with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            for part, content in zip(_PARTS, (text, self.network, self.weights), strict=True):
                archive.writestr(zipfile.ZipInfo(part), content, zipfile.ZIP_DEFLATED)


def load_model(path: Path | str) -> Model:
    path = Path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(archive.getinfo(part).file_size for part in _PARTS) > MAX_BYTES:
                raise BadModel(f"{path.name} is over the {MAX_BYTES // 10**6} MB limit on models.")
            text, network, weights = (archive.read(part) for part in _PARTS)
        header = json.loads(text)
        unknown = set(header["features"]) - {one.name for one in fields(FeatureSettings)}
        if header["format"] > FORMAT_VERSION or unknown:
            raise BadModel(f"{path.name} was made by a newer BirdGUI. Update to use it.")
        model = Model(
            _card(header["card"]), FeatureSettings(**header["features"]), network, weights
        )
        if model.id != header["id"]:
            raise ValueError("the checksum differs")
    except OSError as error:
        raise BadModel(f"Cannot read {path}: {error.strerror or error}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        RuntimeError,
        TypeError,
        ValueError,
    ):
        raise BadModel(f"{path.name} is not a BirdGUI model, or it is damaged.") from None
    return model


def _card(stored: dict[str, Any]) -> ModelCard:
    """Restore the collections that JSON flattens, and hold each field to its declared type."""
    values = {}
    for declared in fields(ModelCard):
        if declared.name not in stored:  # written before the field was added: its default applies
            continue
        value = stored[declared.name]
        kind: Any = get_origin(declared.type)
        if kind in (tuple, frozenset):
            value = kind(map(str, value))
        elif not isinstance(value, dict if kind is dict else declared.type):  # type: ignore[arg-type]
            raise TypeError(declared.name)
        values[declared.name] = value
    return ModelCard(**values)


def shipped_names() -> list[str]:
    return sorted(path.stem for path in resource("models").glob(f"*{SUFFIX}"))


@cache
def shipped_model(name: str = "default") -> Model:
    if name not in shipped_names():
        raise BadModel(f"No model is called {name}. Shipped: {', '.join(shipped_names())}.")
    return load_model(resource("models", name + SUFFIX))
