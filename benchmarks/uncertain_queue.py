"""How many labels the uncertain queue needs to reach the AUC that random order reaches.

A simulated reviewer takes ten clips at a time from the real queues, and gives each the corpus's
label. A logistic regression on the model's embeddings stands in for retraining, and rescores the
project after each ten. AUC is measured on other groups, within each source that has both classes.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.corpus_project import ScoredCorpus, read_options, score_corpus
from benchmarks.table import print_table
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.review.orders import Order
from birdcore.review.queues import queue

BATCH = 10
BUDGETS = (100, 200, 400)  # labels in random order, whose AUC is the one to reach
OWN_TARGETS = ("crow", "frog", "rain")
TESTED_SHARE = 0.3


def mean_auc(scores: np.ndarray, truth: np.ndarray, source: np.ndarray) -> float:
    """A pooled AUC would reward telling the sources apart."""
    aucs = []
    for name in np.unique(source[truth]):
        present = truth[source == name]
        if (found := present.sum()) < len(present):
            ranks = rankdata(scores[source == name])[present].sum()
            aucs.append((ranks - found * (found + 1) / 2) / (found * (len(present) - found)))
    return float(np.mean(aucs))


def learning_curve(
    corpus: ScoredCorpus, truth: np.ndarray, tested: np.ndarray, by: Order, seed: int, most: int
) -> Iterator[float]:
    """The AUC after each batch. The first is two examples and eight others, whatever the queue."""
    index, rng = corpus.index, np.random.default_rng(seed)
    index.label[:], index.in_validation = Label.NONE, tested
    pools = (np.flatnonzero(~tested & (truth == wanted)) for wanted in (True, False))
    rows = np.concatenate(
        [rng.permutation(pool)[:n] for pool, n in zip(pools, (2, 8), strict=True)]
    )
    head = LogisticRegression(C=10, class_weight="balanced", solver="newton-cholesky")
    for _ in range(most // BATCH):
        index.label[rows] = truth[rows]
        labelled = index.label != Label.NONE
        head.fit(corpus.embeddings[labelled], truth[labelled])
        index.probability[:] = head.predict_proba(corpus.embeddings)[:, 1]
        yield mean_auc(index.probability[tested], truth[tested], corpus.source[tested])
        offered = index.rows(queue(index, by, seed=seed))
        rows = offered[~tested[offered]][:BATCH]


def tested_clips(corpus: ScoredCorpus, target: str, seed: int) -> np.ndarray:
    """For bird, the groups that the model never saw. Those hold too few of any one sound."""
    if target == "bird":
        return corpus.unseen
    rng, groups = np.random.default_rng(seed), corpus.index.recording_id
    with_sound = np.unique(groups[corpus.sound == target])
    parts = (rng.permutation(part) for part in (with_sound, np.setdiff1d(groups, with_sound)))
    chosen = [part[: int(np.ceil(len(part) * TESTED_SHARE))] for part in parts]
    return np.isin(groups, np.concatenate(chosen))


def compare(corpus: ScoredCorpus, target: str, repeats: int) -> Iterator[tuple]:
    truth = corpus.has_bird if target == "bird" else corpus.sound == target

    def mean_curve(by: Order, most: int) -> np.ndarray:
        curves = (
            learning_curve(corpus, truth, tested_clips(corpus, target, seed), by, seed, most)
            for seed in range(repeats)
        )
        return np.mean([list(curve) for curve in curves], axis=0)

    at_random = mean_curve(Order.RANDOM, BUDGETS[-1])
    uncertain = mean_curve(Order.UNCERTAIN, BUDGETS[-1] // 2)
    for budget in BUDGETS:
        goal = at_random[budget // BATCH - 1]
        # Random order may itself have touched that AUC earlier.
        slow, quick = (np.flatnonzero(curve >= goal) + 1 for curve in (at_random, uncertain))
        if len(quick):
            needs = (quick[0] * BATCH, f"{quick[0] / slow[0]:.2f}")
        else:
            needs = (f"over {len(uncertain) * BATCH}", f"over {len(uncertain) / slow[0]:.2f}")
        yield target, f"{goal:.3f}", slow[0] * BATCH, *needs, "at most 0.50"


def main() -> None:
    options = read_options(__doc__)
    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch)) as project:
        corpus = score_corpus(project, options)
        with threadpool_limits(1):
            rows = list(compare(corpus, "bird", 2 if options.quick else 20))
            for target in () if options.quick else OWN_TARGETS:
                rows += compare(corpus, target, 10)
    print_table(rows, ("Detecting", "AUC", "Random labels", "Uncertain labels", "Ratio", "Target"))


if __name__ == "__main__":
    main()
