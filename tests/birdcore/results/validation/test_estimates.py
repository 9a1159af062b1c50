from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import rel_entr

from benchmarks.coverage import Case, simulate
from birdcore.project.label import Label
from birdcore.project.sites import Site
from birdcore.results.validation.answers import Validation
from birdcore.results.validation.likelihood import CUTOFF, Cells, total_limit
from birdcore.results.validation.sample import Sample, enlarged
from birdcore.results.validation.summary import summarise

SITES = [Site(number, f"site {number}") for number in range(3)]


def reviewed(clips=5000, size=300, seed=0):
    """A fully labelled sample, and the truth about every clip."""
    rng = np.random.default_rng(seed)
    ids, sites = np.arange(1, clips + 1), rng.integers(3, size=clips)
    scores = rng.beta(0.4, 0.8, clips).astype(np.float32)
    truth = rng.random(clips) < scores
    sample = enlarged(Sample(), ids, sites, scores, size, rng)
    labels = np.where(np.isin(ids, sample.clip_ids), truth, Label.NONE)
    return Validation(sample, ids, sites, scores, labels, np.empty(0)), truth


def summary(validation, **options):
    return summarise(validation, SITES, target="bird", threshold=0.5, **options)


@pytest.mark.parametrize("presence", [0.01, 0.2, 0.8])
def test_intervals_cover_the_truth_and_beat_simple_random_sampling_despite_biased_review(presence):
    outcome = simulate(Case(presence, clips=4000), repeats=800, detailed=0)
    assert 0.93 <= outcome.coverage["presence"] <= 0.98
    assert outcome.width_ratio < 0.9
    assert abs(outcome.bias) < 0.003 < outcome.naive - presence


def test_a_half_reviewed_sample_is_unbiased_after_a_retrain():
    case = Case(0.2, clips=2000, draws=(100, 100), reviewed=0.6, retrained=True)
    outcome = simulate(case, repeats=200, detailed=100)
    assert abs(outcome.bias) < 0.006
    assert min(outcome.coverage.values()) > 0.9


def test_presence_is_the_horvitz_thompson_estimate():
    validation, truth = reviewed()
    sample = validation.sample
    weighted = (truth[sample.clip_ids - 1] / sample.inclusion_probabilities()).sum() / len(truth)
    assert validation.estimator.presence().estimate == pytest.approx(weighted)


@pytest.mark.parametrize("seen", [(0, 0.3), (0.05, 1), (0.5, 0.9)])
def test_the_limits_are_the_extremes_of_all_plausible_shares(seen):
    cells = Cells(np.array([3000, 2000]), np.array([80, 30]), np.array(seen))
    shares = np.dstack(np.meshgrid(*[np.linspace(0, 1, 601)] * 2))
    cost = rel_entr(cells.share, shares) + rel_entr(1 - cells.share, 1 - shares)
    plausible = (shares @ cells.clips)[2 * cost @ cells.trials <= CUTOFF]
    assert total_limit(cells, -1) == pytest.approx(plausible.min(), abs=4)
    assert total_limit(cells, +1) == pytest.approx(plausible.max(), abs=4)


def test_a_census_gives_the_exact_answers():
    validation, truth = reviewed(clips=200, size=200)
    estimates, detected = summary(validation), validation.probability >= 0.5
    precision, recall = estimates.precision_and_recall
    assert estimates.presence == pytest.approx([truth.mean()] * 3, abs=1e-6)
    assert precision == pytest.approx([truth[detected].mean()] * 3, abs=1e-5)
    assert recall == pytest.approx([detected[truth].mean()] * 3, abs=1e-5)
    site = truth[validation.site_ids == 1].mean()
    assert estimates.sites[1].presence == pytest.approx([site] * 3, abs=1e-6)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 100), st.sampled_from(Label))
def test_any_state_of_review_gives_ordered_intervals_or_none(clips, size, seed, commonest):
    validation, _ = reviewed(clips, size, seed)
    rng = np.random.default_rng(seed)
    labels = np.where(rng.random(clips) < 0.7, commonest, rng.integers(-1, 3, clips))
    scores = np.where(rng.random(clips) < 0.2, np.nan, validation.probability)
    estimates = summary(replace(validation, labels=labels, probability=scores))
    intervals = [one.presence for one in estimates.sites]
    intervals += [estimates.presence, estimates.if_unsure_present, *estimates.precision_and_recall]
    for estimate, low, high in filter(None, intervals):
        assert 0 <= low <= estimate <= high <= 1
    assert (estimates.presence is None) == (estimates.answered == 0)


def test_labels_on_birds_alone_do_not_count_before_the_review_reaches_them():
    validation, truth = reviewed()
    first_half = np.isin(validation.clip_ids, validation.sample.clip_ids[:150])
    fair = replace(validation, labels=np.where(first_half, truth, Label.NONE))
    with_birds = replace(validation, labels=np.where(first_half | truth, truth, Label.NONE))
    assert summary(with_birds).presence == pytest.approx(summary(fair).presence, abs=0.02)
    assert "other work" in summary(with_birds).notes[0]


def test_unsure_clips_are_left_out_and_bound_the_estimate():
    validation, truth = reviewed()
    labels = validation.labels.copy()
    labels[validation.rows[::10]] = Label.UNSURE
    estimates = summary(replace(validation, labels=labels))
    assert (estimates.answered, estimates.unsure, estimates.waiting) == (270, 30, 0)
    absent, present = estimates.if_unsure_absent, estimates.if_unsure_present
    assert absent.estimate < estimates.presence.estimate < present.estimate
    assert present.estimate - absent.estimate == pytest.approx(0.1, abs=0.02)
    assert estimates.presence.low < truth.mean() < estimates.presence.high


def test_as_many_labels_as_were_advised_give_the_wanted_margin():
    validation, truth = reviewed(clips=50_000)
    needed = summary(validation, margins=[0.2, 0.02]).labels_needed
    assert needed[0.2] == 0
    columns = validation.clip_ids, validation.site_ids, validation.probability
    sample = enlarged(validation.sample, *columns, needed[0.02], np.random.default_rng(1))
    _, low, high = summary(replace(validation, sample=sample, labels=truth.astype(int))).presence
    assert (high - low) / 2 == pytest.approx(0.02, rel=0.1)


def test_the_threshold_for_a_precision_is_the_lowest_that_reaches_it():
    validation, truth = reviewed(clips=20_000, size=2000)
    accuracy = summary(validation).accuracy
    threshold = accuracy.threshold_for(0.9)
    assert accuracy.at(threshold)[0].estimate >= 0.9 > accuracy.at(threshold - 0.01)[0].estimate
    assert truth[validation.probability >= threshold].mean() == pytest.approx(0.9, abs=0.03)
    assert accuracy.threshold_for(1.01) is None
