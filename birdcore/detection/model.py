"""A model as one file: a zip of its card, and its network or head or both. It holds no code."""

import hashlib
import json
import math
import zipfile
import zlib
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_origin

from birdcore.detection.card import ModelCard
from birdcore.detection.head import Head
from birdcore.errors import BirdcoreError
from birdcore.features.settings import FeatureSettings
from birdcore.files import replacing, resource

SUFFIX = ".birdmodel"
FORMAT_VERSION = 2  # which adds `head` and `scale`; a model with neither is written in format 1
MAX_BYTES = 200_000_000
_PARTS = ("model.json", "network.tflite", "weights.npz", "head.npy")
UNSCALED = (1.0, 0.0)


class BadModel(BirdcoreError):
    """A file that is not a model, or no longer is one."""


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    features: FeatureSettings
    network: bytes = field(repr=False)  # a LiteRT flatbuffer, for scoring
    weights: bytes = field(repr=False)  # NumPy arrays, for further training
    scale: tuple[float, float] = UNSCALED  # the slope and offset that the network's logits get
    head: Head | None = field(default=None, repr=False)  # a species' model is only this
    network_gain: float = 1.0  # beside the head, in a model that has both

    @property
    def name(self) -> str:
        return self.card.name

    @cached_property
    def id(self) -> str:
        """Equal for two models exactly when they give the same scores."""
        added = json.dumps(self._added()).encode() + self._packed_head if self._added() else b""
        return hashlib.sha256(self.features.key.encode() + self.network + added).hexdigest()[:16]

    def without_head(self) -> "Model":
        return replace(self, head=None, network_gain=1.0)

    def _added(self) -> dict[str, Any]:
        if self.scale == UNSCALED and self.head is None:
            return {}
        return {"scale": self.scale, "network_gain": self.network_gain}

    @cached_property
    def _packed_head(self) -> bytes:
        return self.head.packed() if self.head else b""

    def save(self, path: Path) -> None:
        header = {
            "format": FORMAT_VERSION if self._added() else 1,
            "id": self.id,
            "features": self.features.stated(),
            "card": vars(self.card),
            **self._added(),
        }
        text = json.dumps(header, indent=1, default=sorted).encode()
        with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
            contents = text, self.network, self.weights, *filter(None, [self._packed_head])
            for part, content in zip(_PARTS, contents, strict=False):
                archive.writestr(zipfile.ZipInfo(part), content, zipfile.ZIP_DEFLATED)


def load_model(path: Path | str) -> Model:
    path = Path(path)
    try:
        with zipfile.ZipFile(path) as archive:
            parts = _PARTS if _PARTS[-1] in archive.namelist() else _PARTS[:-1]
            if sum(archive.getinfo(part).file_size for part in parts) > MAX_BYTES:
                raise BadModel(f"{path.name} is over the {MAX_BYTES // 10**6} MB limit on models.")
            text, network, weights, *head = map(archive.read, parts)
        header = json.loads(text)
        unknown = set(header["features"]) - {one.name for one in fields(FeatureSettings)}
        if header["format"] > FORMAT_VERSION or unknown:
            raise BadModel(f"{path.name} was made by a newer BirdGUI. Update to use it.")
        slope, offset = map(float, header.get("scale", UNSCALED))
        model = Model(
            *(_card(header["card"]), FeatureSettings(**header["features"]), network, weights),
            scale=(slope, offset),
            head=Head.unpacked(*head) if head else None,
            network_gain=float(header.get("network_gain", 1)),
        )
        if model.id != header["id"] or not math.isfinite(slope + offset + model.network_gain):
            raise ValueError("the checksum differs")
    except OSError as error:
        raise BadModel(f"Cannot read {path}: {error.strerror or error}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        MemoryError,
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
