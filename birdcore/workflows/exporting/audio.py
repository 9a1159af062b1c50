"""Clips as WAV files of their own: the audio as it is heard and scored."""

import io
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.fingerprint import EXCERPT_OF
from birdcore.errors import BirdcoreError
from birdcore.files import Folders
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.workflows.places import file_names, filling
from birdcore.workflows.recording_audio import open_recording


def write_clips(
    project: Project, index: ClipIndex, rows: np.ndarray, folder: Path, progress: Progress
) -> tuple[int, list[str]]:
    """Returns how many were written, and what was left out. No file is ever replaced."""
    recordings = project.recordings.get_many(np.unique(index.recording_id[rows]))
    names = file_names(project.recordings.all())
    check_apart_from_audio(project, folder, (names[one] for one in recordings))
    written, left_out = 0, []
    with filling(project, folder) as scratch:
        for recording_id, its_rows in groupby(np.unique(rows), lambda at: index.recording_id[at]):
            recording = recordings[recording_id]
            try:
                with open_recording(recording) as audio:
                    for at in its_rows:
                        progress.report("Writing clips", written, len(rows))
                        label = Label(index.label[at]).word(index.target) or "unlabelled"
                        label += "-accepted" * bool(index.accepted[at])
                        second = index.start[at] // recording.rate
                        name = f"{names[recording.id]}_{second:05d}s_{label}.wav"
                        if (folder / name).exists():
                            left_out.append(f"{folder / name} is already there")
                            continue
                        samples = audio.read(index.start[at], index.end[at], exact_dtype=True)
                        write_wav(scratch / name, samples, recording)
                        written += 1
            except UnreadableAudio as error:
                left_out.append(f"{recording.path}: {error}")
    return written, left_out


def check_apart_from_audio(project: Project, folder: Path, names: Iterable[str]) -> None:
    roots = Folders(root.resolve() for root in project.recordings.roots())
    for place in {(folder / name).parent for name in names}:
        if roots.around(place.resolve()):
            raise BirdcoreError(
                f"Clips would land in {place}, among this project's recordings. "
                "Choose another folder, such as a new one."
            )


def write_wav(path: Path, samples: np.ndarray, source: Recording) -> None:
    """It says where it came from, so that a scan never counts it beside that recording."""
    subtype = "PCM_16"
    if samples.dtype != np.int16:
        subtype = "PCM_24" if np.abs(samples).max() <= 1 else "FLOAT"
    # Through memory, as libsndfile gives no reason when a disk is full.
    wav = io.BytesIO()
    with soundfile.SoundFile(wav, "w", source.rate, 1, subtype, format="WAV") as file:
        file.comment = EXCERPT_OF + source.fingerprint
        file.write(samples)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav.getbuffer())
