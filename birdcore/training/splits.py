"""Divides labelled clips so that a model is never judged on neighbours of its training clips."""

import zlib
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from birdcore.errors import BirdcoreError

HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT_PER_CLASS = 1000
_FEW_RECORDINGS = 5
_BLOCKS_PER_RECORDING = 12
_SHORTEST_BLOCK = 3


class Placed(NamedTuple):
    """Labelled clips, one entry each."""

    fingerprint: np.ndarray  # of the recording, so that copies of one stay together
    position: np.ndarray  # the clip's number within it
    present: np.ndarray


def groups_of(clips: Placed) -> np.ndarray:
    """Name each clip's recording or, when a class lies in few recordings, its time block."""
    spread = min(len(set(clips.fingerprint[clips.present == label])) for label in (False, True))
    if spread >= _FEW_RECORDINGS:
        return clips.fingerprint
    last: dict[str, int] = defaultdict(int)
    for fingerprint, position in zip(clips.fingerprint, clips.position, strict=True):
        last[fingerprint] = max(last[fingerprint], position)
    block = {name: max(_SHORTEST_BLOCK, end // _BLOCKS_PER_RECORDING) for name, end in last.items()}
    places = zip(clips.fingerprint, clips.position, strict=True)
    return np.array([f"{name}/{position // block[name]}" for name, position in places])


def hold_out(clips: Placed, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the clips to train on and of those to compare models on.

    `seen` marks clips that an older model trained on: their groups are never held out. Groups are
    tried in a fixed order, so the same ones stay held out as labels are added.
    """
    names, group = np.unique(groups_of(clips), return_inverse=True)
    counts = np.zeros((len(names), 2), int)
    np.add.at(counts, (group, clips.present.astype(int)), 1)
    totals = counts.sum(axis=0)
    wanted = np.minimum(totals * HELD_OUT_SHARE, _MOST_HELD_OUT_PER_CLASS)
    usable = np.ones(len(names), bool)
    usable[group[seen]] = False
    chosen, taken = np.zeros(len(names), bool), np.zeros(2, int)
    for candidate in np.argsort([zlib.crc32(name.encode()) for name in names], kind="stable"):
        needed = ((taken < wanted) & (counts[candidate] > 0)).any()
        if usable[candidate] and needed and (taken + counts[candidate] <= totals * 0.4).all():
            chosen[candidate] = True
            taken += counts[candidate]
    held = chosen[group]
    # A sound can run across the edge of a time block, so clips that touch across one are parted.
    held &= ~_beside(clips, seen)
    training = ~chosen[group] & ~_beside(clips, held)
    if len(set(clips.present[training])) < 2:
        return np.ones_like(held), np.zeros_like(held)
    return training, held


def _beside(clips: Placed, mask: np.ndarray) -> np.ndarray:
    marked = set(zip(clips.fingerprint[mask], clips.position[mask], strict=True))
    return np.array(
        [
            (fingerprint, position - 1) in marked or (fingerprint, position + 1) in marked
            for fingerprint, position in zip(clips.fingerprint, clips.position, strict=True)
        ],
        bool,
    )


def folds_of(clips: Placed, folds: int, seed: int) -> np.ndarray:
    """Each clip's fold. Every fold has both classes, and no group is in two."""
    from sklearn.model_selection import StratifiedGroupKFold

    groups = groups_of(clips)
    fold_of_clip = np.zeros(len(groups), int)
    if folds <= min(len(set(groups[clips.present == label])) for label in (False, True)):
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
        for fold, (_, rows) in enumerate(splitter.split(groups, clips.present, groups)):
            fold_of_clip[rows] = fold
    if any(len(set(clips.present[fold_of_clip == fold])) < 2 for fold in range(folds)):
        raise BirdcoreError(
            f"The labels cannot be divided into {folds} folds that each hold both classes. "
            "Use fewer folds, or label clips from more recordings."
        )
    return fold_of_clip
