"""Fits any of the networks to labelled clips, from nothing or from a parent model."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from numpy.random import Generator

from birdcore.detection.model import Model
from birdcore.errors import BirdcoreError
from birdcore.training import networks
from birdcore.training.batches import Batch, plain_batches, varied_batches
from birdcore.training.checkpoint import Checkpoint
from birdcore.training.examples import Examples
from birdcore.training.packing import unpack
from birdcore.training.plan import BATCH, Plan
from birdcore.training.scenes.mixing import Scenes, SceneSettings
from birdcore.training.scenes.sounds import made_up_sounds

# Called after each step with the steps done and that step's loss.
OnStep = Callable[[int, float], None]

_TUNING_RATE, _SCRATCH_RATE = 1.2e-3, 2e-3
_TYPICAL_LOGIT, _MOST_SHARPENING = 2.0, 5.0
_LABEL_DOUBT = 0.02  # keeps a few labels from driving probabilities to 0 and 1
_PARENT_WORTH_LABELS = 5


def fit(
    plan: Plan,
    parent: Model | None,
    examples: Examples,
    rows: np.ndarray,
    on_step: OnStep,
    checkpoint: Path | None = None,
) -> keras.Model:
    """Carries on from `checkpoint`, a file that it also keeps up to date."""
    keras.utils.set_random_seed(plan.seed)
    rng = np.random.default_rng(plan.seed)
    network = unpack(parent) if parent else networks.build(plan.architecture)
    steps = plan.steps(len(rows))
    descend = partial(_descend, network, steps=steps, on_step=on_step, checkpoint=checkpoint)
    same_target = parent is not None and parent.card.target == plan.target
    if parent and not same_target:
        # What made a sound a bird says nothing about whether it is the new target.
        for weight in networks.verdict_weights(network):
            weight.assign(tf.zeros_like(weight))
    if plan.architecture != "default":
        batches = plain_batches(examples, rows, BATCH, networks.REFERENCE_FRAMES, rng)
        descend(keras.optimizers.Adam(), [batches])
        return network

    varied = varied_batches(examples, rows, BATCH, rng)
    batches = ((inputs, np.abs(labels - _LABEL_DOUBT)) for inputs, labels in varied)
    optimizer = _adam(_TUNING_RATE if parent else _SCRATCH_RATE, steps)
    if not same_target:
        descend(optimizer, [batches], keep_statistics=parent is not None)
        if parent:
            _sharpen_verdict(network, batches)
        return network

    before = network.get_weights()
    network.get_layer("trunk").trainable = False
    descend(optimizer, [batches, _rehearsal(network, rng)], keep_statistics=True)
    network.get_layer("trunk").trainable = True
    # The fewer labels the rarer class has, the nearer to the parent the result stays.
    rarer = np.bincount(examples.labels[rows].astype(int)).min()
    kept = _PARENT_WORTH_LABELS / (_PARENT_WORTH_LABELS + rarer)
    pairs = zip(before, network.get_weights(), strict=True)
    network.set_weights([kept * old + (1 - kept) * new for old, new in pairs])
    return network


def _adam(peak_rate: float, steps: int) -> keras.Optimizer:
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, steps, warmup_target=peak_rate, warmup_steps=max(1, steps // 10)
    )
    return keras.optimizers.Adam(schedule, global_clipnorm=1.0)


def _sharpen_verdict(network: keras.Model, batches: Iterator[Batch]) -> None:
    """A new verdict grows from zero, and gentle tuning leaves all its probabilities near 0.5."""
    logits = [network(inputs, training=False)["logit"] for inputs, _ in islice(batches, 4)]
    scale = np.clip(_TYPICAL_LOGIT / (np.abs(logits).mean() + 1e-6), 1, _MOST_SHARPENING)
    for weight in networks.verdict_weights(network):
        weight.assign(weight * float(scale))


def _rehearsal(parent: keras.Model, rng: Generator) -> Iterator[Batch]:
    """Made-up scenes with the parent's verdicts: users lack the data that it trained on."""
    scenes = Scenes(made_up_sounds(rng, 70, 30), SceneSettings(), rng).batch(320).inputs
    logits = [parent(part, training=False)["logit"] for part in np.split(scenes, 5)]
    verdicts = tf.sigmoid(tf.concat(logits, 0))[:, 0].numpy()
    draws = iter(lambda: rng.integers(len(scenes), size=BATCH // 2).tolist(), None)
    return ((scenes[chosen], verdicts[chosen]) for chosen in draws)


def _descend(
    network: keras.Model,
    optimizer: keras.Optimizer,
    streams: list[Iterator[Batch]],
    *,
    steps: int,
    on_step: OnStep,
    checkpoint: Path | None,
    keep_statistics: bool = False,
) -> None:
    """Each step takes a batch from every stream, and reports the loss on the first.

    `keep_statistics` stops a few labels from shifting batch statistics learnt from many.
    """
    variables = network.trainable_variables
    optimizer.build(variables)
    state = Checkpoint(checkpoint, [*network.variables, *optimizer.variables])
    state.restore()
    batch_spec = (tf.TensorSpec(network.input_shape), tf.TensorSpec((None,)))

    def loss_on(inputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        logits = network(inputs, training=not keep_statistics)["logit"][:, 0]
        return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, logits))

    @tf.function(input_signature=[batch_spec] * len(streams), autograph=False)
    def take_step(*batches: tuple[tf.Tensor, tf.Tensor]) -> tf.Tensor:
        with tf.GradientTape() as tape:
            losses = [loss_on(*batch) for batch in batches]
            total = sum(losses) + sum(network.losses)
        # The embedding's last layer takes no part in the verdict, and gets no gradient.
        pairs = zip(tape.gradient(total, variables), variables, strict=True)
        optimizer.apply_gradients([pair for pair in pairs if pair[0] is not None])
        return losses[0]

    for step in range(int(optimizer.iterations.numpy()) + 1, steps + 1):
        loss = float(take_step(*map(next, streams)))
        if not np.isfinite(loss):
            raise BirdcoreError("The loss stopped being a number.")
        state.save_if_due()
        on_step(step, loss)
