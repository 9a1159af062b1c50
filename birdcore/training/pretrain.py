"""Fits the default network to scenes, from nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from birdcore.detection.scorer import EMBEDDING_SIZE
from birdcore.training import networks
from birdcore.training.muon import ConvolutionMuon
from birdcore.training.scenes import Scenes, SceneSettings, stands_out
from birdcore.training.sounds import UNNAMED, Sound

BATCH = 32
_CHECKPOINT_STEPS = 1000
_SETTLING_BATCHES = 50


@dataclass(frozen=True)
class Recipe:
    steps: int = 40_000
    seed: int = 1
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    kind_weight: float = 0.1  # of the second task, naming the sound, which shapes the embedding
    label_noise: float = 0.02  # the share of labels assumed wrong, which caps their pull
    averaged: bool = True
    scenes: SceneSettings = field(default_factory=SceneSettings)


def pretrain(
    sounds: list[Sound],
    recipe: Recipe,
    on_checkpoint: Callable[[int, float], None] | None = None,
    checkpoints: Path | None = None,
    start: keras.Model | None = None,
) -> keras.Model:
    """Given a `checkpoints` folder, an interrupted run carries on from the last one."""
    keras.utils.set_random_seed(recipe.seed)
    network = start or networks.default()
    kinds = keras.Variable(
        keras.random.normal((EMBEDDING_SIZE, max(sound.kind for sound in sounds) + 2), stddev=0.1)
    )
    variables = [*network.trainable_variables, kinds]
    warm_up = recipe.steps // 25
    optimizer = ConvolutionMuon(
        keras.optimizers.schedules.CosineDecay(
            0.0,
            recipe.steps - warm_up,
            0.02,
            warmup_target=recipe.learning_rate,
            warmup_steps=warm_up,
        ),
        weight_decay=recipe.weight_decay,
        global_clipnorm=2.0,
        use_ema=recipe.averaged,
        ema_momentum=1 - 20 / max(recipe.steps, 40),
    )
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    optimizer.build(variables)

    @tf.function(autograph=False)
    def step(inputs: tf.Tensor, labels: tf.Tensor, kind: tf.Tensor, steps: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            outputs = network(inputs, training=True)
            # A bird counts only where it sounds, which makes the curve peak there.
            attention = tf.nn.softmax(tf.where(steps, outputs["curve"], -1e4))
            right = tf.sigmoid(tf.reduce_sum(attention * outputs["curve"], 1) * (2 * labels - 1))
            loss = -tf.reduce_mean(tf.math.log(right + recipe.label_noise + 1e-7))
            # In a scene without a bird, no step has one.
            loss += 0.3 * tf.reduce_mean(tf.nn.softplus(outputs["curve"]) * (1 - labels[:, None]))
            cosines = tf.math.l2_normalize(outputs["embedding"], 1) @ tf.math.l2_normalize(kinds, 0)
            naming = tf.nn.sparse_softmax_cross_entropy_with_logits(
                tf.maximum(kind, 0), 14 * cosines
            )
            total = loss + recipe.kind_weight * tf.reduce_mean(
                naming * tf.cast(kind != UNNAMED, "float32")
            )
        optimizer.apply(tape.gradient(total, variables), variables)
        return loss

    state = tf.train.Checkpoint(
        variables=[v.value for v in (*network.variables, kinds, *optimizer.variables)]
    )
    manager = checkpoints and tf.train.CheckpointManager(state, checkpoints, 1)
    if manager:
        manager.restore_or_initialize()
    for first in range(int(optimizer.iterations.numpy()), recipe.steps, _CHECKPOINT_STEPS):
        # Seeded by the step, so that a resumed run sees the same scenes.
        scenes = Scenes(sounds, recipe.scenes, np.random.default_rng([recipe.seed, first]))
        last = min(first + _CHECKPOINT_STEPS, recipe.steps)
        loss = np.mean([step(*scenes.batch(BATCH)).numpy() for _ in range(first, last)])
        if manager:
            manager.save()
        if on_checkpoint:
            on_checkpoint(last, float(loss))
    if recipe.averaged:
        optimizer.finalize_variable_values(variables)
    _settle_normalisation(
        network, Scenes(sounds, recipe.scenes, np.random.default_rng(recipe.seed))
    )
    return network


def polish(network: keras.Model, sounds: list[Sound], recipe: Recipe) -> keras.Model:
    """A last, gentler stretch on cleaned labels, which undoes seeing birds in plain noise."""
    cleaned = [sound for sound in sounds if not sound.has_bird or stands_out(sound)]
    gentler = replace(
        recipe,
        steps=recipe.steps // 8,
        seed=recipe.seed + 1,
        learning_rate=recipe.learning_rate / 5,
        kind_weight=0,
        scenes=replace(recipe.scenes, faintest_db=9.0, bare=0.1),
    )
    return pretrain(cleaned, gentler, start=network)


def _settle_normalisation(network: keras.Model, scenes: Scenes) -> None:
    """Averaged weights need batch statistics of their own."""
    for _ in range(_SETTLING_BATCHES):
        network(scenes.batch(2 * BATCH)[0], training=True)
