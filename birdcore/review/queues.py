"""Orders in which to review clips.

A queue is a snapshot of clip ids: labelling or rescoring never moves what is under the cursor.
"""

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.storage.columns import expand_ranges
from birdcore.review.agreement import conflicts
from birdcore.review.filters import ClipFilter
from birdcore.review.orders import Order
from birdcore.review.ranking import order_by
from birdcore.review.uncertain import order_by_doubt


def queue(
    index: ClipIndex,
    by: Order | str,
    clip_filter: ClipFilter | None = None,
    *,
    limit: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Clip ids, best first. The validation queue lists the sample but never draws one."""
    by, clip_filter = Order(by), clip_filter or ClipFilter()
    rows = np.flatnonzero(_members(index, by, clip_filter))
    match by:
        case Order.UNCERTAIN:
            rows = order_by_doubt(index, rows)
        case Order.LIKELY:
            rows = rows[order_by(index.probability[rows], descending=True)]
        case Order.DISAGREE:
            error = np.abs(index.probability[rows] - index.label[rows])
            rows = rows[order_by(error, descending=True)]
        case Order.RANDOM:
            # A clip's place depends only on its id, so the order survives labelling and filters.
            chance = np.random.default_rng(seed).random(index.clip_id.max(initial=0) + 1, "f4")
            rows = rows[order_by(chance[index.clip_id[rows]])]
        case Order.VALIDATION:
            drawn = index.project.samples.clip_ids(index.target)
            drawn_rows = index.rows(drawn[index.contains(drawn)])
            rows = drawn_rows[np.isin(drawn_rows, rows)]
        case _:
            rows = _in_time_order(index, rows)
    return index.clip_id[rows[:limit]]


def count_left(
    index: ClipIndex, by: Order | str, clip_ids: np.ndarray, labels: np.ndarray | None = None
) -> int:
    """How many clips of a queue made earlier still wait for a verdict.

    `labels` stands in for `index.label`, as in blind review.
    """
    if by == Order.CONFLICTS:
        return len(conflicts(index.project, index.target, among=clip_ids))
    if by in (Order.DISAGREE, Order.UNSURE):
        waiting = _members(index, Order(by), ClipFilter())
    else:
        waiting = (index.label if labels is None else labels) == Label.NONE
    return int(np.count_nonzero(index.values_of(waiting, clip_ids)))


def _in_time_order(index: ClipIndex, rows: np.ndarray) -> np.ndarray:
    """By each recording's start, so that its clips stay together. Unknown times come last."""
    firsts = np.flatnonzero(np.diff(index.recording_id[rows], prepend=-1))
    counts = np.diff(firsts, append=len(rows))
    heads = rows[firsts]
    # UTC where it is known, which keeps the night that the clocks go back in order.
    moments = np.where(np.isnan(index.utc[heads]), index.local[heads], index.utc[heads])
    order = np.argsort(moments - index.start[heads] / index.rate[heads], kind="stable")
    return rows[expand_ranges(firsts[order], counts[order])]


def _members(index: ClipIndex, by: Order, clip_filter: ClipFilter) -> np.ndarray:
    keep = clip_filter.mask(index) & index.has_sound
    seeks_new_labels = by in (Order.UNCERTAIN, Order.LIKELY, Order.RANDOM, Order.VALIDATION)
    if seeks_new_labels and clip_filter.labels is None:
        keep &= (index.judged if by == Order.VALIDATION else index.label) == Label.NONE
    if seeks_new_labels and by != Order.VALIDATION:
        keep &= ~index.missing
    match by:
        # Validation clips are never trained on, and revising only those that the model disputes
        # would flatter it.
        case Order.UNCERTAIN:
            keep &= ~np.isnan(index.probability) & ~index.in_validation
        case Order.DISAGREE:
            keep &= (index.label + index.model_verdicts() == 1) & (index.label != Label.UNSURE)
            keep &= ~index.in_validation & (index.label != Label.NONE)
        case Order.LIKELY:
            keep &= ~np.isnan(index.probability) & ~index.awaits_blind_review()
        case Order.UNSURE:
            keep &= index.label == Label.UNSURE
        case Order.CONFLICTS:
            keep &= np.isin(index.clip_id, list(conflicts(index.project, index.target)))
    return keep
