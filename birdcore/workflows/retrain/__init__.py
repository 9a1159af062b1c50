"""From a project's labels to new models."""

from birdcore.workflows.retrain.outcome import FoldResult, RetrainOutcome
from birdcore.workflows.retrain.run import retrain, retrain_all

__all__ = ["FoldResult", "RetrainOutcome", "retrain", "retrain_all"]
