import numpy as np
import pytest

from benchmarks import species_coverage as simulated
from birdcore.results.community.comparison import compare
from birdcore.results.empty import NothingToShow


@pytest.mark.parametrize("case", ["Common, and often mistaken", "Very rare"])
def test_a_thresholds_intervals_hold_the_truth(case):
    assert min(simulated.thresholds(simulated.DETECTION_CASES[case], 150)) >= 0.93


@pytest.mark.parametrize("presence", [0.01, 0.3])
def test_one_samples_intervals_hold_for_every_species(presence):
    assert min(simulated.checklists(presence, 1600)) >= 0.93


@pytest.mark.parametrize("case", simulated.CHANGE_CASES.values())
def test_more_recording_at_dawn_is_not_read_as_more_birds(case):
    assert simulated.changes(case, 800) >= 0.93


def test_a_real_change_is_found_and_sides_without_common_hours_are_refused():
    community, before, after = simulated.unequal_effort(12, 7, 0.1, np.random.default_rng(0))
    community.detected_seconds[after[community.detected.rows]] *= 0.25
    compared = compare(community, before, after, ("a", "b"))
    assert "12 sites and 12 sites" in compared.method
    assert np.mean([one.verdict == "fewer" for one in compared.changes]) > 0.8
    dawn = community.hour_of == 5
    with pytest.raises(NothingToShow, match="same hours"):
        compare(community, before & dawn, after & ~dawn, ("a", "b"))
