from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from birdcore.results import metrics

scored_clips = st.lists(
    st.tuples(st.booleans(), st.integers(0, 10).map(lambda tenths: tenths / 10)), min_size=2
).filter(lambda clips: len({truth for truth, _ in clips}) == 2)


@given(scored_clips)
def test_every_metric_equals_scikit_learns_ties_included(clips):
    truth, probability = map(np.array, zip(*clips, strict=True))

    assert metrics.auc(truth, probability) == pytest.approx(
        reference.roc_auc_score(truth, probability)
    )
    false_alarms, recall, _ = reference.roc_curve(truth, probability, drop_intermediate=False)
    np.testing.assert_allclose(metrics.roc(truth, probability), (false_alarms, recall))
    precision, recall, _ = reference.precision_recall_curve(truth, probability)
    np.testing.assert_allclose(
        metrics.precision_recall(truth, probability), (recall[-2::-1], precision[-2::-1])
    )
    rejected, false, missed, found = reference.confusion_matrix(truth, probability >= 0.5).ravel()
    assert metrics.confusion(truth, probability) == (found, missed, false, rejected)


@given(scored_clips)
def test_the_auc_interval_holds_the_estimate_and_is_never_a_point(clips):
    estimate, low, high = metrics.auc_interval(*zip(*clips, strict=True))
    assert 0 <= low <= estimate <= high <= 1
    assert low < high


@pytest.mark.parametrize(("present", "absent", "true_auc"), [(50, 50, 0.9), (15, 100, 0.8)])
def test_the_auc_interval_covers_the_true_auc(present, absent, true_auc):
    rng = np.random.default_rng(0)
    truth = np.arange(present + absent) < present
    shift = NormalDist().inv_cdf(true_auc) * 2**0.5
    intervals = [
        metrics.auc_interval(truth, rng.normal(size=len(truth)) + shift * truth)
        for _ in range(1000)
    ]
    assert 0.92 < np.mean([low <= true_auc <= high for _, low, high in intervals]) < 0.98


def test_one_class_alone_is_refused():
    with pytest.raises(metrics.OneClassOnly):
        metrics.auc([True, True], [0.2, 0.9])


def test_copies_of_a_recordings_clip_do_not_narrow_the_auc_interval():
    rng = np.random.default_rng(0)
    truth = np.arange(30) % 2 == 0
    scores = rng.normal(size=30) + truth
    once = metrics.auc_interval(truth, scores)
    copied = metrics.auc_interval(*(one.repeat(20) for one in (truth, scores, np.arange(30))))
    assert copied == pytest.approx(once, abs=0.01)
