"""Estimates from the validation sample, and the threshold that they help to choose."""

from collections.abc import Sequence
from dataclasses import replace

from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.results.validation.summary import MARGINS, Estimates, summarise
from birdcore.workflows.species.thresholds import detections_accuracy, is_unvalidated
from birdcore.workflows.validation import validation_of


def estimate(
    project: Project, index: ClipIndex, *, margins: Sequence[float] = MARGINS
) -> Estimates:
    """`presence` is None until a clip of a validation sample has been labelled."""
    found = summarise(
        validation_of(project, index),
        project.sites.all(),
        target=index.target,
        title=index.title,
        threshold=project.targets.get(index.target).threshold,
        stale=int(index.stale.sum()),
        silent=int((~index.has_sound & ~index.removed).sum()),
        margins=margins,
    )
    if (sampled := detections_accuracy(index)) and found.accuracy:
        recall = found.accuracy.recall[-len(sampled.thresholds) :]
        sampled = replace(sampled, recall=recall)
    return replace(
        found,
        accuracy=sampled or found.accuracy,
        unvalidated=is_unvalidated(index),
        scope=index.scope,
    )


def threshold_for(estimates: Estimates, precision: float) -> float:
    """The lowest threshold whose estimated precision is at least this share."""
    if estimates.accuracy is None:
        raise BirdcoreError("Precision is not known until a validation sample has been labelled.")
    if (threshold := estimates.accuracy.threshold_for(precision)) is None:
        raise BirdcoreError(
            f"No threshold reaches {precision:.0%} precision in the validation sample. "
            "Ask for less, label more of the sample, or retrain the model."
        )
    return threshold


def threshold_text(estimates: Estimates, precision: float) -> str:
    """How sure the answer of `threshold_for` is."""
    assert estimates.accuracy
    threshold, low, high = estimates.accuracy.threshold_interval(precision) or (0, 0, 1)
    return f"{threshold:g} gives {precision:.0%} precision (95% interval: {low:g} to {high:g})."
