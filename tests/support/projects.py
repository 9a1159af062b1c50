"""Projects without audio, for tests."""

import sqlite3
from contextlib import closing, contextmanager

import numpy as np

from benchmarks.projects import made_up_project, new_recording, unit_embeddings
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores

__all__ = ["made_up_project", "new_recording", "scored_recording", "unit_embeddings"]
DISPOSABLE = {
    *("counters", "sqlite_sequence", "scores", "embeddings", "problems", "memos"),
    *("named_parts", "classifiers", "lost_parts", "suggested_sounds", "curves"),
}


def scored_recording(project, name, probabilities, embeddings=None, **fields):
    """Add a recording with one clip for each probability."""
    root = project.folder.parent / "audio"
    new = new_recording(root, name, 10 * len(probabilities), **fields)
    [recording] = project.recordings.add([new])
    vectors = None if embeddings is None else unit_embeddings(np.asarray(embeddings, float))
    scores = RecordingScores(recording.id, np.array(probabilities), vectors)
    project.scores.put(project.models.active().id, [scores])
    return recording


def whole_project(folder):
    """Every row of every table, and every model file, less only what is named as disposable."""
    with Project.open(folder) as project:
        tables = project.database.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
        found = {
            name: project.database.rows(f"SELECT * FROM {name}")
            for (name,) in tables
            if name not in DISPOSABLE
        }
    return found | {path.name: path.read_bytes() for path in (folder / "models").glob("*")}


@contextmanager
def written_to_elsewhere(project):
    """Holds the write lock, as a large import does."""
    with closing(sqlite3.connect(project.folder / "project.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
