"""Fits the default network to scenes, from nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from birdcore.detection.scorer import EMBEDDING_SIZE
from birdcore.training import networks
from birdcore.training.scenes.mixing import Scene, Scenes, SceneSettings
from birdcore.training.scenes.sounds import UNNAMED, Sound
from recipes.muon import ConvolutionMuon

BATCH = 32
_CHECKPOINT_STEPS = 1000
_SETTLING_BATCHES = 50
_LABEL_NOISE = 0.02
_POLISH_SCENES: dict = {"buried": 0.1, "brief": 0.1, "crowd": 0.1}


@dataclass(frozen=True)
class Recipe:
    steps: int = 64_000
    seed: int = 1
    learning_rate: float = 8e-3
    weight_decay: float = 0.05
    kind_weight: float = 0.1  # of the second task, naming the sound, which shapes the embedding
    step_weight: float = 1.0  # of getting each time step right, beside the scene as a whole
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
    def step(scenes: Scene) -> tf.Tensor:
        with tf.GradientTape() as tape:
            outputs = network(scenes.inputs, training=True)
            loss = _scene_loss(outputs["curve"], scenes)
            total = loss + recipe.step_weight * _step_loss(outputs["curve"], scenes)
            total += recipe.kind_weight * _naming_loss(outputs["embedding"], kinds, scenes)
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
        loss = np.mean([step(scenes.batch(BATCH)).numpy() for _ in range(first, last)])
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
    """A last, gentler stretch on scenes that are closer to real recordings."""
    gentler = replace(
        recipe,
        steps=recipe.steps // 16,
        seed=recipe.seed + 1,
        learning_rate=recipe.learning_rate / 5,
        kind_weight=0,
        scenes=replace(recipe.scenes, **_POLISH_SCENES),
    )
    return pretrain(sounds, gentler, start=network)


def _surprise(logits: tf.Tensor) -> tf.Tensor:
    """Cross-entropy for a yes, capped so that a wrong label cannot pull hard."""
    return -tf.math.log(tf.sigmoid(logits) + _LABEL_NOISE)


def _scene_loss(curve: tf.Tensor, scenes: Scene) -> tf.Tensor:
    attention = tf.nn.softmax(tf.where(scenes.likely, curve, -1e4))
    return tf.reduce_mean(_surprise(tf.reduce_sum(attention * curve, 1) * (2 * scenes.label - 1)))


def _step_loss(curve: tf.Tensor, scenes: Scene) -> tf.Tensor:
    """Makes the curve follow the bird. Without it, only a scene's surest step would teach."""
    present, absent = (tf.cast(mask, "float32") for mask in (scenes.present, scenes.absent))
    # Averaged within each scene, so that one brief call weighs nearly as much as a long song.
    missed = tf.reduce_sum(present * _surprise(curve), 1) / (tf.reduce_sum(present, 1) + 1)
    return tf.reduce_mean(missed) + tf.reduce_mean(absent * _surprise(-curve))


def _naming_loss(embedding: tf.Tensor, kinds: keras.Variable, scenes: Scene) -> tf.Tensor:
    cosines = tf.math.l2_normalize(embedding, 1) @ tf.math.l2_normalize(kinds, 0)
    named = tf.maximum(scenes.kind, 0)
    naming = tf.nn.sparse_softmax_cross_entropy_with_logits(named, 14 * cosines)
    return tf.reduce_mean(naming * tf.cast(scenes.kind != UNNAMED, "float32"))


def _settle_normalisation(network: keras.Model, scenes: Scenes) -> None:
    """Averaged weights need batch statistics of their own."""
    for _ in range(_SETTLING_BATCHES):
        network(scenes.batch(2 * BATCH)[0], training=True)
