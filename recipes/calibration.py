"""Makes the default network's probabilities mean what they say."""

from collections import Counter

import keras
import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LogisticRegression

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.detection.card import ModelCard
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.features.settings import DEFAULT
from birdcore.training.networks import verdict_weights
from birdcore.training.packing import pack
from recipes.corpus import CorpusClip

_DRAWS = 5


def calibrate(network: keras.Model, clips: list[CorpusClip], card: ModelCard) -> None:
    """Platt scaling on clips that were not trained on, folded into the last layer.

    The result holds for clips of full length, where half of them have a bird.
    """
    features = [model_input(*clip.read(), DEFAULT) for clip in clips]
    seconds = np.array([len(clip) * DEFAULT.hop_seconds for clip in features])
    rng = np.random.default_rng(card.seed)
    stretches = [
        _filled_up(row, clips, seconds, rng) for _ in range(_DRAWS) for row in range(len(clips))
    ]
    truth = [clip.has_bird for clip in clips] * _DRAWS
    sizes = Counter(truth)
    weights = [len(clips) / 2 / sizes[label] for label in truth]
    kernel, bias = verdict_weights(network)
    # Scaling the steps' logits also sharpens their pooling, so one round falls slightly short.
    for _ in range(3):
        scorer = Scorer(pack(network, DEFAULT, card))
        scores = np.clip([scorer.score(clip).probability for clip in features], 1e-6, 1 - 1e-6)
        logits = np.log(scores / (1 - scores))
        surest = [[logits[rows].max()] for rows in stretches]
        line = LogisticRegression().fit(surest, truth, weights)
        slope, intercept = line.coef_.item(), line.intercept_.item()
        kernel.assign(kernel * slope)
        bias.assign(bias * slope + intercept)


def _filled_up(row: int, clips: list[CorpusClip], seconds: np.ndarray, rng: Generator) -> list[int]:
    """A clip, and enough birdless ones from its source to last as long as a project's clips.

    Most corpus clips are shorter than those, and so give a false alarm fewer chances.
    """
    source, rows = clips[row].source, [row]
    birdless = [n for n, clip in enumerate(clips) if clip.source == source and not clip.has_bird]
    while birdless and seconds[rows].sum() < CLIP_SECONDS:
        rows.append(int(rng.choice(birdless)))
    return rows
