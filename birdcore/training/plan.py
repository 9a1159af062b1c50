"""What to train and for how long. Known without importing TensorFlow."""

import math
from dataclasses import dataclass

from birdcore.detection.model import Model
from birdcore.features.settings import DEFAULT, REFERENCE, FeatureSettings

ARCHITECTURES = {"default": DEFAULT, "tanh-cnn": REFERENCE, "crnn": REFERENCE}
BATCH = 16
_REFERENCE_EPOCHS = 12
_SCRATCH_EPOCHS = 30


@dataclass(frozen=True)
class Plan:
    target: str
    architecture: str = "default"
    from_scratch: bool = False
    epochs: int | None = None
    seed: int = 1

    def features(self, parent: Model | None) -> FeatureSettings:
        """A model is tuned on the spectrogram that it learnt from, whichever release made it."""
        return parent.features if parent else ARCHITECTURES[self.architecture]

    def steps(self, clips: int) -> int:
        if self.epochs:
            return self.epochs * steps_per_epoch(clips)
        if self.architecture != "default":
            return _REFERENCE_EPOCHS * steps_per_epoch(clips)
        if self.from_scratch:
            return max(300, _SCRATCH_EPOCHS * steps_per_epoch(clips))
        # The wait grows far more slowly than the labels, down to a single epoch.
        return max(round(11 * math.sqrt(clips)), steps_per_epoch(clips))


def steps_per_epoch(clips: int) -> int:
    return math.ceil(clips / BATCH)
