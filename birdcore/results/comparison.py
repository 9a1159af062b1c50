"""Models side by side on the same labelled clips."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from birdcore.results import metrics
from birdcore.results.charts import drawing
from birdcore.results.charts.canvas import Chart, Ink
from birdcore.results.empty import NothingToShow
from birdcore.results.interval import Interval
from birdcore.results.validation.summary import as_json

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Performance:
    model: str
    truth: np.ndarray
    probability: np.ndarray
    threshold: float
    recordings: np.ndarray  # of each clip

    @cached_property
    def auc(self) -> Interval | None:
        """None unless there are clips both with and without the target."""
        if self.truth.all() or not self.truth.any():
            return None
        return metrics.auc_interval(self.truth, self.probability, self.recordings)

    @property
    def confusion(self) -> metrics.Confusion:
        return metrics.confusion(self.truth, self.probability, self.threshold)

    def as_json(self) -> dict[str, Any]:
        figures = {"model": self.model, "auc": as_json(self.auc)}
        if self.auc is None:
            return figures | {"confusion": self.confusion._asdict()}
        roc = metrics.roc(self.truth, self.probability)
        curve = metrics.precision_recall(self.truth, self.probability)
        return figures | {
            "confusion": self.confusion._asdict(),
            "roc": {"false_alarm_rate": roc.x.tolist(), "recall": roc.y.tolist()},
            "precision_recall": {"recall": curve.x.tolist(), "precision": curve.y.tolist()},
        }


@dataclass(frozen=True)
class Comparison:
    clip_ids: np.ndarray
    left_out: int  # labelled clips in or next to either model's training data
    unreadable: int
    accepted: int  # labels that are a model's verdicts, and so judge none
    new: Performance
    old: Performance | None
    cross_validated: int = 0  # clips that a model scored when they were left out of its training

    @property
    def models(self) -> list[Performance]:
        return [self.old, self.new] if self.old else [self.new]

    @property
    def changed(self) -> np.ndarray:
        """Ids of the clips on which the two models' verdicts differ, the biggest change first."""
        old = self.old or self.new
        return self.clip_ids[changed_verdicts(old.probability, self.new.probability, old.threshold)]

    @property
    def basis(self) -> str:
        """What the figures rest on, or how to get some."""
        present, who = int(self.new.truth.sum()), "neither model" if self.old else "it never"
        parts = [
            f"On {len(self.clip_ids):,} labelled clips that {who} trained on: "
            f"{present:,} with the target, {len(self.clip_ids) - present:,} without."
        ]
        if self.cross_validated:
            parts.append(f"For {self.cross_validated:,}, that was in cross-validation.")
        if self.left_out:
            parts.append(f"{self.left_out:,} in or next to the training data are left out.")
        if self.accepted:
            parts.append(f"{self.accepted:,} accepted in bulk from the model are left out.")
        if self.unreadable:
            parts.append(f"{self.unreadable:,} could not be read.")
        if self.new.auc is None:
            parts.append("Label more clips of both kinds, or a validation sample, to get an AUC.")
        return " ".join(parts)

    def as_json(self) -> dict[str, Any]:
        return {
            "clips": len(self.clip_ids),
            "present": int(self.new.truth.sum()),
            "left_out": self.left_out,
            "cross_validated": self.cross_validated,
            "unreadable": self.unreadable,
            "accepted_in_bulk": self.accepted,
            "threshold": self.new.threshold,
            "changed_verdicts": len(self.changed),
            **self.new.as_json(),
            "compared_with": self.old.as_json() if self.old else None,
        }


def changed_verdicts(old: np.ndarray, new: np.ndarray, threshold: float) -> np.ndarray:
    """Positions where two models' probabilities lie on different sides of the threshold."""
    rows = np.flatnonzero(((old >= threshold) != (new >= threshold)) & ~np.isnan(old + new))
    return rows[np.argsort(-np.abs(old - new)[rows], kind="stable")]


def roc_chart(comparison: Comparison) -> Chart:
    return _curves(comparison, "ROC", metrics.roc, ("False-alarm rate", "Recall"))


def precision_recall_chart(comparison: Comparison) -> Chart:
    return _curves(
        comparison, "Precision-recall", metrics.precision_recall, ("Recall", "Precision")
    )


def _curves(
    comparison: Comparison,
    title: str,
    curve_of: Callable[[np.ndarray, np.ndarray], metrics.Curve],
    labels: tuple[str, str],
) -> Chart:
    if comparison.new.auc is None:
        raise NothingToShow(f"The {title} curve needs labelled clips of both kinds.")
    curves = [(one, curve_of(one.truth, one.probability)) for one in comparison.models]

    def draw(axes: "Axes", ink: Ink) -> None:
        for one, curve in curves:
            colour, dashes = (ink.first, "-") if one is comparison.new else (ink.second, "--")
            # A legend skips a label that begins with an underscore.
            axes.plot(*curve, dashes, color=colour, label=f" {drawing.short(one.model)}")
        axes.set(xlim=(-0.01, 1.01), ylim=(0, 1.02))
        drawing.percent_axis(axes.xaxis, labels[0])
        drawing.percent_axis(axes.yaxis, labels[1])
        axes.grid()
        drawing.legend_above(axes)

    def rows() -> Iterator[Sequence[object]]:
        return ((one.model, *point) for one, curve in curves for point in np.c_[curve].tolist())

    header = ("model", *(label.lower().replace(" ", "_").replace("-", "_") for label in labels))
    return Chart(title.lower(), title, comparison.basis, draw, header, rows)
