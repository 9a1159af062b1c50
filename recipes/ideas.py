"""What each part of the recipe is worth: python -m recipes.ideas ../shared/corpus

Every run leaves out all of nips4b and 30% of the other sources' groups, and is judged on those.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import typer

from birdcore.detection.card import ModelCard, now
from birdcore.features.settings import DEFAULT
from birdcore.training.packing import pack
from birdcore.training.scenes.sounds import made_up_sounds
from recipes.corpus import read_corpus, real_sounds
from recipes.judging import auc_by_source, probabilities, varied_birds_found
from recipes.pretrain import Recipe, pretrain

LEFT_OUT, HELD_OUT_SHARE = "nips4b", 0.3
COLUMNS = (LEFT_OUT, "chorusing", "assorted", "esc50", "warblrb10k", "ff1010bird")


def variants(base: Recipe) -> dict[str, Recipe]:
    def with_scenes(**changes: Any) -> Recipe:
        return replace(base, scenes=replace(base.scenes, **changes))

    return {
        "The recipe": base,
        "Another seed": replace(base, seed=base.seed + 1),
        "No verdict for each step": replace(base, step_weight=0),
        "No synthetic birds": with_scenes(synthetic_birds=0),
        "No synthetic other sounds": with_scenes(synthetic_others=0),
        "No burying in noise": with_scenes(buried=0),
        "No single brief calls": with_scenes(brief=0),
        "No reverberation": with_scenes(reverberation=0),
        "No crowds": with_scenes(crowd=0),
        "No cleaning of labels": with_scenes(cleaned=False),
        "No weight averaging": replace(base, averaged=False),
        "No naming of sounds": replace(base, kind_weight=0),
        "Three times the steps": replace(base, steps=3 * base.steps),
    }


def main(corpus: Path, steps: int = 1000) -> None:
    clips = read_corpus(corpus / "train")
    judged = [c for c in clips if c.source == LEFT_OUT or c.in_share(HELD_OUT_SHARE)]
    sounds = real_sounds(
        [c for c in clips if c.source != LEFT_OUT and not c.in_share(HELD_OUT_SHARE)]
    )
    sounds += made_up_sounds(np.random.default_rng(1), 2500, 1400)
    judged += read_corpus(corpus / "check")
    print("| Run |", " | ".join(COLUMNS), "| Mean | Varied birds found |")
    for name, recipe in variants(Recipe(steps=steps)).items():
        card = ModelCard(name, "bird", "default", now(), recipe.seed)
        scores = probabilities(pack(pretrain(sounds, recipe), DEFAULT, card), judged)
        by_source = auc_by_source(judged, scores)
        aucs = [by_source[source].estimate for source in COLUMNS]
        cells = " | ".join(f"{value:.3f}" for value in (*aucs, np.mean(aucs)))
        print(f"| {name} | {cells} | {varied_birds_found(judged, scores):.0%} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
