"""From the files that a user has to a folder that `BirdNet` can run. They are known by content."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from birdcore.species.birdnet import parts
from birdcore.species.birdnet.graph import Graph, shapes_of
from birdcore.species.birdnet.model import ARRAYS, NAMES, RANGE, TRUNK, runner
from birdcore.species.birdnet.spectrograms import WINDOW
from birdcore.species.model import ENGLISH, About, BadSpeciesModel
from birdcore.species.names import Sound, checklist

NAME = "BirdNET 2.4"
CREDIT = (
    "BirdNET, by the K. Lisa Yang Center for Conservation Bioacoustics at the Cornell Lab of "
    "Ornithology and Chemnitz University of Technology (Kahl, Wood, Eibl and Klinck, 2021)"
)
LICENCE = "CC BY-NC-SA 4.0"
_LANGUAGE = re.compile(r"(?:^|labels_)([a-z]{2}(?:_[a-z]{2})?)$")

Label = tuple[str, str]  # the scientific and the common name


def prepare(files: Mapping[str, bytes], source: str, folder: Path) -> dict[str, Any]:
    """Fill `folder` from these files, by name, and return the model's description."""
    networks = _networks(files)
    name = _acoustic_model(
        {name for name, shape in networks.items() if shape[0] == WINDOW}, files, source
    )
    trunk, arrays = parts.take_apart(files[name], PurePath(name).name)
    texts = {one: _labels(content) for one, content in files.items() if one not in networks}
    own = _label_files(texts, len(arrays["biases"]), name)
    if not own:
        raise BadSpeciesModel(
            f"{source} has the model {PurePath(name).name}, but not its list of "
            f"{len(arrays['biases']):,} labels. Put that text file beside it."
        )
    sounds = _sounds(own.get(ENGLISH) or next(iter(own.values())))
    (folder / NAMES).mkdir()
    for language, labels in own.items():
        common = {one.name: label[1] for one, label in zip(sounds, labels, strict=True)}
        (folder / NAMES / f"{language}.json").write_text(json.dumps(common), "ascii")
    (folder / TRUNK).write_bytes(trunk)
    np.savez(folder / ARRAYS, allow_pickle=False, **arrays)
    stock = _label_files(texts, parts.STOCK_SOUNDS, "")
    ranges = [one for one, shape in networks.items() if shape == (3, parts.STOCK_SOUNDS)]
    range_birds = []
    if ranges and stock:
        # The Analyzer's folder also has an older one.
        newest = max(ranges, key=lambda one: ("V2_FP" in one, len(files[one])))
        (folder / RANGE).write_bytes(_checked_range_model(files[newest], newest))
        range_birds = [one.name for one in _sounds(next(iter(stock.values())))]
    is_stock = len(sounds) == parts.STOCK_SOUNDS
    naming = arrays["weights"].tobytes() + "".join(one.name for one in sounds).encode()
    about = About(
        id=hashlib.sha256(naming).hexdigest()[:16],
        name=NAME if is_stock else f"{PurePath(name).stem}, built on {NAME}",
        credit=CREDIT,
        licence=LICENCE,
        embedder="birdnet-2.4",
        width=parts.WIDTH,
        window_seconds=3,
    )
    return {"about": asdict(about), "sounds": sounds, "range": range_birds}


def is_acoustic(path: Path) -> bool:
    with suppress(*parts.MALFORMED):
        return path.suffix.lower() == ".tflite" and shapes_of(path.read_bytes())[0] == WINDOW
    return False


def _networks(files: Mapping[str, bytes]) -> dict[str, tuple[int, int]]:
    found = {}
    for name, content in files.items():
        if content[4:8] == b"TFL3" or name.lower().endswith(".tflite"):
            try:
                found[name] = shapes_of(content)
            except parts.MALFORMED:
                raise BadSpeciesModel(f"{PurePath(name).name} is damaged or cut short.") from None
    return found


def _acoustic_model(names: set[str], files: Mapping[str, bytes], source: str) -> str:
    if not names:
        raise BadSpeciesModel(
            f"{source} holds no BirdNET model. It should have a .tflite file and its labels, as "
            "BirdNET_v2.4_tflite.zip does."
        )
    if len(names) > 1:
        names = {name for name in names if not _is_reduced(files[name])} or {min(names)}
    if len({files[name] for name in names}) > 1:
        listed = ", ".join(sorted(PurePath(name).name for name in names))
        raise BadSpeciesModel(f"{source} holds several models: {listed}. Choose one's own file.")
    return min(names)


def _is_reduced(content: bytes) -> bool:
    with suppress(*parts.MALFORMED):
        return bool(Graph(content).of_kind("DEQUANTIZE", "QUANTIZE"))
    return False


def _checked_range_model(content: bytes, name: str) -> bytes:
    with suppress(*parts.MALFORMED):
        # An Irish May has about 120 expected species.
        if 40 < (runner(content)(np.array([[53, -7, 20]], np.float32)) >= 0.03).sum() < 400:
            return content
    raise BadSpeciesModel(f"The range model {PurePath(name).name} is damaged.")


def _labels(content: bytes) -> list[Label]:
    lines = content.decode("utf-8-sig", "replace").splitlines()
    pairs = (line.strip().partition("_") for line in lines if line.strip())
    return [(scientific, common or scientific) for scientific, _, common in pairs]


def _label_files(
    texts: Mapping[str, list[Label]], count: int, model: str
) -> dict[str, list[Label]]:
    """By language. A custom classifier's own list, which is named after it, comes alone."""
    fitting = {name: labels for name, labels in sorted(texts.items()) if len(labels) == count}
    namesake = f"{model.rpartition('.')[0]}_Labels.txt"
    if namesake in fitting and count != parts.STOCK_SOUNDS:
        return {ENGLISH: fitting[namesake]}
    found: dict[str, list[Label]] = {}
    for name, labels in fitting.items():
        language = _LANGUAGE.search(PurePath(name).stem.lower())
        found.setdefault(language[1] if language else ENGLISH, labels)
    return found


def _sounds(labels: list[Label]) -> list[Sound]:
    sounds: dict[str, Sound] = {}
    for scientific, common in labels:
        bird = checklist().birds.get(scientific) or checklist().find(scientific)
        key = bird.name if bird else scientific
        while key.casefold() in sounds:  # such as a custom class for one call of a species
            key = f"{key} ({common})"
        sounds[key.casefold()] = Sound(key, common, bird is not None)
    return list(sounds.values())
