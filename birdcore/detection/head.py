"""A small classifier on a species model's embeddings."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

NO_FLOOR = -1e4


@dataclass(frozen=True, eq=False)
class Head:
    """A window's logit is what was learnt from labels, plus what the species model knew before.

    That prior levels off at `floor`: among windows that it rules out, only the labels decide.
    """

    embedder: str  # see `About.embedder`
    weights: np.ndarray  # (width, units): the learnt logit, the prior, and the prior's hidden layer
    biases: np.ndarray
    hidden: np.ndarray  # what each hidden unit adds to the prior; a stock model has none
    gain: float = 1.0  # of the prior
    floor: float = NO_FLOOR

    @classmethod
    def empty(cls, embedder: str, width: int) -> "Head":
        weights = np.zeros((width, 2), np.float32)
        return cls(embedder, weights, np.zeros(2, np.float32), np.zeros(0, np.float32), 0.0, 0.0)

    def logits(self, embeddings: np.ndarray) -> np.ndarray:
        return Stack([self]).finish(embeddings @ self.weights)[:, 0]

    def with_learnt(self, direction: np.ndarray, bias: float) -> "Head":
        weights, biases = self.weights.copy(), self.biases.copy()
        weights[:, 0], biases[0] = direction, bias
        return replace(self, weights=weights, biases=biases)

    def rescaled(self, slope: float, offset: float) -> "Head":
        learnt = self.with_learnt(self.weights[:, 0] * slope, self.biases[0] * slope + offset)
        return replace(learnt, gain=self.gain * slope)

    def packed(self) -> bytes:
        """The same bytes for the same head."""
        file = io.BytesIO()
        numbers = self.weights, self.biases, self.hidden, np.array([self.gain, self.floor])
        for array in (np.array(self.embedder), *(one.astype("<f4", "C") for one in numbers)):
            np.save(file, array, allow_pickle=False)
        return file.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Head":
        """Raises ValueError or EOFError unless it is one."""
        file = io.BytesIO(content)
        embedder, *numbers = (np.load(file, allow_pickle=False) for _ in range(5))
        weights, biases, hidden, (gain, floor) = numbers
        fits = weights.ndim == 2 and biases.shape == weights.shape[1:] == (2 + hidden.size,)
        if not (fits and all(one.dtype == "<f4" and np.isfinite(one).all() for one in numbers)):
            raise ValueError("its arrays do not fit together")
        return cls(str(embedder), weights, biases, hidden.ravel(), float(gain), float(floor))


class Stack:
    """Several heads, which then cost one matrix product."""

    def __init__(self, heads: Sequence[Head]) -> None:
        self._heads = heads
        units = (slice(0, 1), slice(1, 2), slice(2, None))
        self._order = [(head, unit) for unit in units for head in heads]
        self._biases = np.concatenate([head.biases[unit] for head, unit in self._order])
        self._gains = np.array([head.gain for head in heads], np.float32)
        self._floors = np.array([head.floor for head in heads], np.float32)

    @cached_property
    def weights(self) -> np.ndarray:
        return np.hstack([head.weights[:, unit] for head, unit in self._order])

    def finish(self, products: np.ndarray) -> np.ndarray:
        """A column of logits for each head."""
        count = len(self._heads)
        learnt, prior, hidden = np.hsplit(products + self._biases, [count, 2 * count])
        for column, head in enumerate(self._heads if hidden.size else ()):
            own, hidden = np.hsplit(hidden, [len(head.hidden)])
            prior[:, column] += np.maximum(own, 0) @ head.hidden
        gap = np.minimum(np.abs(prior - self._floors), 30)
        return learnt + self._gains * (np.maximum(prior, self._floors) + np.log(1 + np.exp(-gap)))
