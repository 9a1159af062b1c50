import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.errors import BirdcoreError
from birdcore.training.splits import Placed, apart_from, checking_folds, folds_of


def survey(recordings, clips_each, share=0.4, seed=0):
    present = np.random.default_rng(seed).random(recordings * clips_each) < share
    present[:2] = True, False
    names = np.repeat([f"audio{n}" for n in range(recordings)], clips_each)
    return Placed(names, np.tile(np.arange(clips_each), recordings), present)


def first_fold(clips):
    held = checking_folds(clips, 4) == 0
    return apart_from(clips, held), held


@given(recordings=st.integers(1, 30), clips_each=st.integers(2, 60), seed=st.integers(0, 99))
def test_no_held_out_clip_touches_a_training_clip(recordings, clips_each, seed):
    clips = survey(recordings, clips_each, seed=seed)

    training, held = first_fold(clips)

    assert held.any()
    for name, position in zip(clips.fingerprint[held], clips.position[held], strict=True):
        near = (clips.fingerprint == name) & (abs(clips.position - position) <= 1)
        assert not training[near].any()


def test_with_many_recordings_whole_ones_are_held_out():
    clips = survey(20, 10)

    training, held = first_fold(clips)

    assert not set(clips.fingerprint[held]) & set(clips.fingerprint[training])
    assert 0.2 <= held.mean() <= 0.4


def test_a_single_recording_is_split_by_time():
    clips = survey(1, 120)

    _, held = first_fold(clips)

    assert set(clips.present[held]) == {True, False}


def test_a_rare_class_is_on_both_sides():
    clips = survey(500, 1, share=0.02)

    training, held = first_fold(clips)

    assert clips.present[held].any() and clips.present[training].sum() > clips.present[held].sum()


def test_folds_keep_recordings_whole():
    clips = survey(12, 8)

    folds = folds_of(clips, 3, seed=1)

    assert set(folds) == {0, 1, 2}
    assert all(len(set(folds[clips.fingerprint == name])) == 1 for name in clips.fingerprint)


def test_too_many_folds_are_refused():
    with pytest.raises(BirdcoreError, match="fewer folds"):
        folds_of(survey(6, 1), 5, seed=1)
