"""How a model does on corpus clips, source by source."""

import numpy as np

from birdcore.detection.model import Model
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.results.interval import Interval
from birdcore.results.metrics import auc_interval
from recipes.corpus import CorpusClip

# The sources whose birds come from many families and continents.
_VARIED_SOURCES = ("assorted", "esc50")


def probabilities(model: Model, clips: list[CorpusClip]) -> np.ndarray:
    scorer = Scorer(model)
    return np.array(
        [scorer.score(model_input(*clip.read(), model.features)).probability for clip in clips]
    )


def auc_by_source(clips: list[CorpusClip], scores: np.ndarray) -> dict[str, Interval]:
    """Never pooled: the source alone predicts the label."""
    sources = np.array([clip.source for clip in clips])
    truth = np.array([clip.has_bird for clip in clips])
    return {
        str(source): auc_interval(truth[sources == source], scores[sources == source])
        for source in np.unique(sources)
        if len(set(truth[sources == source])) == 2
    }


def varied_birds_found(clips: list[CorpusClip], scores: np.ndarray) -> float:
    """The share found at the threshold that 10% of all clips without a bird pass."""
    truth = np.array([clip.has_bird for clip in clips])
    varied = np.array([clip.source in _VARIED_SOURCES for clip in clips])
    return float(np.mean(scores[truth & varied] > np.quantile(scores[~truth], 0.9)))


def with_interval(value: Interval) -> str:
    return f"{value.estimate:.3f} ({value.low:.2f} to {value.high:.2f})"
