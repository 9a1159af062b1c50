"""Taking BirdNET's network apart: spectrograms, the trunk that embeds, and the layers that name."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np

from birdcore.logits import log_odds
from birdcore.species.birdnet import spectrograms
from birdcore.species.birdnet.graph import FUSED_RELU, NO_PADDING, Graph, Operator
from birdcore.species.birdnet.model import embedder_of, logits_of, runner
from birdcore.species.model import BadSpeciesModel

WIDTH = 1024
STOCK_SOUNDS = 6522
# Checksums that survive the rounding of another export: of the embedding of `_trial_sound`, and of
# the stock model's weights.
_TRIAL_SUMS = (52.77, 48.27, 55.08, 54.97, 64.06, 49.91, 65.24, 58.36)
_STOCK_WEIGHT_SUM = 1_259_351.85
MALFORMED = (
    AttributeError,
    IndexError,
    KeyError,
    RuntimeError,
    StopIteration,
    TypeError,
    ValueError,
    struct.error,
)

Arrays = dict[str, np.ndarray]


def take_apart(content: bytes, name: str) -> tuple[bytes, Arrays]:
    """The trunk and the other weights, once they have given the file's own answers."""
    try:
        graph = Graph(content)
        if graph.of_kind("DEQUANTIZE", "QUANTIZE"):
            raise BadSpeciesModel(f"{name} is a reduced copy of BirdNET. Choose the FP32 one.")
        sound = _trial_sound()
        answers = runner(content)(sound[None])
        embedding, arrays = _naming_layers(graph)
        if graph.kind(graph.maker[graph.output]) == "LOGISTIC":
            answers = log_odds(answers)
        for trunk, front in _trunks(content, embedding):
            with suppress(*MALFORMED):
                trial = embedder_of(trunk, front)([sound], spectrograms.RATE)[0]
                agrees = np.allclose(
                    logits_of(arrays, trial[None]).clip(-9, 9), answers.clip(-9, 9), atol=0.01
                )
                if agrees and _is_birdnet(graph, trial, arrays):
                    return trunk, arrays | front
    except MALFORMED:
        pass
    raise BadSpeciesModel(f"{name} is not BirdNET 2.4 or a classifier built on it, or is damaged.")


def _trial_sound() -> np.ndarray:
    time = np.arange(spectrograms.WINDOW) / spectrograms.RATE
    hiss = np.sin(np.arange(len(time), dtype=np.int64) ** 2 % 10_007 * (2 * np.pi / 10_007))
    chirps = np.sin(2 * np.pi * (1500 + 9000 * (time % 0.3)) * (time % 0.3))
    return (0.3 * chirps * (time % 0.6 < 0.3) + 0.03 * hiss).astype(np.float32)


def _is_birdnet(graph: Graph, trial: np.ndarray, arrays: Arrays) -> bool:
    sums = trial.reshape(8, -1).sum(axis=1)
    layers = graph.of_kind("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")
    total = sum(np.abs(graph.constant_of(op)).sum(dtype=np.float64) for op in layers)
    is_stock = arrays["weights"].shape == (STOCK_SOUNDS, WIDTH)
    sound_weights = not is_stock or abs(total / _STOCK_WEIGHT_SUM - 1) < 1e-7
    return bool(sound_weights and np.allclose(sums, _TRIAL_SUMS, rtol=0.01))


def _trunks(content: bytes, embedding: int) -> Iterator[tuple[bytes, Arrays]]:
    """The fast one; then, for a graph that makes its spectrograms in another way, the plain."""
    with suppress(*MALFORMED):
        yield _fast_trunk(Graph(content), embedding)
    graph = Graph(content)
    yield graph.cut(graph.input, embedding, (1, spectrograms.WINDOW)), {}


def _fast_trunk(graph: Graph, embedding: int) -> tuple[bytes, Arrays]:
    first = [op for op in graph.before(embedding) if graph.kind(op) == "CONV_2D"][-1]
    offset, gain, joined, *_ = graph.before(first.inputs[0])
    powers, filters = [], []
    front: Arrays = {}
    for number, channel in enumerate(joined.inputs):
        steps: dict[str, list] = defaultdict(list)
        for op in graph.before(channel):
            steps[graph.kind(op)].append(op)
        powers.append(graph.constant_of(steps["POW"][0]).item())
        taper, mel = (
            graph.constant_of(steps["MUL"][1]),
            graph.constant_of(steps["FULLY_CONNECTED"][0]),
        )
        front |= {f"taper_{number}": taper, f"mel_{number}": mel[::-1]}
        filters.append(spectrograms.filters_of(taper, mel))
    front |= dict(
        zip(("low_shapes", "low_filters"), spectrograms.factored(filters[0]), strict=True)
    )
    front |= {"high_filters": filters[1], "powers": np.array(powers)}
    front |= {"gains": graph.constant_of(gain), "offsets": graph.constant_of(offset)}
    graph.set_constant(first.inputs[1], spectrograms.patch_kernel(graph.constant_of(first)))
    first.builtinOptions.strideH = first.builtinOptions.strideW = 1
    first.builtinOptions.padding = NO_PADDING
    graph.drop_reshapes_after_means()
    trunk = graph.cut(first.inputs[0], embedding, spectrograms.PATCHES)
    return trunk, {name: values.astype(np.float32) for name, values in front.items()}


def _naming_layers(graph: Graph) -> tuple[int, Arrays]:
    """The embedding's tensor, and all that follows it as one last layer and one hidden one.

    A custom classifier is a dense layer or two, alone or joined to BirdNET's own.
    """
    last = graph.maker[graph.output]
    last = graph.maker[int(last.inputs[0])] if graph.kind(last) == "LOGISTIC" else last
    ends = last.inputs if graph.kind(last) == "CONCATENATION" else last.outputs
    arrays: Arrays = {}
    weights, biases, embedding = [], [], -1
    for end in ends:
        layers = list(takewhile(lambda op: graph.kind(op) == "FULLY_CONNECTED", graph.before(end)))
        embedding = int(layers[-1].inputs[0])
        (matrix, bias), *hidden = (_dense(graph, op) for op in layers)
        if hidden and layers[1].builtinOptions.fusedActivationFunction == FUSED_RELU:
            [(arrays["hidden_weights"], arrays["hidden_biases"])] = hidden
            matrix = np.pad(matrix, ((0, 0), (WIDTH, 0)))
        weights.append(matrix)
        biases.append(bias)
    widest = max(matrix.shape[1] for matrix in weights)
    padded = [np.pad(matrix, ((0, 0), (0, widest - matrix.shape[1]))) for matrix in weights]
    return embedding, arrays | {"weights": np.vstack(padded), "biases": np.concatenate(biases)}


def _dense(graph: Graph, op: Operator) -> tuple[np.ndarray, np.ndarray]:
    matrix = graph.constant_of(op)
    bias = graph.constant(op.inputs[2]) if len(op.inputs) > 2 else None
    return matrix, np.zeros(len(matrix), np.float32) if bias is None else bias
