"""Makes the default network's probabilities mean what they say."""

from collections import Counter

import keras
import numpy as np
from sklearn.linear_model import LogisticRegression

from birdcore.detection.card import ModelCard
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.features.settings import DEFAULT
from birdcore.training.corpus import CorpusClip
from birdcore.training.networks import verdict_weights
from birdcore.training.packing import pack


def calibrate(network: keras.Model, clips: list[CorpusClip], card: ModelCard) -> None:
    """Platt scaling on clips that were not trained on, folded into the last layer.

    Both classes weigh the same, so the result holds where half of the clips have a bird.
    """
    features = [model_input(*clip.read(), DEFAULT) for clip in clips]
    truth = [clip.has_bird for clip in clips]
    sizes = Counter(truth)
    weights = [len(clips) / 2 / sizes[label] for label in truth]
    kernel, bias = verdict_weights(network)
    # Scaling the steps' logits also sharpens their pooling, so one round falls slightly short.
    for _ in range(3):
        scorer = Scorer(pack(network, DEFAULT, card))
        scores = np.clip([scorer.score(clip).probability for clip in features], 1e-6, 1 - 1e-6)
        line = LogisticRegression().fit(np.log(scores / (1 - scores))[:, None], truth, weights)
        slope, intercept = line.coef_.item(), line.intercept_.item()
        kernel.assign(kernel * slope)
        bias.assign(bias * slope + intercept)
