"""Learning a direction among a species model's embeddings from a few labelled clips.

It is ridge regression, measured against the project's own sound: what is everywhere in the
recordings counts for less, so the unlabelled windows act as faint negatives.
"""

from dataclasses import dataclass

import numpy as np

_SHRINKAGE = 15  # of the covariance toward a sphere, in mean eigenvalues
_RIDGE = 2.0
_WINDOWS_A_CLIP = 2  # that are taken to hold the sound, where no box says
_FEWEST_NEGATIVES = 300
_BELIEFS_WORTH_LABELS = 100


class Space:
    """Embeddings, centred and partly whitened by a sample of the project's windows."""

    def __init__(self, sample: np.ndarray) -> None:
        self._mean = sample.mean(axis=0)
        centred = sample - self._mean
        self._covariance = centred.T @ centred / len(sample)
        sphere = np.eye(len(self._mean)) * (_SHRINKAGE * self._covariance.diagonal().mean() + 1e-6)
        whitening = np.linalg.inv(np.linalg.cholesky(self._covariance + sphere)).T.astype("f4")
        size = np.sqrt((self._covariance @ whitening * whitening).sum() + 1e-9)
        self._whitening = whitening / size

    def place(self, embeddings: np.ndarray) -> np.ndarray:
        return (embeddings - self._mean) @ self._whitening

    def standardised(self, directions: np.ndarray) -> np.ndarray:
        """Columns, scaled so that the project's windows have a spread of 1 along each."""
        plain = self._whitening @ directions
        return directions / np.sqrt((self._covariance @ plain * plain).sum(axis=0) + 1e-12)

    def layer(self, direction: np.ndarray) -> tuple[np.ndarray, float]:
        """The weights and bias that measure it on embeddings as they are."""
        weights = self._whitening @ direction
        return weights, -float(weights @ self._mean)


@dataclass(frozen=True)
class Lesson:
    """The windows of labelled clips, a row each, with a clip's together."""

    placed: np.ndarray  # in a `Space`
    clip: np.ndarray
    present: np.ndarray  # the clip's label
    boxed: np.ndarray  # a person's box round the target is in this window
    prior: np.ndarray  # what is known without labels, in standard deviations
    prevalence: float  # roughly, among the project's clips

    def direction(self, usable: np.ndarray) -> np.ndarray:
        """Learnt from the `usable` windows, which include some that are present."""
        positive = self._holding_the_sound(np.flatnonzero(usable & self.present))
        negative = np.flatnonzero(usable & ~self.present)
        if len(negative) > (most := max(_FEWEST_NEGATIVES, len(positive))):
            likeness = (self.placed @ self.placed[positive].mean(axis=0))[negative]
            negative = negative[np.argpartition(-likeness, most)[:most]]
        rows = np.r_[positive, negative]
        placed, wanted = self.placed[rows], (self.present[rows] - self.prevalence).astype("f4")
        if len(rows) <= placed.shape[1]:
            return _ridge_solution(placed @ placed.T, wanted) @ placed
        return _ridge_solution(placed.T @ placed, wanted @ placed)

    def _holding_the_sound(self, rows: np.ndarray) -> np.ndarray:
        """A clip's boxed windows or else those most like the other clips, and likeliest before."""
        _, starts, clip = np.unique(self.clip[rows], return_index=True, return_inverse=True)
        boxed = self.boxed[rows]
        possible = boxed | ~np.logical_or.reduceat(boxed, starts)[clip]
        placed = self.placed[rows] * possible[:, None]
        sums = np.add.reduceat(placed, starts)
        likeness = placed @ sums.sum(axis=0) - np.einsum("ij,ij->i", placed, sums[clip])
        merit = likeness / (likeness[possible].std() + 1e-9) + self.prior[rows] / 2
        order = np.lexsort((-merit, clip))
        best = np.zeros(len(rows), bool)
        best[order] = np.arange(len(rows)) - starts[clip] < _WINDOWS_A_CLIP
        return rows[boxed | (possible & best)]


class Rehearsal:
    """For `bird`: the old model's beliefs about unlabelled clips are learnt beside the labels.

    That carries what the network knows into the embeddings, and keeps a few hard labels from
    turning the head against the easy clips. Each clip is the mean of its windows.
    """

    def __init__(self, placed: np.ndarray, beliefs: np.ndarray) -> None:
        weight, self._prevalence = _BELIEFS_WORTH_LABELS / len(beliefs), float(beliefs.mean())
        self._gram = placed.T @ placed * weight
        self._moment = (beliefs - self._prevalence) @ placed * weight

    def direction(self, placed: np.ndarray, present: np.ndarray) -> np.ndarray:
        moment = self._moment + (present - self._prevalence) @ placed
        return _ridge_solution(self._gram + placed.T @ placed, moment.astype(np.float32))


def _ridge_solution(gram: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    gram[np.diag_indices_from(gram)] += _RIDGE
    return np.linalg.solve(gram, wanted)
