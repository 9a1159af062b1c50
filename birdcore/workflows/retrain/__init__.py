"""From a project's labels to a new model."""

from birdcore.workflows.retrain.run import FoldResult, RetrainOutcome, retrain

__all__ = ["FoldResult", "RetrainOutcome", "retrain"]
