"""What retraining gains: python -m recipes.tuning ../shared/corpus FOLDER

Each source is met by a base model that never trained on it, which is kept in FOLDER. The labels are
divided and fitted as Retrain does it, so about a fifth of them are held out rather than trained on.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import typer

from birdcore.detection.model import SUFFIX, Model, load_model
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.results.metrics import auc
from birdcore.training.examples import Examples, write_examples
from birdcore.training.fitting import fit
from birdcore.training.packing import pack
from birdcore.training.plan import Plan
from recipes.corpus import CorpusClip, read_corpus
from recipes.rebuild import rebuild

# The sources that each base model leaves out. Its learning curve is for the first.
LEFT_OUT = (("chorusing",), ("nips4b",), ("esc50", "insectset32"))
BASE_STEPS = 3000
LABEL_COUNTS = (20, 50, 100, 300)
OWN_TARGETS = {"crow": "esc50", "frog": "esc50", "Platypleuraplumosa": "insectset32"}
OWN_PRESENT, OWN_ABSENT = 10, 20


class Study:
    def __init__(self, base: Model, left_out: list[CorpusClip], check: list[CorpusClip]) -> None:
        clips = left_out + check
        self.base, self.clips = base, clips
        self.check = np.arange(len(left_out), len(clips))
        self.features = [model_input(*clip.read(), base.features) for clip in clips]
        self.sources = np.array([clip.source for clip in clips])
        self.groups = np.array([_recording(clip) for clip in clips])

    def tuned(self, target: str, rows: np.ndarray, truth: np.ndarray) -> Model:
        with tempfile.TemporaryDirectory() as name:
            write_examples(Path(name), ((row, self.features[row], truth[row]) for row in rows))
            network = fit(
                Plan(target), self.base, Examples(Path(name)), np.arange(len(rows)), lambda *_: None
            )
        return pack(network, self.base.features, self.base.card)

    def auc(self, model: Model, rows: np.ndarray, truth: np.ndarray) -> float:
        scorer = Scorer(model)
        return auc(truth[rows], [scorer.score(self.features[row]).probability for row in rows])

    def labelled_part(self, rng: np.random.Generator, pool: np.ndarray) -> np.ndarray:
        """Three quarters of the groups, so that some are always left to be judged on."""
        names = np.unique(self.groups[pool])
        return pool[np.isin(self.groups[pool], rng.permutation(names)[: len(names) * 3 // 4])]

    def rest(self, pool: np.ndarray, labelled: np.ndarray) -> np.ndarray:
        return pool[~np.isin(self.groups[pool], self.groups[labelled])]


def _recording(clip: CorpusClip) -> str:
    """The clip's group, except where that is its species and could not be on both sides."""
    return clip.path.stem if clip.source == "insectset32" else clip.group


def _draw(
    rng: np.random.Generator, pool: np.ndarray, truth: np.ndarray, *counts: int
) -> np.ndarray:
    """So many present clips and so many absent ones."""
    classes = pool[truth[pool]], pool[~truth[pool]]
    return np.concatenate([rng.choice(c, n, False) for c, n in zip(classes, counts, strict=True)])


def _mean_over(repeats: int, trial: Callable[[np.random.Generator], list[float]]) -> np.ndarray:
    return np.mean([trial(np.random.default_rng(seed)) for seed in range(repeats)], axis=0)


def learning_curve(study: Study, source: str, labels: int, repeats: int) -> str:
    truth = np.array([clip.has_bird for clip in study.clips])
    pool = np.flatnonzero(study.sources == source)
    present = int(np.clip(round(labels * truth[pool].mean()), 3, labels - 3))

    def trial(rng: np.random.Generator) -> list[float]:
        offered = study.labelled_part(rng, pool)
        labelled = _draw(rng, offered, truth, present, labels - present)
        models = study.base, study.tuned("bird", labelled, truth)
        return [
            study.auc(m, rows, truth)
            for rows in (study.rest(pool, labelled), study.check)
            for m in models
        ]

    before, after, check_before, check_after = _mean_over(repeats, trial)
    removed = (after - before) / (1 - before)
    return (
        f"| {source} | {labels} | {before:.3f} | {after:.3f} | {removed:.0%} "
        f"| {check_before:.3f} to {check_after:.3f} |"
    )


def own_target(study: Study, sound: str, repeats: int) -> str:
    truth = np.array([clip.sound == sound for clip in study.clips])
    pool = np.flatnonzero(study.sources == OWN_TARGETS[sound])

    def trial(rng: np.random.Generator) -> list[float]:
        labelled = _draw(rng, pool, truth, OWN_PRESENT, OWN_ABSENT)
        return [study.auc(study.tuned(sound, labelled, truth), study.rest(pool, labelled), truth)]

    return f"| {sound} | {OWN_TARGETS[sound]} | {_mean_over(repeats, trial)[0]:.3f} |"


def base_without(sources: tuple[str, ...], corpus: Path, folder: Path) -> Model:
    base = folder / f"without-{sources[0]}{SUFFIX}"
    if not base.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rebuild(corpus, steps=BASE_STEPS, polished=False, leave_out=list(sources), output=base)
    return load_model(base)


def study_without(sources: tuple[str, ...], corpus: Path, folder: Path) -> Study:
    clips = [clip for clip in read_corpus(corpus / "train") if clip.source in sources]
    return Study(base_without(sources, corpus, folder), clips, read_corpus(corpus / "check"))


def main(corpus: Path, folder: Path, repeats: int = 3, own_repeats: int = 10) -> None:
    studies = {sources: study_without(sources, corpus, folder) for sources in LEFT_OUT}
    print("| Source | Labels | AUC before | AUC after | Error removed | AUC on check |")
    for sources, study in studies.items():
        for labels in LABEL_COUNTS:
            print(learning_curve(study, sources[0], labels, repeats), flush=True)
    print("\n| Target | Among | AUC |")
    for sound, source in OWN_TARGETS.items():
        study = next(study for sources, study in studies.items() if source in sources)
        print(own_target(study, sound, own_repeats), flush=True)


if __name__ == "__main__":
    typer.run(main)
