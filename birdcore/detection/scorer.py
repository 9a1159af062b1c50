"""Runs a model under LiteRT."""

from dataclasses import dataclass, replace

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from birdcore.detection.model import BadModel, Model
from birdcore.features.model_input import network_input
from birdcore.logits import sigmoid

EMBEDDING_SIZE = 96
OUTPUTS = ("logit", "curve", "embedding")


@dataclass(frozen=True)
class Detection:
    probability: float
    curve: np.ndarray  # the probability in each of the clip's equal time steps
    embedding: np.ndarray  # int8, of length 127: clips that sound alike point the same way


def _without_gaps(curve: np.ndarray) -> np.ndarray:
    """Fill dips of one step: a network that learnt from clip labels marks a song in spikes."""
    curve[1:-1] = np.maximum(curve[1:-1], np.minimum(curve[:-2], curve[2:]))
    return curve


class Scorer:
    """Scores one clip at a time on one core. Give each thread its own."""

    def __init__(self, model: Model) -> None:
        self.model = model
        if not model.network:
            raise BadModel(f"Model {model.name} works only in a project whose species are named.")
        try:
            self._interpreter = Interpreter(model_content=model.network, num_threads=1)
            signature = self._interpreter.get_signature_runner()
            (entry,) = signature.get_input_details().values()
            exits = signature.get_output_details()
            self._outputs = [exits[f"output_{place}"]["index"] for place in range(len(OUTPUTS))]
        except (KeyError, RuntimeError, ValueError) as error:
            raise BadModel(f"The network in model {model.name} cannot be run.") from error
        self._input = entry["index"]
        frames = int(entry["shape_signature"][1])
        self._frames = frames if frames > 0 else None
        self._shape: tuple[int, ...] = ()

    def score(self, features: np.ndarray) -> Detection:
        """Score a clip's `model_input`. A bird on any of its channels counts."""
        if features.ndim == 3:
            apart = [self.score(channel) for channel in features]
            best = max(apart, key=lambda one: one.probability)
            return replace(best, curve=np.max([one.curve for one in apart], axis=0))
        windows = network_input(features, self.model.features, self._frames)
        results = [self._run(window[None]) for window in windows]
        logit, curve, embedding = max(results, key=lambda result: result[0].item())
        if self._frames:
            curve = self._curve_over_clip([result[1][0] for result in results], len(features))
        else:
            curve = _without_gaps(curve.ravel())
        direction = np.zeros(EMBEDDING_SIZE, np.float32)
        direction[: embedding.size] = embedding[0]
        direction *= 127 / max(float(np.sqrt(direction @ direction)), 1e-9)
        slope, offset = self.model.scale
        probability, curve = (sigmoid(one.ravel() * slope + offset) for one in (logit, curve))
        return Detection(probability.item(), curve, direction.round().astype(np.int8))

    def _run(self, window: np.ndarray) -> list[np.ndarray]:
        try:
            if window.shape != self._shape:
                self._interpreter.resize_tensor_input(self._input, window.shape, strict=True)
                self._interpreter.allocate_tensors()
                self._shape = window.shape
            self._interpreter.set_tensor(self._input, window)
            self._interpreter.invoke()
        except (RuntimeError, ValueError) as error:
            raise BadModel(f"Model {self.model.name} does not fit its own features.") from error
        return [self._interpreter.get_tensor(index) for index in self._outputs]

    def _curve_over_clip(self, curves: list[np.ndarray], clip_frames: int) -> np.ndarray:
        """Lay the curves of fixed-length windows along the clip that they repeat or overlap."""
        assert self._frames
        steps = len(curves[0])
        joined = np.full(max(1, round(steps * clip_frames / self._frames)), -np.inf, np.float32)
        starts = np.linspace(0, max(0, len(joined) - steps), len(curves)).astype(int)
        for start, curve in zip(starts, curves, strict=True):
            covered = joined[start : start + steps]
            np.maximum(covered, curve[: len(covered)], out=covered)
        return joined
