import io

import numpy as np
import pytest
import soundfile
import soxr

from birdcore.detection.model import shipped_model
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input
from birdcore.features.settings import DEFAULT
from birdcore.training.scenes.birds import bird_call
from recipes.corpus import read_corpus
from recipes.judging import auc_by_source, probabilities


@pytest.fixture(scope="module")
def detect():
    scorer = Scorer(shipped_model())
    return lambda samples, rate: scorer.score(model_input(samples, rate, DEFAULT))


@pytest.fixture(scope="module")
def check(shared):
    return read_corpus(shared / "corpus" / "check")


def test_the_default_model_holds_on_recorders_it_never_met(check):
    aucs = auc_by_source(check, probabilities(shipped_model(), check))

    assert set(aucs) == {"warblrb10k", "ff1010bird"}
    assert all(auc.estimate >= 0.85 for auc in aucs.values())


def test_probabilities_add_up_to_the_birds_on_recorders_it_never_met(check):
    errors = probabilities(shipped_model(), check) - [clip.has_bird for clip in check]

    assert abs(errors.mean()) < 0.06
    assert np.mean(errors**2) < 0.09


def through_mp3(samples, rate):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, format="MP3")
    file.seek(0)
    return soundfile.read(file, dtype="float32")


CHANGES = {
    "gain": (lambda x, rate: (x * 0.01, rate), 0.001),
    "offset": (lambda x, rate: (x + 0.3, rate), 0.001),
    "48 kHz": (lambda x, rate: (soxr.resample(x, rate, 48_000), 48_000), 0.03),
    "22 kHz": (lambda x, rate: (soxr.resample(x, rate, 22_050), 22_050), 0.03),
    "codec": (through_mp3, 0.04),
    "length": (lambda x, rate: (np.concatenate([x, x[: 4 * rate]]), rate), 0.05),
}


@pytest.mark.parametrize("name", CHANGES)
def test_how_a_clip_is_stored_barely_moves_its_score(check, detect, name):
    change, tolerance = CHANGES[name]
    clips = [clip.read() for clip in check]

    moves = [detect(*change(*clip)).probability - detect(*clip).probability for clip in clips]

    assert np.abs(moves).mean() < tolerance


@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_hiss_score_low(detect, level):
    samples = np.random.default_rng(0).normal(0, level, 480_000).astype(np.float32)

    assert detect(samples, 48_000).probability < 0.15


def test_held_out_weather_speech_insects_and_frogs_score_low(held_out):
    for kind in ("rain", "wind", "librispeech", "insectset32", "frog"):
        clips = [clip for clip in held_out if kind in (clip.sound, clip.source)]
        assert np.median(probabilities(shipped_model(), clips)) < 0.3, kind


@pytest.mark.parametrize("second", [1, 4, 8])
def test_the_curve_peaks_where_the_bird_is(detect, second):
    rng = np.random.default_rng(second)
    samples = rng.normal(0, 0.01, 480_000).astype(np.float32)
    call = bird_call(rng, 48_000, "song")[:48_000]
    samples[second * 48_000 :][: len(call)] += 0.1 * call

    curve = detect(samples, 48_000).curve

    assert second - 0.5 < curve.argmax() / len(curve) * 10 < second + 1.5
    assert np.median(curve) < 0.2 < 0.5 < curve.max()
