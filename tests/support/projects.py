"""Projects without audio, for tests."""

import numpy as np

from benchmarks.projects import made_up_project, new_recording, unit_embeddings
from birdcore.project.scores import RecordingScores

__all__ = ["made_up_project", "new_recording", "scored_recording", "unit_embeddings"]


def scored_recording(project, name, probabilities, embeddings=None, **fields):
    """Add a recording with one clip for each probability."""
    root = project.folder.parent / "audio"
    new = new_recording(root, name, 10 * len(probabilities), **fields)
    [recording] = project.recordings.add([new])
    vectors = None if embeddings is None else unit_embeddings(np.asarray(embeddings, float))
    scores = RecordingScores(recording.id, np.array(probabilities), vectors)
    project.scores.put(project.models.active().id, [scores])
    return recording
