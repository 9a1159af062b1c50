import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from birdcore.results.validation.sample import Sample, enlarged


def survey(clips, sites, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.4, 1, clips).astype(np.float32)
    return np.arange(1, clips + 1), rng.integers(sites, size=clips), scores


@given(
    st.integers(1, 300), st.integers(1, 50), st.lists(st.integers(0, 200), min_size=1, max_size=3)
)
def test_draws_give_as_many_distinct_clips_as_asked_and_keep_the_earlier_ones(clips, sites, sizes):
    ids, site_ids, scores = survey(clips, sites)
    scores[::7] = np.nan
    sample, rng = Sample(), np.random.default_rng(0)
    for size in sizes:
        before, sample = sample, enlarged(sample, ids, site_ids, scores, size, rng)
        assert list(sample.clip_ids[: len(before.clip_ids)]) == list(before.clip_ids)
    assert len(set(sample.clip_ids)) == len(sample.clip_ids) == min(clips, sum(sizes))


def test_each_clip_is_drawn_as_often_as_its_stated_probability_through_a_retrain():
    ids, sites, scores = survey(60, 7)
    rng, times, stated = np.random.default_rng(1), np.zeros(61), np.zeros(61)
    for _ in range(1500):
        sample = enlarged(Sample(), ids, sites, scores, 12, rng)
        sample = enlarged(sample, ids, sites, scores[::-1], 9, rng)
        times[sample.clip_ids] += 1
        stated[sample.clip_ids] = sample.inclusion_probabilities()
    np.testing.assert_allclose(times[1:] / 1500, stated[1:], atol=0.05)
    assert stated[1:].min() > 0


def test_every_site_gets_its_part_of_every_score_band():
    ids, sites, scores = survey(20_000, 8)
    sample = enlarged(Sample(), ids, sites, scores, 400, np.random.default_rng(0))
    strata = sample.strata_of(ids)
    assert len(np.unique(strata)) == 5
    for stratum in range(5):
        drawn = sites[np.isin(ids, sample.clip_ids) & (strata == stratum)]
        due = np.bincount(sites[strata == stratum]) * len(drawn) / (strata == stratum).sum()
        assert np.abs(np.bincount(drawn) - due).max() < 1


def test_the_first_part_of_a_sample_mirrors_the_whole():
    ids, sites, scores = survey(20_000, 8)
    sample = enlarged(Sample(), ids, sites, scores, 400, np.random.default_rng(0))
    strata = sample.strata_of(sample.clip_ids)
    assert np.abs(np.bincount(strata[:40]) - np.bincount(strata) / 10).max() < 2


def test_an_enlargement_turns_first_to_clips_that_were_added_since():
    ids, sites, scores = survey(4000, 2)
    rng = np.random.default_rng(0)
    first = enlarged(Sample(), ids[:2000], sites[:2000], scores[:2000], 200, rng)
    second = enlarged(first, ids, sites, scores, 100, rng)
    assert (second.clip_ids[200:] > 2000).all()
    np.testing.assert_array_equal(second.strata_of(ids[:2000]), first.strata_of(ids[:2000]))
