"""The three networks. Each gives a clip's logit, a logit per time step, and an embedding."""

import keras
import tensorflow as tf
from keras import KerasTensor, layers, ops, regularizers

from birdcore.detection.scorer import EMBEDDING_SIZE
from birdcore.features.settings import DEFAULT, REFERENCE

REFERENCE_FRAMES = 862


class _FusedNormalisation(layers.BatchNormalization):
    """Keras's own layer trains in many passes over its input, and takes four times as long."""

    def call(self, x: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not (training and self.trainable):
            return super().call(x, training=False)
        x, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            x, self.gamma.value, self.beta.value, epsilon=self.epsilon
        )
        for moving, latest in ((self.moving_mean, mean), (self.moving_variance, variance)):
            moving.assign(moving * self.momentum + latest * (1 - self.momentum))
        return x


def _normalised(x: KerasTensor, convolution: layers.Layer) -> KerasTensor:
    return layers.ReLU()(_FusedNormalisation(momentum=0.95)(convolution(x)))


def _block(
    x: KerasTensor, filters: int, kernel: tuple[int, int], strides: tuple[int, int] = (1, 1)
) -> KerasTensor:
    return _normalised(x, layers.Conv2D(filters, kernel, strides, "same", use_bias=False))


class _BandBias(layers.Layer):
    """Tells the convolutions above how high a sound is: a hoot's shape is no bird's at 8 kHz."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.bias = self.add_weight(shape=shape[2:], initializer="zeros")

    def call(self, x: KerasTensor) -> KerasTensor:
        return x + self.bias


def _default_trunk() -> keras.Model:
    """Local shapes, in steps of 160 ms. Retraining leaves this part as it is."""
    features = keras.Input((None, DEFAULT.bands, 2))
    x = _block(features, 16, (4, 4), (2, 2))
    x = _block(x, 32, (3, 3), (2, 2))
    x = _block(_BandBias()(x), 48, (3, 3), (2, 2))
    return keras.Model(features, x, name="trunk")


def _default_head(shape: tuple[int, ...]) -> keras.Model:
    shapes = keras.Input(shape)
    x = _block(_BandBias()(shapes), 64, (3, 3), (1, 2))
    x = _normalised(x, layers.Conv2D(96, (1, x.shape[2]), use_bias=False))
    x = x + _block(x, 96, (3, 1))
    # Sees the rhythm of a phrase. Dilation would too, but LiteRT runs it slowly at a free length.
    x = x + _normalised(x, layers.SeparableConv2D(96, (9, 1), padding="same", use_bias=False))
    summary = ops.concatenate([ops.mean(x, axis=(1, 2)), ops.max(x, axis=(1, 2))], axis=1)
    steps = layers.Conv2D(1, 1, name="verdict")(layers.SpatialDropout2D(0.1)(x))
    curve = ops.squeeze(steps, axis=(2, 3))
    # The surest steps decide, so one brief call counts as much in 15 s as in 1 s.
    logit = ops.sum(curve * ops.softmax(curve, axis=1), axis=1, keepdims=True)
    embedding = layers.Dense(EMBEDDING_SIZE)(summary)
    return keras.Model(shapes, _outputs(logit, curve, embedding), name="head")


def _outputs(
    logit: KerasTensor, curve: KerasTensor, embedding: KerasTensor
) -> dict[str, KerasTensor]:
    return {"logit": logit, "curve": curve, "embedding": embedding}


def default() -> keras.Model:
    trunk = _default_trunk()
    features = keras.Input(trunk.input_shape[1:])
    return keras.Model(features, _default_head(trunk.output_shape[1:])(trunk(features)))


def tanh_cnn() -> keras.Model:
    features = keras.Input((REFERENCE_FRAMES, REFERENCE.bands, 1))
    x = layers.Conv2D(8, 7, padding="same", activation="tanh")(features)
    x = layers.MaxPooling2D(2)(layers.BatchNormalization()(x))
    for filters, penalty in (
        (16, None),
        (32, None),
        (32, None),
        (64, regularizers.L1L2(1e-3, 1e-3)),
    ):
        x = layers.Conv2D(
            filters, 5, padding="same", activation="tanh", kernel_regularizer=penalty
        )(x)
        x = layers.Dropout(0.4)(layers.MaxPooling2D(2)(x))
    embedding = layers.Dense(64, "tanh", kernel_regularizer=regularizers.L2(1e-3))(
        layers.Flatten()(x)
    )
    # The final sigmoid is applied by the loss and by the scorer.
    logit = layers.Dense(1, name="verdict")(embedding)
    return keras.Model(features, _outputs(logit, layers.Identity()(logit), embedding))


def crnn() -> keras.Model:
    x = features = keras.Input((REFERENCE_FRAMES, REFERENCE.bands, 1))
    for pool in (5, 2, 2, 2):
        x = layers.Dropout(0.25)(layers.MaxPooling2D((1, pool))(_block(x, 96, (5, 5))))
    x = layers.Reshape((REFERENCE_FRAMES, 96))(x)
    for _ in range(2):
        # cuDNN's fused GRU has no LiteRT equivalent.
        x = layers.Dropout(0.25)(layers.GRU(96, return_sequences=True, use_cudnn=False)(x))
    embedding = ops.max(x, axis=1)
    logit = layers.Dense(1, name="verdict")(embedding)
    return keras.Model(features, _outputs(logit, layers.Identity()(logit), embedding))


def verdict_weights(network: keras.Model) -> list[keras.Variable]:
    """The kernel and bias of the layer that gives the logits, in any of the networks."""
    head = next((layer for layer in network.layers if layer.name == "head"), network)
    return head.get_layer("verdict").weights


def build(architecture: str) -> keras.Model:
    return {"default": default, "tanh-cnn": tanh_cnn, "crnn": crnn}[architecture]()
