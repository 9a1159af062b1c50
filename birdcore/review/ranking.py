"""Sorting a million rows quickly enough for a click."""

import numpy as np


def order_by(keys: np.ndarray, *, descending: bool = False) -> np.ndarray:
    """A stable argsort with NaN last. Keys are compared as float32.

    Key and position are packed into one integer, as NumPy sorts those with vector instructions,
    several times faster than its stable argsort.
    """
    keys = keys.astype(np.float32)
    keys = np.where(np.isnan(keys), np.inf, -keys if descending else keys) + np.float32(0)
    bits = keys.view(np.int32)
    ordered_bits = bits ^ ((bits >> 31) & 0x7FFFFFFF)  # negative floats count downwards
    packed = ordered_bits.astype(np.int64) << 32 | np.arange(len(keys))
    packed.sort()
    return packed & 0xFFFFFFFF


def rank_within(groups: np.ndarray) -> np.ndarray:
    """For each item, how many earlier items are in its group."""
    order = np.argsort(groups, kind="stable")
    grouped = groups[order]
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - grouped.searchsorted(grouped)
    return ranks
