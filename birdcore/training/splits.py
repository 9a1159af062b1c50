"""Divides labelled clips so that a model is never judged on neighbours of its training clips."""

import zlib
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from birdcore.errors import BirdcoreError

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


def checking_folds(clips: Placed, folds: int) -> np.ndarray:
    """Each clip's fold, with the classes spread as evenly as whole groups allow, however few."""
    names, group = np.unique(groups_of(clips), return_inverse=True)
    counts = np.zeros((len(names), 2))
    np.add.at(counts, (group, clips.present.astype(int)), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    order = np.lexsort(([zlib.crc32(name.encode()) for name in names], -shares.max(axis=1)))
    fold_of_group, taken = np.zeros(len(names), int), np.zeros((folds, 2))
    for one in order:
        fold_of_group[one] = fold = (taken @ shares[one]).argmin()
        taken[fold] += shares[one]
    return fold_of_group[group]


def apart_from(clips: Placed, held: np.ndarray) -> np.ndarray:
    """The clips to train on. A sound can cross a clip's edge, so none touches a held one."""
    places = np.unique(clips.fingerprint, return_inverse=True)[1] * 2**32 + clips.position
    return ~np.isin(places, places[held][:, None] + [-1, 0, 1])


def usable_folds(
    clips: Placed, fold_of_clip: np.ndarray, *, all_needed: bool = False
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Masks of the clips to hold out and to train on, where training has both classes.

    With `all_needed`, a fold trains on its neighbouring clips rather than be left out.
    """
    folds = []
    for fold in np.unique(fold_of_clip):
        training = apart_from(clips, held := fold_of_clip == fold)
        if len(set(clips.present[training])) == 2:
            folds.append((held, training))
        elif all_needed:
            folds.append((held, ~held))
    return folds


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
