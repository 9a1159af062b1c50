"""Running a BirdNET model that `prepare` has taken apart."""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from birdcore.detection.head import Head
from birdcore.species.birdnet.spectrograms import Spectrograms, resampled
from birdcore.species.model import About, Embedder, SpeciesModel
from birdcore.species.names import Sound

TRUNK, RANGE, ARRAYS, NAMES = "trunk.tflite", "range.tflite", "arrays.npz", "names"
BATCH = 4  # the late layers' weights are read once for all of them


def runner(content: bytes) -> Any:
    """A function from a network's one input to its one output, on one core."""
    network = Interpreter(model_content=content, num_threads=1)
    entry, exit = network.get_input_details()[0], network.get_output_details()[0]["index"]
    shape = None

    def run(values: np.ndarray) -> np.ndarray:
        nonlocal shape
        if values.shape != shape:
            network.resize_tensor_input(entry["index"], shape := values.shape)
            network.allocate_tensors()
        network.set_tensor(entry["index"], values)
        network.invoke()
        return network.get_tensor(exit)

    return run


def embedder_of(trunk: bytes, arrays: dict[str, np.ndarray]) -> Embedder:
    if "powers" not in arrays:  # this trunk makes its own spectrograms
        plain = runner(trunk)
        return lambda windows, rate: np.vstack([plain(resampled(w, rate)[None]) for w in windows])
    spectrograms, run_of_size = Spectrograms(arrays), cache(lambda _: runner(trunk))

    def embed(windows: Sequence[np.ndarray], rate: int) -> np.ndarray:
        embeddings, done = [], 0
        while done < len(windows):
            size = BATCH if len(windows) - done >= BATCH else 1
            patches = [spectrograms(resampled(one, rate)) for one in windows[done : done + size]]
            embeddings.append(run_of_size(size)(np.stack(patches)))
            done += size
        return np.vstack(embeddings)

    return embed


def logits_of(
    arrays: dict[str, np.ndarray], embeddings: np.ndarray, places: Sequence[int] | None = None
) -> np.ndarray:
    """The last layer reads the embedding, and then a custom classifier's hidden layer, if any."""
    if "hidden_weights" in arrays:
        hidden = embeddings @ arrays["hidden_weights"].T + arrays["hidden_biases"]
        embeddings = np.hstack([embeddings, np.maximum(hidden, 0)])
    chosen = slice(None) if places is None else np.asarray(places)
    return embeddings @ arrays["weights"][chosen].T + arrays["biases"][chosen]


class BirdNet(SpeciesModel):
    def __init__(self, folder: Path, description: dict[str, Any]) -> None:
        self.folder = folder
        self.about = About(**description["about"])
        self.sounds = [Sound(*sound) for sound in description["sounds"]]
        self._range_birds: list[str] = description["range"]

    def __getstate__(self) -> dict[str, Any]:
        """With its weights, for a cluster's workers, which have no folder of their own."""
        return vars(self) | {"_trunk": self._trunk, "_arrays": self._arrays}

    def embedder(self) -> Embedder:
        return embedder_of(self._trunk, self._arrays)

    def logits(self, embeddings: np.ndarray, places: Sequence[int] | None = None) -> np.ndarray:
        return logits_of(self._arrays, embeddings, places)

    def head(self, place: int) -> Head:
        arrays, width = self._arrays, self.about.width
        own, hidden = np.split(arrays["weights"][place], [width])
        weights = np.vstack([np.zeros_like(own), own, *arrays.get("hidden_weights", ())]).T
        biases = np.r_[0, arrays["biases"][place], arrays.get("hidden_biases", [])]
        return Head(self.about.embedder, weights, biases.astype(np.float32), hidden)

    def languages(self) -> list[str]:
        return sorted(path.stem for path in (self.folder / NAMES).glob("*.json"))

    def common_names(self, language: str) -> dict[str, str]:
        if language not in self.languages():
            return {}
        return json.loads((self.folder / NAMES / f"{language}.json").read_bytes())

    def range_scores(self, places: np.ndarray) -> tuple[Sequence[str], np.ndarray] | None:
        if not self._range_birds:
            return None
        run = runner((self.folder / RANGE).read_bytes())
        return self._range_birds, run(places.astype(np.float32))

    @cached_property
    def _trunk(self) -> bytes:
        return (self.folder / TRUNK).read_bytes()

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        with np.load(self.folder / ARRAYS, allow_pickle=False) as stored:
            return dict(stored)
