"""Fits any of the networks to labelled clips, from nothing or from a parent model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.training import networks
from birdcore.training.batches import plain_batches, varied_batches
from birdcore.training.examples import Examples
from birdcore.training.packing import unpack
from birdcore.training.plan import BATCH, Plan
from birdcore.training.scenes import Scenes, SceneSettings
from birdcore.training.sounds import made_up_sounds

# Called after each step with the steps done and that step's loss.
OnStep = Callable[[int, float], None]
K = dict(lr=1e-3, frozen=1, anchor=0.0, rehearse=0.3, keep=0.0, ownlr=2e-3, ls=0.04)
_REHEARSAL_BATCH = 8


@dataclass(frozen=True)
class _Rehearsal:
    """Made-up scenes with the parent's verdicts. Users lack its training data; these stand in."""

    inputs: np.ndarray
    probabilities: np.ndarray

    @classmethod
    def of(cls, network: keras.Model, rng: np.random.Generator) -> "_Rehearsal":
        inputs = Scenes(made_up_sounds(rng, 70, 30), SceneSettings(), rng).batch(320)[0]
        logits = [network(part, training=False)["logit"] for part in np.split(inputs, 5)]
        return cls(inputs, tf.sigmoid(tf.concat(logits, 0))[:, 0].numpy())

    def batch(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        chosen = rng.integers(len(self.inputs), size=_REHEARSAL_BATCH)
        return self.inputs[chosen], self.probabilities[chosen]


def fit(
    plan: Plan, parent: Model | None, examples: Examples, rows: np.ndarray, on_step: OnStep
) -> keras.Model:
    keras.utils.set_random_seed(plan.seed)
    rng = np.random.default_rng(plan.seed)
    network = unpack(parent) if parent else networks.build(plan.architecture)
    steps = plan.steps(len(rows))
    new_target = parent is not None and parent.card.target != plan.target
    if new_target:
        _forget_verdict(network)
    rehearsal = None
    tuning = plan.architecture == "default" and parent is not None
    if plan.architecture == "default":
        batches = varied_batches(examples, rows, BATCH, rng)
        peak = K["lr"] if tuning and not new_target else K["ownlr"]
        warm_up = max(1, steps // 10)
        schedule = keras.optimizers.schedules.CosineDecay(
            0.0, steps, warmup_target=peak, warmup_steps=warm_up
        )
        optimizer = keras.optimizers.Adam(schedule, global_clipnorm=1.0)
    else:
        batches = plain_batches(examples, rows, BATCH, networks.REFERENCE_FRAMES, rng)
        optimizer = keras.optimizers.Adam()
    if tuning:
        network.get_layer("trunk").trainable = not K["frozen"]
        rehearsal = None if new_target or not K["rehearse"] else _Rehearsal.of(network, rng)
    before = network.get_weights()
    losses = _descend(network, optimizer, batches, rehearsal, rng, tuning)
    for step, loss in zip(range(1, steps + 1), losses, strict=False):
        if not np.isfinite(loss):
            raise BirdcoreError("Training became unstable and was stopped.")
        on_step(step, loss)
    if K["keep"]:
        network.set_weights(
            [K["keep"] * a + (1 - K["keep"]) * b for a, b in zip(before, network.get_weights())]
        )
    return network


def _forget_verdict(network: keras.Model) -> None:
    """What made a sound a bird says nothing about whether it is the new target."""
    head = next((layer for layer in network.layers if layer.name == "head"), network)
    for weight in head.get_layer("verdict").weights:
        weight.assign(tf.zeros_like(weight))


def _descend(
    network: keras.Model,
    optimizer: keras.Optimizer,
    batches: Iterator[tuple[np.ndarray, np.ndarray]],
    rehearsal: _Rehearsal | None,
    rng: np.random.Generator,
    tuning: bool,
) -> Iterator[float]:
    """Take one gradient step for each loss asked for."""
    variables = network.trainable_variables
    optimizer.build(variables)
    spec = (tf.TensorSpec(network.input_shape), tf.TensorSpec((None,)))

    def loss_on(inputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        # A few labels must not shift the batch statistics that the parent learnt from many.
        logits = network(inputs, training=not tuning)["logit"][:, 0]
        return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, logits))

    @tf.function(input_signature=[spec] * (2 if rehearsal else 1), autograph=False)
    def step(
        batch: tuple[tf.Tensor, tf.Tensor], *rehearsed: tuple[tf.Tensor, tf.Tensor]
    ) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = loss_on(batch[0], batch[1] * (1 - K["ls"] * tuning) + K["ls"] * tuning / 2)
            total = loss + sum(network.losses) + sum(K["rehearse"] * loss_on(*r) for r in rehearsed)
        # The embedding's last layer takes no part in the verdict, and gets no gradient.
        pairs = zip(tape.gradient(total, variables), variables, strict=True)
        optimizer.apply_gradients([pair for pair in pairs if pair[0] is not None])
        return loss

    for batch in batches:
        yield float(step(batch, rehearsal.batch(rng)) if rehearsal else step(batch))
