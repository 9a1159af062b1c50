"""Train a shipped model from a corpus: python -m recipes.rebuild ../shared/corpus"""

import tempfile
import time
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import keras
import numpy as np
import tensorflow as tf
import typer

from birdcore.detection.card import ModelCard, now
from birdcore.detection.model import SUFFIX
from birdcore.features.model_input import model_input
from birdcore.features.settings import REFERENCE
from birdcore.files import resource
from birdcore.training.examples import Examples, write_examples
from birdcore.training.fitting import fit
from birdcore.training.packing import pack
from birdcore.training.plan import ARCHITECTURES, Plan
from birdcore.training.scenes.sounds import made_up_sounds
from recipes.calibration import calibrate
from recipes.corpus import HELD_OUT_SHARE, LABELLED_BY_BIRDNET, CorpusClip, read_corpus, real_sounds
from recipes.judging import auc_by_source, probabilities, with_interval
from recipes.pretrain import Recipe, polish, pretrain

SYNTHETIC_BIRDS, SYNTHETIC_OTHERS = 10_000, 4000

CREDITS = {
    "nips4b": "NIPS4B 2013 bird challenge recordings and species labels; call times from "
    "NIPS4Bplus (Morfi, Bas, Pamuła, Glotin and Stowell, 2019)",
    "esc50": "ESC-50 (K. J. Piczak), its CC0 and CC BY clips from Freesound",
    "assorted": "Wikimedia Commons, iNaturalist, Freesound and national park recordists; "
    "model-labelled from the files' names",
    "insectset32": "InsectSet32",
    "librispeech": "LibriSpeech",
}
KNOWN_FAILURES = {
    "default": (
        "Can miss low or harsh voices (owls, doves, ducks, seabirds) and very faint, brief calls.",
        "Can take frogs, squeaks, high mammal cries and people who whistle or coo for birds.",
        "Hears nothing below 120 Hz or above 11 kHz.",
        "Calibrated for 10 s clips, half of them with a bird; where fewer have one, it runs high.",
    ),
    "tanh-cnn": ("A reference network, briefly trained: it does poorly on new recorders.",),
    "crnn": ("A reference network, briefly trained: it does poorly on new recorders.",),
}


def _train_default(
    clips: list[CorpusClip],
    recipe: Recipe,
    checkpoints: Path | None,
    polished: bool,
) -> keras.Model:
    rng = np.random.default_rng(recipe.seed)
    sounds = real_sounds(clips) + made_up_sounds(rng, SYNTHETIC_BIRDS, SYNTHETIC_OTHERS)
    network = pretrain(
        sounds,
        recipe,
        lambda step, loss: print(f"step {step}: loss {loss:.3f}", flush=True),
        checkpoints,
    )
    return polish(network, sounds, recipe) if polished else network


def _train_reference(clips: list[CorpusClip], plan: Plan) -> keras.Model:
    with tempfile.TemporaryDirectory() as name:
        rows = write_examples(
            Path(name),
            ((n, model_input(*c.read(), REFERENCE), c.has_bird) for n, c in enumerate(clips)),
        )
        return fit(plan, None, Examples(Path(name)), rows, lambda step, loss: None)


def rebuild(
    corpus: Annotated[Path, typer.Argument(help="Holds train/ and, if wanted, check/.")],
    architecture: str = "default",
    steps: Annotated[int, typer.Option(help="For the default network.")] = Recipe.steps,
    polished: Annotated[bool, typer.Option(help="End on more natural scenes.")] = True,
    epochs: Annotated[int, typer.Option(help="For the reference networks.")] = 12,
    share: Annotated[float, typer.Option(help="Train on this share of the clips.")] = 1.0,
    leave_out: Annotated[list[str] | None, typer.Option(help="A source not to train on.")] = None,
    seed: int = Recipe.seed,
    checkpoints: Annotated[Path | None, typer.Option(help="A folder to resume from.")] = None,
    threads: Annotated[int, typer.Option(help="0 uses every core.")] = 0,
    output: Path | None = None,
) -> None:
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)
    unused = {*(leave_out or ()), LABELLED_BY_BIRDNET}
    usable = [clip for clip in read_corpus(corpus / "train") if clip.source not in unused]
    held_out = [clip for clip in usable if clip.in_share(HELD_OUT_SHARE)]
    chance = np.random.default_rng(seed).random
    training = [c for c in usable if not c.in_share(HELD_OUT_SHARE) and chance() < share]
    sizes = Counter(clip.source for clip in training)
    card = ModelCard(
        name=architecture,
        target="bird",
        architecture=architecture,
        created=now(),
        seed=seed,
        data=f"{len(training):,} clips: " + ", ".join(f"{n} {size:,}" for n, size in sizes.items()),
        credits=tuple(CREDITS.get(source, source) for source in sizes),
        licence="CC BY-SA 4.0",
        known_failures=KNOWN_FAILURES[architecture],
    )
    began = time.process_time()
    if architecture == "default":
        recipe = Recipe(steps=steps, seed=seed)
        network = _train_default(training, recipe, checkpoints, polished)
        calibrate(network, held_out, card)
        card = replace(card, settings=asdict(recipe), data=card.data + "; and synthetic sounds")
    else:
        network = _train_reference(training, Plan("bird", architecture, True, epochs, seed))
        card = replace(card, settings={"epochs": epochs})
    print(f"{(time.process_time() - began) / 60:.1f} CPU minutes")
    model = pack(network, ARCHITECTURES[architecture], card)
    checks = read_corpus(corpus / "check") if (corpus / "check").is_dir() else []
    metrics = {
        f"AUC on {source}, {kind}": with_interval(value)
        for kind, clips in (("never trained on", checks), ("held-out groups", held_out))
        for source, value in auc_by_source(clips, probabilities(model, clips)).items()
    }
    print(*(f"{name}: {value}" for name, value in metrics.items()), sep="\n")
    model = replace(model, card=replace(card, metrics=metrics))
    model.save(output or resource("models", architecture + SUFFIX))


if __name__ == "__main__":
    typer.run(rebuild)
