import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.results.takeover import Change, Finding, Trial


def trial_of(old_noise, new_noise, *, labels=120, choose=None, seed=0, bias=0):
    """Two models that see the same truth through noise of their own."""
    rng = np.random.default_rng(seed)
    truth = rng.random(2000) < 0.4
    old, new = ((truth - 0.5 + rng.normal(0, s, 2000)) / s**2 for s in (old_noise, new_noise))
    rows = choose(truth, old)[:labels] if choose else np.arange(labels)
    return Trial(truth[rows], old[rows] + bias, new[rows], old + bias, new, 0.0)


def worst_first(truth, old):
    return np.argsort(old * (truth - 0.5))


@pytest.mark.parametrize("change", Change)
def test_only_mistakes_prove_nothing(change):
    assert (
        trial_of(0.3, 0.6, labels=20, choose=worst_first).finding(change) is Finding.ONLY_MISTAKES
    )


@given(seed=st.integers(0, 999))
def test_a_few_labels_never_put_a_far_worse_network_in_use(seed):
    for labels in (6, 9, 43):
        trial = trial_of(0.3, 1.2, labels=labels, seed=seed)
        assert not any(trial.finding(one).takes_over for one in (Change.TUNING, Change.OTHER))


@pytest.mark.parametrize("change", Change)
def test_a_clearly_better_model_takes_over(change):
    assert trial_of(0.8, 0.25, labels=200).finding(change) is Finding.BETTER


@given(slope=st.floats(0.2, 4), offset=st.floats(-6, 6))
def test_the_threshold_keeps_its_meaning(slope, offset):
    trial = trial_of(0.4, 0.4).rescaled(slope, offset)
    matched = trial.rescaled(*trial.old_scale())
    assert np.mean(matched.others_new >= 0) == pytest.approx(
        np.mean(trial.others_old >= 0), abs=0.01
    )


def test_labels_can_show_that_fewer_clips_should_pass():
    trial = trial_of(0.4, 0.3, labels=300, bias=4)
    matched = trial.rescaled(*trial.old_scale())
    assert np.mean(trial.others_old >= 0) > 0.7 > 0.55 > np.mean(matched.others_new >= 0)
