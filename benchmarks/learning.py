"""What a retrain learns from real labels, and whether careless labelling can make things worse.

    python -m benchmarks.learning FOLDER

Every trial runs the real retrain on a copy of a real project. FOLDER keeps the networks that have
never met a source, which take a few minutes each to make. `--networks N` adds N draws of each
simulated user without a species model, at about 20 s each.
"""

import csv
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typer
from sklearn.metrics import average_precision_score

from benchmarks.season import private_user
from benchmarks.table import print_table
from birdcore.detection.model import SUFFIX, Model, load_model, shipped_model
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.results.metrics import auc
from birdcore.species.names import checklist
from birdcore.workflows.add import add_folders
from birdcore.workflows.retrain import retrain
from birdcore.workflows.retrain.labels import TooFewLabels
from birdcore.workflows.score import score_project
from recipes.corpus import read_corpus
from recipes.rebuild import rebuild

BASE_STEPS = 3000
CORPUS = Path("../shared/corpus")
Labelled = tuple[np.ndarray, np.ndarray]  # rows, and what the user says of them
User = Callable[[np.random.Generator, np.ndarray, np.ndarray], Labelled]  # from truth and scores


class Figures(NamedTuple):
    auc: float
    precision: float  # averaged over recall
    mistakes: int


class Survey:
    """One source of the corpus as a project, with a clip for each file."""

    def __init__(self, folder: Path, source: str, model: Model, *, species: bool) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder), "project")
        clips = {clip.path.stem: clip for clip in read_corpus(CORPUS / "train")}
        with Project.create(self.folder) as project:
            project.models.add(model, activate=True)
            add_folders(project, [CORPUS / "train" / source], species=species)
            owners = ClipIndex(project).recording_id.tolist()
            self.clips = [clips[project.recordings.get(one).path.stem] for one in owners]
        self.has_bird = np.array([clip.has_bird for clip in self.clips])

    def trial(
        self, target: str, truth: np.ndarray, user: User, seed: int, **options: Any
    ) -> list[Figures]:
        """Before and after, on the clips from recordings that the user did not label."""
        with (
            tempfile.TemporaryDirectory() as scratch,
            Project.open(shutil.copytree(self.folder, Path(scratch, "project"))) as project,
        ):
            before = ClipIndex(project, project.targets.add(target).name)
            scores = np.nan_to_num(before.probability)
            rows, said = user(np.random.default_rng(seed), truth, scores)
            verdicts = zip(before.clip_id[rows].tolist(), said.tolist(), strict=True)
            project.labels.add_verdicts(Verdict(one, Label(yes), target) for one, yes in verdicts)
            try:
                retrain(project, target, **options)
            except TooFewLabels:
                return []
            score_project(project, target)
            after = np.nan_to_num(ClipIndex(project, target).probability)
        groups = np.array([clip.group for clip in self.clips])
        rest = ~np.isin(groups, groups[rows])
        return [_figures(truth[rest], one[rest]) for one in (scores, after)]


def _figures(truth: np.ndarray, scores: np.ndarray) -> Figures:
    wrong = int(((scores >= 0.5) != truth).sum())
    return Figures(auc(truth, scores), average_precision_score(truth, scores), wrong)


def so_many(present: int, absent: int) -> User:
    def user(rng: np.random.Generator, truth: np.ndarray, _: np.ndarray) -> Labelled:
        kinds = ((truth, present), (~truth, absent))
        rows = np.concatenate([rng.choice(np.flatnonzero(k), n, False) for k, n in kinds])
        return rows, truth[rows]

    return user


def at_random(count: int, wrong: float = 0) -> User:
    def user(rng: np.random.Generator, truth: np.ndarray, _: np.ndarray) -> Labelled:
        rows = rng.choice(len(truth), count, False)
        return rows, truth[rows] ^ (rng.random(count) < wrong)

    return user


def mistakes(count: int, others: int = 0) -> User:
    def user(rng: np.random.Generator, truth: np.ndarray, scores: np.ndarray) -> Labelled:
        worst = np.argsort(-np.abs(truth - scores))
        rows = np.r_[
            rng.choice(worst[: count + 5], count, False),
            rng.choice(worst[count + 5 :], others, False),
        ]
        return rows, truth[rows]

    return user


def neighbours(count: int) -> User:
    """The corpus has no long recordings. Files in a row, often of one sound, stand in for one."""

    def user(rng: np.random.Generator, truth: np.ndarray, _: np.ndarray) -> Labelled:
        rows = rng.integers(len(truth) - count) + np.arange(count)
        return rows, truth[rows]

    return user


def uncertain(count: int) -> User:
    def user(rng: np.random.Generator, truth: np.ndarray, scores: np.ndarray) -> Labelled:
        rows = rng.choice(np.argsort(np.abs(scores - 0.5))[: 2 * count], count, False)
        return rows, truth[rows]

    return user


