"""The training process. It reads a job's folder from standard input and reports in JSON lines."""

import json
import os
import sys
import threading
from pathlib import Path

import numpy as np
import tensorflow as tf

from birdcore.detection.card import ModelCard, now
from birdcore.detection.model import Model, load_model
from birdcore.detection.scorer import Scorer
from birdcore.errors import BirdcoreError
from birdcore.training.examples import Examples
from birdcore.training.fitting import fit
from birdcore.training.packing import pack
from birdcore.training.plan import steps_per_epoch
from birdcore.training.process.folder import TrainingFolder


def _say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def run(job: TrainingFolder) -> None:
    plan, held, training, checkpoints = job.read()
    examples = Examples(job.folder)
    parent = None if plan.from_scratch else load_model(job.parent)
    card = ModelCard("", plan.target, plan.architecture, now(), plan.seed)

    def trained(stage: str, rows: np.ndarray) -> Model:
        steps, per_epoch = plan.steps(len(rows)), steps_per_epoch(len(rows))

        def on_step(step: int, loss: float) -> None:
            epoch = f"epoch {(step - 1) // per_epoch + 1} of {(steps - 1) // per_epoch + 1}"
            _say(stage=stage, done=step, total=steps, loss=loss, detail=epoch)

        network = fit(plan, parent, examples, rows, on_step, checkpoints / f"{stage}.npz")
        _say(stage="Saving the model")
        return pack(network, plan.features(parent), card)

    probabilities = np.full(len(examples.labels), np.nan)
    for fold in range(len(held)):
        stage = f"Check {fold + 1} of {len(held)}"
        scorer = Scorer(trained(stage, np.flatnonzero(training[fold])))
        rows = np.flatnonzero(held[fold])
        for done, row in enumerate(rows.tolist(), 1):
            probabilities[row] = scorer.score(examples.features(row)).probability
            _say(stage=f"{stage}: checking", done=done, total=len(rows))
    np.save(job.fold_probabilities, probabilities)
    trained("Training", np.arange(len(examples.labels))).save(job.result)


def _exit_with_parent() -> None:
    """Standard input closes when the process that started this one ends, however it ends."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)
    request = sys.stdin.readline()
    if not request:
        return
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        run(TrainingFolder(Path(json.loads(request))))
    except (BirdcoreError, OSError) as error:
        _say(error=str(error))
    else:
        _say(finished=True)


if __name__ == "__main__":
    main()
