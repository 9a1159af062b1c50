"""How often the intervals about species hold the truth, in seeded simulations."""

import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.table import print_table
from birdcore.logits import sigmoid
from birdcore.project.label import Label
from birdcore.results.community.comparison import compare
from birdcore.results.community.sightings import Community, Entries, Species
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.checklists import species_shares
from birdcore.results.validation.estimator import THRESHOLDS
from birdcore.results.validation.sample import DETECTIONS_SIZE, LEAST_DETECTION, Sample, enlarged

WANTED = 0.9
# Detections; the score at which half are right; how steeply that rises; and its ceiling.
DETECTION_CASES = {
    "Common, and well known to the model": (5000, 0.15, 1.5, 1.0),
    "Common, and often mistaken": (5000, 0.5, 1.5, 1.0),
    "Mistaken even at the top": (5000, 0.25, 1.5, 0.93),
    "Rare": (150, 0.4, 1.5, 1.0),
    "Very rare": (60, 0.4, 2.5, 1.0),
}
PRESENCES = (0.002, 0.01, 0.05, 0.3)
CHANGE_CASES = {  # sites, days a side, and the share of clips with the species
    "12 sites, common": (12, 7, 0.1),
    "12 sites, rare": (12, 7, 0.003),
    "5 sites": (5, 7, 0.03),
    "1 site, 14 days a side": (1, 14, 0.05),
}


def holds(interval: object, truth: float) -> bool:
    _, low, high = interval
    return low - 1e-9 <= truth <= high + 1e-9


def thresholds(case: tuple, runs: int) -> tuple[float, float]:
    """Coverage of the threshold for 90%, and of the precision at the threshold that was chosen."""
    size, middle, slope, ceiling = case
    rng, ids = np.random.default_rng(size), np.arange(1, size + 1)
    grid, found = THRESHOLDS[THRESHOLDS >= LEAST_DETECTION], []
    for _ in range(runs):
        scores = (0.1 + 0.899 * rng.beta(0.6, 1.2, size)).astype(np.float32)
        odds = np.log(scores / (1 - scores) * (1 - middle) / middle)
        truth, sites = (
            rng.random(size) < ceiling * sigmoid(slope * odds),
            rng.integers(5, size=size),
        )
        sample = enlarged(Sample(), ids, sites, scores, DETECTIONS_SIZE, rng, of_detections=True)
        labels = np.where(np.isin(ids, sample.clip_ids), truth, Label.NONE)
        estimator = Validation(sample, ids, sites, scores, labels, sample.clip_ids).estimator
        accuracy = estimator.accuracy(grid, with_recall=False)
        if interval := accuracy.threshold_interval(WANTED):
            above = scores >= grid.astype(np.float32)[:, None]
            real = (above & truth).sum(axis=1) / np.maximum(above.sum(axis=1), 1)
            at = real[grid.searchsorted(interval.estimate)]
            right = grid[real >= WANTED].min(initial=1)
            found.append((holds(interval, right), holds(accuracy.at(interval.estimate)[0], at)))
    return tuple(np.mean(found, axis=0))


def checklists(presence: float, runs: int, size: int = 200) -> tuple[float, float]:
    """Coverage of presence and recall. Forty species share each sample."""
    rng, ids = np.random.default_rng(0), np.arange(1, 10_001)
    busy, found = rng.beta(0.5, 0.7, len(ids)).astype(np.float32), [[], []]
    for _ in range(max(runs // 40, 1)):
        present = rng.random((40, len(ids))) < presence * (0.1 + busy) / (0.1 + busy).mean()
        heard = present & (rng.random(present.shape) < 0.3 + 0.5 * busy)
        sample = enlarged(Sample(), ids, ids % 5, busy, size, rng)
        strata, drawn = sample.strata_of(ids), sample.clip_ids - 1
        member = (strata[drawn, None] == np.arange(strata.max() + 1)).astype(int)
        answered = np.tile(member.sum(axis=0), (40, 1))
        counts = present[:, drawn] @ member, heard[:, drawn] @ member
        truths = present.mean(axis=1), heard.sum(axis=1) / present.sum(axis=1)
        for kept, figures, truth in zip(
            found, species_shares(np.bincount(strata), answered, *counts), truths, strict=True
        ):
            kept += (
                holds(*pair)
                for pair in zip(figures, truth, strict=True)
                if not np.isnan(pair[0][0])
            )
    return tuple(map(np.mean, found))


def unequal_effort(sites: int, days: int, share: float, rng: np.random.Generator) -> tuple:
    """Two years with the same birds. The second records dawn three times as much."""
    site, year, day, hour, turn = np.indices((sites, 2, days, 2, 30)).reshape(5, -1)
    kept = (turn < 10) | ((year == 1) & (hour == 0))
    site, year, day, hour = (column[kept] for column in (site, year, day, hour))
    mood = rng.gamma(3, 1 / 3, (40, sites, 2, days)) * rng.gamma(2, 1 / 2, (40, sites, 1, 1))
    mood = mood * rng.gamma(8, 1 / 8, (40, sites, 2, 1)) if sites > 1 else mood
    species, rows = np.nonzero(
        rng.random((40, len(site))) < share * mood[:, site, year, day] * (1.7 - 1.4 * hour)
    )
    local = ((19_478 + 365 * year + day) * 24 + 5 + 7 * hour) * 3600.0
    nothing = Entries(rows[:0], rows[:0])
    community = Community(
        [Species(str(n), str(n), True, 0.5, True, False) for n in range(40)],
        *([None] * sites, np.arange(len(site)), site, local, np.full(len(site), 10.0)),
        *(
            [site >= 0],
            np.zeros(40, int),
            Entries(rows, species),
            0 * rows,
            0.0 * rows,
            nothing,
            nothing,
        ),
    )
    return community, year == 0, year == 1


def changes(case: tuple, runs: int) -> float:
    rng, found = np.random.default_rng(1), []
    for _ in range(max(runs // 40, 1)):
        compared = compare(*unequal_effort(*case, rng), ("before", "after"))
        found += (holds(one.change, 0) for one in compared.changes if one.change)
    return np.mean(found)


def rows(runs: int) -> Iterator[tuple[str, str, str]]:
    def shown(*shares: float) -> str:
        return "; ".join(f"{share:.1%}" for share in shares)

    for name, case in DETECTION_CASES.items():
        yield (
            "Threshold for 90%; precision there",
            f"{name}: {case[0]:,} detections",
            shown(*thresholds(case, runs)),
        )
    for presence in PRESENCES:
        yield (
            "Presence; recall",
            f"In {presence:.1%} of clips",
            shown(*checklists(presence, 4 * runs)),
        )
    for name, case in CHANGE_CASES.items():
        yield "Change", name, shown(changes(case, 4 * runs))


if __name__ == "__main__":
    print_table(rows(100 if "--quick" in sys.argv else 1000), ("Interval", "Case", "Coverage"))