USERS = {
    "100 at random": at_random(100),
    "A tenth of them wrong": at_random(100, 0.1),
    "The 20 worst mistakes": mistakes(20),
    "Those, and 10 others": mistakes(20, 10),
    "40 uncertain ones": uncertain(40),
    "40 files in a row": neighbours(40),
    "Three each way": so_many(3, 3),
}
OTHER_NETWORKS: dict[str, tuple[User, dict[str, Any]]] = {
    "`crnn` from scratch on 43": (so_many(22, 21), {"architecture": "crnn", "epochs": 2}),
    "`tanh-cnn` on 6": (so_many(3, 3), {"architecture": "tanh-cnn"}),
    "`default` from scratch on 43": (so_many(22, 21), {"from_scratch": True}),
}


def species_truths(survey: Survey) -> dict[str, np.ndarray]:
    """Of the birds with 15 clips or more that BirdNET knows."""
    items = defaultdict(set)
    with (CORPUS / "train" / "species.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if bird := checklist().find(row["scientific_name"]) or checklist().find(
                row["common_name"]
            ):
                items[bird.name].add(row["itemid"])
    with Project.open(survey.folder) as project:
        known = project.sounds.known().ids
    return {
        name: np.array([clip.path.stem in own for clip in survey.clips])
        for name, own in items.items()
        if len(own) >= 15 and name.casefold() in known
    }


def summary(name: str, trials: list[list[Figures]]) -> list[str]:
    runs = np.array([one for one in trials if one]).reshape(-1, 2, 3)
    if not len(runs):
        return [name, "0", "", "", "", ""]
    (before, after), changes = runs.mean(axis=0), runs[:, 1] - runs[:, 0]
    safe = (changes[:, 0] > -0.01) & (changes[:, 2] <= 0.2 * runs[:, 0, 2])
    return [
        name,
        f"{safe.sum()} of {len(runs)}",
        f"{before[0]:.3f} to {after[0]:.3f}",
        f"{1 - (1 - after[0]) / (1 - before[0]):.0%}",
        f"{before[1]:.2f} to {after[1]:.2f}",
        f"{before[2]:.0f} to {after[2]:.0f}",
    ]


def species_rows(survey: Survey, draws: int) -> Iterator[list[str]]:
    truths = species_truths(survey)
    users = {"10 with, 20 without": so_many(10, 20), "Three each way": so_many(3, 3)}
    for name, user in (users | {"The 20 worst mistakes": mistakes(20)}).items():
        seeds = range(draws if name.startswith("10") else 1)
        trials = [
            [survey.trial(bird, truth, user, n) for n in seeds] for bird, truth in truths.items()
        ]
        yield summary(f"{len(truths)} species: {name}", [run for own in trials for run in own])
        changes = [np.mean([run[1].auc - run[0].auc for run in own]) for own in trials if all(own)]
        yield ["… the species that gains least", "", f"{min(changes, default=0):+.3f}", "", "", ""]


def own_rows(survey: Survey, draws: int) -> Iterator[list[str]]:
    for sound in ("frog", "chainsaw"):
        truth = np.array([clip.sound == sound for clip in survey.clips])
        trials = [survey.trial(f"own {sound}", truth, so_many(10, 20), n) for n in range(draws)]
        yield summary(f"An own target, {sound}: 10 with, 20 without", trials)


def bird_rows(title: str, survey: Survey, draws: int) -> Iterator[list[str]]:
    for name, user in USERS.items():
        yield summary(
            f"{title}: {name}",
            [survey.trial("bird", survey.has_bird, user, n) for n in range(draws)],
        )


def base_without(sources: tuple[str, ...], corpus: Path, folder: Path) -> Model:
    """A briefly trained network that has never met these sources."""
    base = folder / f"without-{sources[0]}{SUFFIX}"
    if not base.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rebuild(corpus, steps=BASE_STEPS, polished=False, leave_out=list(sources), output=base)
    return load_model(base)


def rows(folder: Path, scratch: Path, draws: int, networks: int) -> Iterator[list[str]]:
    bases = {"nips4b": base_without(("nips4b",), CORPUS, folder)}
    bases["esc50"] = base_without(("esc50", "insectset32"), CORPUS, folder)
    if draws:
        familiar = Survey(scratch, "nips4b", shipped_model(), species=True)
        yield from species_rows(familiar, draws)
        yield from bird_rows("Head, familiar source", familiar, draws)
        for source, base in bases.items():
            survey = Survey(scratch, source, base, species=True)
            yield from bird_rows(f"Head, new source {source}", survey, draws)
        yield from own_rows(survey, draws)
    if networks:
        survey = Survey(scratch, "nips4b", bases["nips4b"], species=False)
        yield from bird_rows("Network, new source nips4b", survey, networks)
        for name, (user, options) in OTHER_NETWORKS.items():
            yield summary(name, [survey.trial("bird", survey.has_bird, user, 0, **options)])


def main(folder: Path, draws: int = 5, networks: int = 0) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        private_user(Path(scratch))
        header = ("Labels", "Safe runs", "AUC", "Error removed", "Average precision", "Mistakes")
        print_table(rows(folder, Path(scratch), draws, networks), header)


if __name__ == "__main__":
    typer.run(main)
