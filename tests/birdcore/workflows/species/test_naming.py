import shutil
import subprocess
import sys

import distributed
import numpy as np
import pytest
import soundfile

from benchmarks import birdnet
from birdcore.progress import Cancelled, Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdcore.workflows.similar import similar_to_clip
from birdcore.workflows.species import worker
from birdcore.workflows.species.naming import STAGE, name_paths, name_project
from tests.support.sounds import write_recording
from tests.support.species import CETTIS, scores_of


@pytest.fixture
def windows_read(monkeypatch):
    counts, embedded = [], worker.NamingWorker._embedded

    def counting(self, part):
        counts.append(len((named := embedded(self, part)).embeddings))
        return named

    monkeypatch.setattr(worker.NamingWorker, "_embedded", counting)
    return counts


def test_probabilities_are_the_makers(birds, species_model, tmp_path):
    samples, rate = soundfile.read(birds / "Marsh/20240510_050000.wav")
    soundfile.write(path := tmp_path / "a.wav", samples[: round(31.5 * rate)], rate)
    theirs = birdnet.makers_probabilities(path)
    ours = np.zeros_like(theirs)
    places = {sound: place for place, sound in enumerate(species_model.sounds)}
    for file in name_paths([path], species_model, min_probability=1e-4):
        for start, _, sound, probability in file.detections:
            ours[int(start) // 3, places[sound]] = probability
    assert theirs.max() > 0.9
    assert np.abs(ours - theirs).max() < 0.002


def test_a_clip_scores_what_its_best_window_does(named, birds, species_model):
    path, best = birds / "Marsh/20240510_050000.wav", np.zeros(4)
    for start, _, sound, p in next(
        name_paths([path], species_model, min_probability=1e-6)
    ).detections:
        if sound.name == CETTIS:
            clip = min(int(start + 1.5) // 10, 3)
            best[clip] = max(best[clip], p)
    assert best.argmax() == 0
    np.testing.assert_allclose(scores_of(named, "Cetti's Warbler")[:4], best, rtol=0.05, atol=2e-6)


def test_a_stopped_run_goes_on_where_it_was(species_model, tmp_path, windows_read):
    for seed in range(12):
        write_recording(tmp_path / f"audio/{seed}.wav", seconds=150, rate=8000, seed=seed)
    with Project.create(tmp_path / "project") as project:
        add_folders(project, [tmp_path / "audio"])
        progress = Progress(lambda now: now.stage == STAGE and now.done and progress.cancel())
        with pytest.raises(Cancelled):
            name_project(project, progress=progress, workers=1)
        left = np.isnan(scores_of(project, CETTIS)).sum()
        assert 0 < left < 180
        windows_read.clear()
        name_project(project)
        assert sum(windows_read) == left // 15 * 50
        assert not np.isnan(scores_of(project, CETTIS)).any()


@pytest.mark.parametrize(("harm", "windows"), [("delete", 42), ("cut", 14), ("scribble", 14)])
def test_lost_embeddings_are_made_again_and_cost_no_label(named, harm, windows, windows_read):
    index = ClipIndex(named, CETTIS)
    named.labels.add_verdicts([Verdict(int(index.clip_id[0]), Label.PRESENT, target=CETTIS)])
    similar = similar_to_clip(index, int(index.clip_id[0]))
    [path] = (named.folder / "embeddings").iterdir()
    content = path.read_bytes()
    if harm == "delete":
        shutil.rmtree(path.parent)
    else:
        path.write_bytes(content[:-500] if harm == "cut" else b"\xff" * 99 + content[99:])
    assert scores_of(named, CETTIS)[0] == index.probability[0]
    name_project(named)
    assert sum(windows_read) == windows
    assert ClipIndex(named, CETTIS).label[0] == Label.PRESENT
    assert similar_to_clip(index, int(index.clip_id[0])).tolist() == similar.tolist()


def test_similar_clips_hold_the_same_species_and_need_no_audio(named, monkeypatch):
    monkeypatch.setattr(soundfile, "SoundFile", None)
    index = ClipIndex(named, CETTIS)
    found = similar_to_clip(index, int(index.clip_id[index.probability.argmax()]))
    assert (index.rows(found[:3]) % 4).tolist() == [0, 0, 0]


def test_a_dead_recorder_and_a_bad_file_are_not_analysed(species_model, tmp_path):
    samples = np.r_[np.random.default_rng(0).normal(0, 0.1, 80_000), np.zeros(240_000)]
    write_recording(tmp_path / "audio/a.wav", rate=8000, samples=samples)
    (tmp_path / "audio/b.wav").write_bytes(b"junk")
    with Project.create(tmp_path / "project") as project:
        add_folders(project, [tmp_path / "audio"], species=True)
        assert np.isnan(scores_of(project, CETTIS)).tolist()[::2] == [False, True]
    assert all(file.problem for file in name_paths([tmp_path / "audio"], species_model))


def test_a_cluster_gives_the_same(birds, species_model):
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        there = list(name_paths([birds], species_model, scheduler=cluster.scheduler_address))
    for ours, theirs in zip(name_paths([birds], species_model), there, strict=True):
        assert [one[:3] for one in ours.detections] == [one[:3] for one in theirs.detections] != []


def test_naming_loads_no_heavy_library(birds, species_model):
    program = (
        "import sys; from birdcore.cli.app import app;"
        f"app(['score', '--species', {str(birds / 'Wood')!r}], standalone_mode=False);"
        "sys.exit(bool({'tensorflow', 'keras', 'pandas', 'sqlite3'} & sys.modules.keys()))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert f"{CETTIS},Cetti's Warbler" in done.stdout
