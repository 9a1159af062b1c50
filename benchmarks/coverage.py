"""Do the 95% intervals hold the truth, and are they narrower than simple random sampling's?

Each made-up survey has sites that differ, a model whose probabilities are too high for rare
sounds, and a reviewer who has also labelled the highest scores and many birds. The product's own
code draws each sample and estimates from it. Everything is seeded.
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np

from benchmarks.table import print_table
from birdcore.project.label import Label
from birdcore.results.interval import wilson
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.sample import DEFAULT_SIZE, Sample, enlarged

PRESENCES = (0.01, 0.03, 0.1, 0.3, 0.5, 0.8)
SAMPLES_PER_SURVEY = 20


@dataclass(frozen=True)
class Case:
    presence: float
    clips: int = 10_000
    sites: int = 5
    auc: float = 0.9
    draws: tuple[int, ...] = (DEFAULT_SIZE,)
    reviewed: float = 1.0  # the part of the sample that is labelled, from its start
    retrained: bool = False  # the scores are replaced by a better model's after the first draw
    skips: str = ""  # "negatives", or "hard": a third of the birds that the model doubts


@dataclass(frozen=True)
class Outcome:
    coverage: dict[str, float]
    width_ratio: float  # to Wilson's interval on a simple random sample of as many labels
    bias: float
    estimated: float  # the share of the samples that gave an estimate
    naive: float  # the share of all labels that say present


class Survey:
    def __init__(self, case: Case, rng: np.random.Generator) -> None:
        self.case = case
        self.sites = rng.integers(case.sites, size=case.clips)
        liking = rng.normal(size=case.clips) + np.linspace(-0.3, 0.3, case.sites)[self.sites]
        self.truth = truth = liking > np.quantile(liking, 1 - case.presence)
        self.first_scores = _scores(truth, case.auc, rng)
        self.scores = _scores(truth, 0.96, rng) if case.retrained else self.first_scores
        top = self.first_scores > np.quantile(self.first_scores, 0.98)
        self.favoured = top | (truth & (rng.random(case.clips) < 0.1))
        self.truths = {
            "presence": truth.mean(),
            "site": truth[self.sites == 0].mean(),
            "precision": truth[self.scores >= 0.5].mean(),
            "recall": (self.scores >= 0.5)[truth].mean(),
        }

    def validated(self, rng: np.random.Generator) -> Validation:
        ids, sample = np.arange(1, self.case.clips + 1), Sample()
        for number, size in enumerate(self.case.draws):
            scores = self.scores if number else self.first_scores
            sample = enlarged(sample, ids, self.sites, scores, size, rng)
        reviewed = sample.clip_ids[: round(self.case.reviewed * len(sample.clip_ids))]
        truth, scores = self.truth[reviewed - 1], self.scores[reviewed - 1]
        hard = truth & (scores < 0.7) & (reviewed % 3 == 0)
        reviewed = reviewed[{"negatives": truth, "hard": ~hard}.get(self.case.skips, slice(None))]
        labels = np.where(self.favoured | np.isin(ids, reviewed), self.truth, Label.NONE)
        return Validation(sample, ids, self.sites, self.scores, labels, reviewed)


def simulate(case: Case, repeats: int, detailed: int) -> Outcome:
    """The first `detailed` repeats also try one site's presence, precision and recall."""
    rng = np.random.default_rng(0)
    size = round(case.reviewed * sum(case.draws))
    hits = defaultdict(list)
    errors, widths, simple_widths, naive = [], [], [], []
    for repeat in range(repeats):
        if repeat % SAMPLES_PER_SURVEY == 0:
            survey = Survey(case, rng)
        validation = survey.validated(rng)
        naive.append(validation.labels[validation.labels != Label.NONE].mean())
        if (estimator := validation.estimator) is None:
            continue
        presence = estimator.presence()
        intervals = {"presence": presence}
        if repeat < detailed:
            precision, recall = estimator.accuracy(np.array([0.5])).at(0.5)
            site = estimator.presence_by_site()[0]
            intervals |= {"site": site, "precision": precision, "recall": recall}
        for name, interval in intervals.items():
            if interval:
                hits[name].append(interval.low <= survey.truths[name] <= interval.high)
        share = rng.choice(survey.truth, size, replace=False).mean()
        simple = wilson(share, size / (1 - size / case.clips))
        errors.append(presence.estimate - survey.truths["presence"])
        widths.append(presence.high - presence.low)
        simple_widths.append(simple.high - simple.low)
    return Outcome(
        {name: float(np.mean(hits[name])) for name in survey.truths if hits[name]},
        float(np.mean(widths) / np.mean(simple_widths)) if widths else np.nan,
        float(np.mean(errors)) if errors else np.nan,
        len(errors) / repeats,
        float(np.mean(naive)),
    )


def _scores(truth: np.ndarray, auc: float, rng: np.random.Generator) -> np.ndarray:
    """Calibrated for a survey in which half the clips have the target."""
    shift = NormalDist().inv_cdf(auc) * 2**0.5
    log_odds = shift * (rng.normal(size=len(truth)) + shift * (truth - 0.5))
    return (1 / (1 + np.exp(-log_odds))).astype(np.float32)


def main() -> None:
    repeats = 20 if "--quick" in sys.argv else 1000
    cases = [
        *((f"{DEFAULT_SIZE} labels", Case(presence)) for presence in PRESENCES),
        ("100 labels", Case(0.01, draws=(100,))),
        ("100 labels", Case(0.5, draws=(100,))),
        ("Review stopped halfway", Case(0.1, reviewed=0.5)),
        ("100, a retrain, 200 more", Case(0.1, draws=(100, 200), retrained=True)),
        ("60 labels, 200 sites", Case(0.3, sites=200, draws=(60,))),
        ("150 of only 500 clips", Case(0.1, clips=500, draws=(150,))),
        ("Labels only the positives", Case(0.65, skips="negatives")),
        ("Skips the hard ones", Case(0.3, skips="hard")),
    ]
    header = ["Sample", "Presence", "All labels say", "Estimated", "Bias", "Coverage", "Width"]
    header += ["One site", "Precision", "Recall"]
    with ProcessPoolExecutor() as pool:
        run = partial(simulate, repeats=repeats, detailed=repeats // 2)
        outcomes = list(pool.map(run, [case for _, case in cases]))
    rows = []
    for (name, case), outcome in zip(cases, outcomes, strict=True):
        cells = [name, f"{case.presence:.0%}", f"{outcome.naive:.0%}", f"{outcome.estimated:.0%}"]
        if outcome.estimated:
            overall, *others = (f"{share:.1%}" for share in outcome.coverage.values())
            cells += [f"{outcome.bias:+.2%}", overall, f"{outcome.width_ratio:.2f}", *others]
        rows.append([*cells, *[""] * (len(header) - len(cells))])
    print_table(rows, header)


if __name__ == "__main__":
    main()
