"""How many of the birds found in clean audio are still found in poor audio.

The birds are those of the corpus that no shipped model trained on.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr
import typer

from benchmarks.table import print_table
from birdcore.detection.model import load_model, shipped_model
from birdcore.workflows.score import score_paths
from recipes.corpus import HELD_OUT_SHARE, LABELLED_BY_BIRDNET, read_corpus

Sound = tuple[np.ndarray, int]


def beside_hiss(samples: np.ndarray, rate: int) -> Sound:
    hiss = np.random.default_rng(0).normal(0, samples.std() * 10**0.5, len(samples))
    return np.c_[hiss, samples], rate


def at_rate(wanted: int) -> Callable[[np.ndarray, int], Sound]:
    return lambda samples, rate: (soxr.resample(samples, rate, wanted), wanted)


KINDS = {
    "Clean": lambda samples, rate: (samples, rate),
    "Beside a channel that hisses 10 dB louder": beside_hiss,
    **{f"At {khz} kHz": at_rate(khz * 1000) for khz in (16, 12, 8)},
}


def main(corpus: Path = Path("../shared/corpus"), model: Path | None = None) -> None:
    held_out = [clip for clip in read_corpus(corpus / "train") if clip.in_share(HELD_OUT_SHARE)]
    clips = [c for c in read_corpus(corpus / "check") + held_out if c.source != LABELLED_BY_BIRDNET]
    network, found = load_model(model) if model else shipped_model(), {}
    for name, spoil in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.wav") for number in range(len(clips))]
            for path, clip in zip(paths, clips, strict=True):
                soundfile.write(path, *spoil(*clip.read()), "FLOAT")
            found[name] = np.array(
                [one.probabilities.max() >= 0.5 for one in score_paths(paths, network)]
            )
    birds = np.array([clip.has_bird for clip in clips])
    clean = found["Clean"] & birds
    print_table(
        [
            (
                name,
                f"{one[clean].sum()} of {clean.sum()}, {one[clean].mean():.0%}",
                f"{one[~birds].sum()} of {(~birds).sum()}",
            )
            for name, one in found.items()
        ],
        ("Audio", "Birds kept", "False alarms"),
    )


if __name__ == "__main__":
    typer.run(main)
