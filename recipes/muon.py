"""Keras's Muon optimiser, extended from dense layers to convolutions."""

import math
from typing import Any

import keras
from keras import ops


class ConvolutionMuon(keras.optimizers.Muon):
    """Treats each kernel as a matrix with a column per filter. Other weights get AdamW."""

    def __init__(self, learning_rate: Any, **options: Any) -> None:
        super().__init__(learning_rate, rms_rate=None, adam_weight_decay=None, **options)

    def _should_use_adamw(self, variable: keras.Variable) -> bool:
        return not ("kernel" in variable.name and variable.shape[-1] > 1)

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        matrix = ops.reshape(x, (-1, x.shape[-1]))
        # Scaled to the size of an Adam step, so that one learning rate serves both.
        scale = 0.2 * math.sqrt(max(matrix.shape))
        return ops.reshape(super().zeropower_via_newtonschulz5(matrix, steps), x.shape) * scale
