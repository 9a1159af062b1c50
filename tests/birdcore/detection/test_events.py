import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from birdcore.detection.events import LONGEST_EVENT, curve_of, levels_of, spans_in

curves = st.lists(st.sampled_from([0, 0.3, 0.45, 0.6, 1, np.nan]), max_size=200).map(np.array)


def test_an_event_needs_the_threshold_and_bridges_a_short_dip():
    curve = np.array([0.45, 0.45, 0, 0, 0, 0.45, 0.9, 0, 0, 0.9, 0, 0, 0, 0.6])
    assert spans_in(curve, 0.5).tolist() == [[5, 10], [13, 14]]


@given(curves)
def test_events_are_in_order_never_long_and_cover_all_that_is_detected(curve):
    spans, covered = spans_in(curve, 0.5), np.zeros(len(curve), int)
    for start, stop in spans:
        covered[start:stop] += 1
        assert 0 < stop - start <= LONGEST_EVENT
    assert (np.diff(spans.ravel()) >= 0).all()
    assert (covered[curve >= 0.5] == 1).all()


def test_a_stored_curve_keeps_its_values_and_its_gaps():
    curve = np.linspace(0, 1, 64)
    assert np.abs(curve_of(levels_of(curve, 10)) - curve).max() < 0.003
    assert np.isnan(curve_of(levels_of(None, 5))).all()
