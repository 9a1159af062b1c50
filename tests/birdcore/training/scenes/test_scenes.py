from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from birdcore.training.scenes.birds import bird_call
from birdcore.training.scenes.mixing import FRAMES_A_STEP, Scenes, SceneSettings
from birdcore.training.scenes.others import other_sound
from birdcore.training.scenes.sounds import made_up_sounds, stands_out
from recipes.corpus import CorpusClip, real_sounds

RATE = 24_000


def recorded(folder, samples, bird, sound=""):
    path = folder / f"{len(list(folder.iterdir()))}.wav"
    soundfile.write(path, samples, RATE, "FLOAT")
    return real_sounds([CorpusClip(path, "field", bird, path.stem, sound)])[0]


def hiss(seconds):
    return np.random.default_rng(0).normal(0, 0.01, int(seconds * RATE))


def chirp_at(second, samples):
    time = np.arange(RATE // 5) / RATE
    samples[int(second * RATE) :][: len(time)] += 0.1 * np.sin(2e4 * time * (1 + time))
    return samples


@given(seed=st.integers(0, 2**32), rate=st.sampled_from([16_000, 24_000, 48_000]))
@settings(max_examples=40)
def test_made_up_sounds_are_finite_and_at_full_scale(seed, rate):
    for make in (bird_call, other_sound):
        assert np.abs(make(np.random.default_rng(seed), rate)).max() == pytest.approx(1, abs=1e-3)


def test_scenes_are_finite_balanced_and_repeatable(tmp_path):
    real = [
        recorded(tmp_path, chirp_at(3, hiss(5)), True),
        recorded(tmp_path, chirp_at(0, hiss(0.25)), True),
        recorded(tmp_path, hiss(0.05), False),
        recorded(tmp_path, np.zeros(RATE), False),
        recorded(tmp_path, hiss(4), False, "speech"),
    ]

    def batch():
        rng = np.random.default_rng(3)
        return Scenes(real + made_up_sounds(rng, 12, 12), SceneSettings(), rng).batch(300)

    scenes = batch()

    assert np.isfinite(scenes.inputs).all() and scenes.label.mean() == 0.5
    assert scenes.likely.any(axis=1).all() and scenes.absent[scenes.label == 0].all()
    assert not (scenes.present & scenes.absent).any()
    assert np.array_equal(scenes.inputs, batch().inputs)


def test_a_single_call_is_marked_where_it_is_in_the_scene(tmp_path):
    sounds = [recorded(tmp_path, chirp_at(6, hiss(8)), True), recorded(tmp_path, hiss(4), False)]
    only_real = replace(SceneSettings(), synthetic_birds=0, synthetic_others=0, reverberation=0)

    scenes = Scenes(sounds, only_real, np.random.default_rng(0)).batch(200)

    birds = scenes.label == 1
    brightest = scenes.inputs[birds, :, 12:, 0].max(axis=2).argmax(axis=1) // FRAMES_A_STEP
    assert scenes.present[birds][np.arange(100), brightest].mean() > 0.85
    assert scenes.present[birds].mean() < 0.3


def test_neither_hiss_nor_a_gust_passes_for_a_bird(tmp_path):
    gust = hiss(5)
    gust[RATE : 2 * RATE] += 0.05 * np.sin(np.arange(RATE) * 0.04) * np.hanning(RATE) * 0.3
    clips = (hiss(5), gust, chirp_at(2, hiss(5)))

    assert [stands_out(recorded(tmp_path, clip, True)) for clip in clips] == [False, False, True]
