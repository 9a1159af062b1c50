import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.audio.clips import clip_bounds, clip_counts


@pytest.mark.parametrize(
    ("seconds", "ends"),
    [(0, []), (0.1, [0.1]), (10, [10]), (14.9, [14.9]), (15, [10, 15]), (34, [10, 20, 34])],
)
def test_a_remainder_under_five_seconds_joins_the_clip_before(seconds, ends):
    assert (clip_bounds(round(seconds * 8000), 8000)[:, 1] / 8000).tolist() == ends


@given(st.integers(1, 10**8), st.integers(8000, 384_000))
def test_clips_cover_a_recording_without_gap_or_overlap(frames, rate):
    bounds = clip_bounds(frames, rate)
    assert (bounds[0, 0], bounds[-1, 1]) == (0, frames)
    assert np.array_equal(bounds[1:, 0], bounds[:-1, 1])
    assert np.diff(bounds).max() < 15 * rate
    assert clip_counts([frames], [rate]).tolist() == [len(bounds)]
