"""Models beside BirdNET 2.4 on corpus clips that none trained on: python -m benchmarks.accuracy"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.birdnet import BirdNet
from benchmarks.table import print_table
from birdcore.detection.model import load_model, shipped_model, shipped_names
from recipes.corpus import HELD_OUT_SHARE, CorpusClip, read_corpus
from recipes.judging import auc_by_source, probabilities, varied_birds_found, with_interval

SOURCES = ("warblrb10k", "ff1010bird", "nips4b", "assorted", "esc50")
OTHER_SOUNDS = ("rain", "wind", "librispeech", "insectset32", "frog")


def _row(name: str, clips: list[CorpusClip], scores: np.ndarray) -> list[str]:
    aucs = auc_by_source(clips, scores)
    found = varied_birds_found(clips, scores)
    return [name, *(with_interval(aucs[source]) for source in SOURCES), f"{found:.0%}"]


def _calibration(clips: list[CorpusClip], scores: np.ndarray) -> list[tuple]:
    truth = np.array([clip.has_bird for clip in clips])
    band = np.digitize(scores, (0.2, 0.5, 0.8))
    return [
        (
            name,
            (band == n).sum(),
            f"{scores[band == n].mean():.2f}",
            f"{truth[band == n].mean():.2f}",
        )
        for n, name in enumerate(("under 0.2", "0.2 to 0.5", "0.5 to 0.8", "over 0.8"))
    ]


def main(
    corpus: Path = Path("../shared/corpus"),
    model: Annotated[list[Path] | None, typer.Option(help="A further model file.")] = None,
) -> None:
    check = read_corpus(corpus / "check")
    clips = check + [c for c in read_corpus(corpus / "train") if c.in_share(HELD_OUT_SHARE)]
    models = [*map(shipped_model, shipped_names()), *map(load_model, model or ())]
    scores = {one.name: probabilities(one, clips) for one in models}
    birdnet = BirdNet()
    scores["BirdNET 2.4"] = np.array([birdnet.bird_probability(*clip.read()) for clip in clips])
    rows = [_row(name, clips, one) for name, one in scores.items()]
    print_table(rows, ("Model", *SOURCES, "Varied birds found"))
    ours = scores["default"]
    print_table(
        _calibration(check, ours[: len(check)]), ("Score", "Clips", "Mean", "Share with bird")
    )
    kinds = {k: ours[[k in (clip.sound, clip.source) for clip in clips]] for k in OTHER_SOUNDS}
    medians = [(kind, len(one), f"{np.median(one):.2f}") for kind, one in kinds.items()]
    print_table(medians, ("Sound", "Clips", "Median score"))


if __name__ == "__main__":
    typer.run(main)
