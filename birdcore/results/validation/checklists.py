"""Presence and recall of every species at once, from one sample reviewed with "and no others"."""

from typing import NamedTuple

import numpy as np

from birdcore.results.validation.estimator import part_of_whole, shares
from birdcore.results.validation.likelihood import Cells

_POISSON = 20  # so many parts of a clip, each as much less likely, make a binomial count Poisson


class SpeciesShares(NamedTuple):
    """A row of estimate, low and high for each species; NaN where nothing can be said."""

    presence: np.ndarray
    recall: np.ndarray


def species_shares(
    clips: np.ndarray, answered: np.ndarray, present: np.ndarray, found: np.ndarray
) -> SpeciesShares:
    """`clips` counts each stratum. The others count its sampled clips, by species and stratum.

    `found` are those of the `present` that the model detected. As only the sample is used, recall
    needs no detection to have been drawn.
    """
    sizes = np.broadcast_to(clips, answered.shape)
    overall = np.maximum(answered.sum(axis=1, keepdims=True), 1)

    def cells(counts: np.ndarray, split: int = 1) -> Cells:
        # A stratum without answers takes the others' share, and its interval allows any.
        borrowed = counts.sum(axis=1, keepdims=True) / overall
        share = np.where(answered, counts / np.maximum(answered, 1), borrowed)
        return Cells(sizes * split, answered * split, share / split)

    # Hits and misses compete for the same clips. As Poisson counts they are independent again.
    recall = part_of_whole(cells(found, _POISSON), cells(present - found, _POISSON))
    return SpeciesShares(shares(cells(present)), recall)
