"""Projects whose recordings have chosen names and no audio, and label files about them."""

from pathlib import Path

import numpy as np

from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.scores import RecordingScores
from tests.support.projects import new_recording

RAVEN_HEADER = (
    "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tSpecies"
)
SURVEY = {"north/dawn.wav": 40, "north/dusk.wav": 10, "south/dawn.wav": 20, "south/007.flac": 8}


def project_of(folder, seconds=SURVEY, root=None, **facts):
    project = Project.create(folder)
    project.recordings.add(
        new_recording(root or Path(folder).parent / "audio", name, length, **facts)
        for name, length in seconds.items()
    )
    return project


def labels_of(project, target="bird"):
    """A letter a clip, and a word a recording: `B` present, `N` absent, `U` unsure, `.` none."""
    letters = {Label.PRESENT: "B", Label.ABSENT: "N", Label.UNSURE: "U", Label.NONE: "."}
    return " ".join(
        "".join(letters[project.labels.get(clip, target)] for clip in recording.clip_ids)
        for recording in sorted(project.recordings.all(), key=lambda one: one.id)
    )


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def raven_table(path, *selections):
    rows = (
        f"{number}\tSpectrogram 1\t1\t{start}\t{end}\t1000\t3000\t{text}"
        for number, (start, end, text) in enumerate(selections, 1)
    )
    return write(path, RAVEN_HEADER, *rows)


def score(project, probabilities):
    """Give recordings, by id, these probabilities as if from the active model."""
    scored = [RecordingScores(one, np.array(values)) for one, values in probabilities.items()]
    project.scores.put(project.models.active().id, scored)
