"""Between a Keras network and a model file."""

import io

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from birdcore.detection.card import ModelCard
from birdcore.detection.model import BadModel, Model
from birdcore.detection.scorer import OUTPUTS
from birdcore.features.settings import FeatureSettings
from birdcore.training.networks import build


def pack(network: keras.Model, features: FeatureSettings, card: ModelCard) -> Model:
    weights = io.BytesIO()
    np.savez(weights, *network.get_weights())
    return Model(card, features, _to_litert(network), weights.getvalue())


def unpack(model: Model) -> keras.Model:
    """Rebuild the network from our own code, and give it the model's weights."""
    try:
        network = build(model.card.architecture)
        with np.load(io.BytesIO(model.weights), allow_pickle=False) as arrays:
            network.set_weights(list(arrays.values()))
    except (KeyError, ValueError) as error:
        raise BadModel(
            f"Model {model.name} can score, but its weights cannot be trained."
        ) from error
    return network


def _to_litert(network: keras.Model) -> bytes:
    @tf.function(input_signature=[tf.TensorSpec((1, *network.input_shape[1:]))], autograph=False)
    def score(features: tf.Tensor) -> tuple[tf.Tensor, ...]:
        outputs = network(features, training=False)
        return tuple(outputs[name] for name in OUTPUTS)

    frozen = convert_variables_to_constants_v2(
        score.get_concrete_function(), lower_control_flow=False
    )
    return tf.lite.TFLiteConverter.from_concrete_functions([frozen], tf.Module()).convert()
