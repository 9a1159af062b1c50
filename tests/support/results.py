"""Projects with a validation sample, and with two real models."""

from dataclasses import replace

import numpy as np

from birdcore.detection.card import clip_key
from birdcore.detection.model import shipped_model
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.training.scenes.birds import bird_call
from birdcore.workflows.add import add_folders
from tests.support.sounds import RATE, write_recording


def truth_of(index):
    """Birds as likely as the scores say, the same for every call."""
    return np.random.default_rng(7).random(len(index)) < index.probability


def label_truly(index, clip_ids, truth, queue=""):
    answers = truth[index.rows(clip_ids)]
    index.project.labels.add_verdicts(
        Verdict(int(clip_id), Label(int(answer)), index.target, queue=queue)
        for clip_id, answer in zip(clip_ids, answers, strict=True)
    )
    index.refresh()


def other_model(name="second", trained_on=(), target="bird"):
    """The shipped network, deaf above 500 Hz: a real model whose verdicts differ."""
    model = shipped_model()
    keys = frozenset(clip_key(clip.recording.fingerprint, clip.start) for clip in trained_on)
    card = replace(model.card, name=name, parent=model.name, trained_on=keys, target=target)
    return replace(model, card=card, features=replace(model.features, high_hz=500.0))


def labelled_survey(folder, recordings=2, clips_each=6):
    """Real audio, scored and truly labelled: every second clip has birds."""
    rng = np.random.default_rng(0)
    for number in range(recordings):
        sound = rng.normal(0, 0.005, (clips_each, 10 * RATE))
        for clip in sound[::2]:
            for start in (0, 5 * RATE):
                call = bird_call(rng, RATE, "song")
                clip[start : start + len(call)] += 0.2 * call[: len(clip) - start]
        write_recording(folder / "audio" / f"{number}.wav", samples=sound.ravel())
    project = Project.create(folder / "project")
    add_folders(project, [folder / "audio"], workers=1)
    index = ClipIndex(project)
    label_truly(index, index.clip_id, np.arange(len(index)) % 2 == 0)
    return project
