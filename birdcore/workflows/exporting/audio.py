"""Clips as WAV files of their own: the audio as it is heard and scored."""

import io
from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile

from birdcore.audio.errors import UnreadableAudio
from birdcore.errors import BirdcoreError
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.workflows.places import file_names, filling
from birdcore.workflows.recording_audio import open_recording


def write_clips(
    project: Project, index: ClipIndex, rows: np.ndarray, folder: Path, progress: Progress
) -> tuple[int, list[str]]:
    """Returns how many were written, and what was left out. No file is ever replaced."""
    if any(folder.resolve().is_relative_to(root.resolve()) for root in project.recordings.roots()):
        raise BirdcoreError(
            f"{folder} is among this project's recordings, where the clips would be taken for "
            "new ones and counted twice. Choose another folder."
        )
    recordings = project.recordings.get_many(np.unique(index.recording_id[rows]))
    names = file_names(project.recordings.all())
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
                        _write_wav(scratch / name, samples, recording.rate)
                        written += 1
            except UnreadableAudio as error:
                left_out.append(f"{recording.path}: {error}")
    return written, left_out


def _write_wav(path: Path, samples: np.ndarray, rate: int) -> None:
    subtype = "PCM_16"
    if samples.dtype != np.int16:
        subtype = "PCM_24" if np.abs(samples).max() <= 1 else "FLOAT"
    # Through memory, as libsndfile gives no reason when a disk is full.
    wav = io.BytesIO()
    soundfile.write(wav, samples, rate, subtype, format="WAV")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav.getbuffer())
