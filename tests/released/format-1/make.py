"""Made the files beside it. It runs only on commit 24d1a3f, which released format 1:

    python make.py /survey

The folder named must not exist. All sound is synthetic, and all labels follow from how it was made.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from birdcore.project import backups
from birdcore.project.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.project.suggestions import Suggestion
from birdcore.training.synthetic_birds import bird_call
from birdcore.workflows.add import add_folders
from birdcore.workflows.exporting import export
from birdcore.workflows.feature_cache import clear_cache
from birdcore.workflows.models import save_model
from birdcore.workflows.retrain import retrain
from birdcore.workflows.score import score_project
from birdcore.workflows.validation import enlarge_sample

RATE = 12_000
here, folder = Path(__file__).parent, Path(sys.argv[1])
rng = np.random.default_rng(1)
for number in range(8):
    sound = rng.normal(0, 0.004, (4, 10 * RATE))
    for clip in sound[::2]:
        call = bird_call(rng, RATE, "song")[: 8 * RATE]
        clip[RATE : RATE + len(call)] += 0.2 * call
    path = folder / "audio" / ("wood", "marsh")[number % 2] / f"2024050{number + 1}_050000.flac"
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sound.ravel(), RATE, "PCM_S8")


def truth(clip_ids, queue="time"):
    return [Verdict(int(one), Label(one % 2), "bird", "first", queue) for one in clip_ids]


with Project.create(folder / "project") as project:
    add_folders(project, [folder / "audio"])
    site = project.sites.get(1)
    project.sites.update(replace(site, latitude=52.3, longitude=0.3, zone="Europe/London"))
    for verdict in truth(range(1, 17)):
        project.labels.add_verdicts([verdict], verdict.label.title())
    retrain(project, epochs=2)
    project.models.activate("retrained-1")
    score_project(project)
    backups.back_up(project.folder)  # so that what follows is in the journal alone

    project.labels.add_verdicts(truth(range(17, 21)), "Labels on 4 clips")  # as V in the grid does
    project.labels.add([21, 23], Label.PRESENT, annotator="first")
    project.labels.add([22], Label.PRESENT, annotator="first")
    project.actions.undo()
    project.labels.add_verdicts([Verdict(1, Label.UNSURE, annotator="second", opinion=True)])
    project.labels.add_to_recordings({8: Label.PRESENT}, annotator="first")
    kept, dropped = project.boxes.add([Box(1, 1, 3, 2000, 4000, "song"), Box(1, 21, 22)])
    project.boxes.update(replace(kept, tag="Tūī", annotator="first"))
    project.boxes.delete(dropped)
    project.suggestions.add([Suggestion(2, 0, 3, None, None, "Wren", 0.8, "BirdNET")])
    project.notes.set(3, "two\nlines", annotator="first")
    project.tags.set(3, ["rain", "distant"], annotator="first")
    project.targets.add("trill")
    project.targets.set_threshold("trill", 0.7)
    project.labels.add([1, 5], Label.PRESENT, target="trill", annotator="first")
    index = ClipIndex(project)
    enlarge_sample(project, index, 12, seed=1)
    sampled = project.samples.clip_ids()
    unlabelled = sampled[index.label[index.rows(sampled)] == Label.NONE]
    for verdict in truth(unlabelled[:-1], "validation"):
        project.labels.add_verdicts([verdict], verdict.label.title())
    project.labels.add([32], Label.UNSURE, annotator="first")
    project.actions.undo()

    export(project, "csv", here / "clips.csv")
    export(project, "history", here / "history.csv")
    save_model(project, "retrained-1", folder / "retrained.birdmodel")
    clear_cache(project)
shutil.make_archive(str(here / "survey"), "xztar", folder)
