"""Precision at 10 of find similar, on the corpus's `sound` column.

Each query's own group is left out of its results. A query counts if its sound is named and has
at least ten clips in other groups, so that a perfect ranking would score 1.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.corpus_project import ScoredCorpus, read_options, score_corpus
from benchmarks.table import print_table
from birdcore.project.project import Project
from birdcore.workflows.similar import similar_to_clip

TOP = 10
QUERIES_A_SOUND = 20  # of the groups that the model trained on; all of the others are used


def precision_and_chance(corpus: ScoredCorpus, row: int) -> tuple[float, float]:
    index = corpus.index
    ranked = index.rows(similar_to_clip(index, index.clip_id[row], limit=None))
    ranked = ranked[index.recording_id[ranked] != index.recording_id[row]]
    same = corpus.sound[ranked] == corpus.sound[row]
    return same[:TOP].mean(), same.mean()


def queries(corpus: ScoredCorpus, among: np.ndarray, most: int | None) -> list[list[int]]:
    """Rows, sound by sound."""
    found, groups, rng = [], corpus.index.recording_id, np.random.default_rng(0)
    for sound in set(corpus.sound) - {""}:
        rows = np.flatnonzero(corpus.sound == sound)
        fair = [row for row in rows if among[row] and (groups[rows] != groups[row]).sum() >= TOP]
        found.append(fair)
    return [rng.permutation(rows)[:most].tolist() for rows in sorted(found) if rows]


def measure(corpus: ScoredCorpus, title: str, by_sound: list[list[int]]) -> tuple:
    """Averaged within each sound first, so that the many clips of "bird" count once."""
    each = [np.mean([precision_and_chance(corpus, row) for row in rows], 0) for rows in by_sound]
    precision, chance = np.mean(each, axis=0)
    return title, sum(map(len, by_sound)), len(by_sound), f"{precision:.2f}", f"{chance:.3f}"


def main() -> None:
    options = read_options(__doc__)
    with tempfile.TemporaryDirectory() as scratch, Project.create(Path(scratch)) as project:
        corpus = score_corpus(project, options)
        seen = queries(corpus, ~corpus.unseen, QUERIES_A_SOUND)
        rows = [
            measure(corpus, "Groups the model trained on", seen),
            measure(corpus, "Groups it never trained on", queries(corpus, corpus.unseen, None)),
        ]
    print_table(rows, ("Queries from", "Queries", "Sounds", "Precision at 10", "By chance"))


if __name__ == "__main__":
    main()
