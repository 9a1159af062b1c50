"""From the probability over time to events: stretches in which the model hears its target."""

from itertools import pairwise

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS

STEPS_A_CLIP = 64
STEP_SECONDS = CLIP_SECONDS / STEPS_A_CLIP
NO_LEVEL = 255  # of a step that has no score
_FULL = NO_LEVEL - 1
EDGE_SHARE = 0.8  # of the threshold: an event that has reached it lasts while above this
LONGEST_GAP = 2  # steps
LONGEST_EVENT = 32  # steps; a chorus is cut at its dips, as one band would not fit all of it
_SHORTEST_PIECE = 6


def steps_in(seconds: float) -> int:
    return max(round(seconds / STEP_SECONDS), 1)


def levels_of(curve: np.ndarray | None, seconds: float) -> np.ndarray:
    """A clip's curve as bytes, on the steps that all recordings share."""
    steps = steps_in(seconds)
    if curve is None:
        return np.full(steps, NO_LEVEL, np.uint8)
    return (curve[(2 * np.arange(steps) + 1) * len(curve) // (2 * steps)] * _FULL + 0.5).astype(
        "u1"
    )


def curve_of(levels: np.ndarray) -> np.ndarray:
    return np.where(levels == NO_LEVEL, np.float32("nan"), levels / np.float32(_FULL))


def spans_in(curve: np.ndarray, threshold: float) -> np.ndarray:
    """A row of first step and the step after the last, for each event. NaN is silence."""
    edges = np.flatnonzero(np.diff(curve >= threshold * EDGE_SHARE, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    reached = np.r_[0, (curve >= threshold).cumsum()]
    starts, stops = (one[reached[stops] > reached[starts]] for one in (starts, stops))
    apart = starts[1:] - stops[:-1] > LONGEST_GAP
    runs = np.c_[np.r_[starts[:1], starts[1:][apart]], np.r_[stops[:-1][apart], stops[-1:]]]
    pieces = [
        piece for start, stop in runs.tolist() for piece in pairwise(_cuts(curve, start, stop))
    ]
    return np.array(pieces, int).reshape(-1, 2)


def _cuts(curve: np.ndarray, start: int, stop: int) -> list[int]:
    cuts = [start]
    while stop - cuts[-1] > LONGEST_EVENT:
        first = cuts[-1] + LONGEST_EVENT // 3
        last = min(cuts[-1] + LONGEST_EVENT, stop - _SHORTEST_PIECE)
        cuts.append(last - 1 - int(curve[first:last][::-1].argmin()))
    return [*cuts, stop]
