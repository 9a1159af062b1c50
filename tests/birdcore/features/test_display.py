import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.features.display import DisplaySettings, fine_picture, model_picture
from birdcore.features.settings import DEFAULT, REFERENCE

SIZE = {"rows": 128, "columns": 400}


def faint_call(rate, hz=3000, level=0.01):
    """A tenth of a second of tone, quieter than the noise, three quarters of the way through."""
    time = np.arange(4 * rate) / rate
    tone = level * np.sin(2 * np.pi * hz * time) * (np.abs(time - 3) < 0.05)
    return (tone + np.random.default_rng(0).normal(0, 0.01, len(time))).astype(np.float32)


def brightest(picture):
    row, column = np.unravel_index(picture.levels.argmax(), picture.levels.shape)
    rows, columns = picture.levels.shape
    return column / columns, picture.hz_at((row + 0.5) / rows)


@pytest.mark.parametrize("rate", [8000, 44_100, 192_000])
@pytest.mark.parametrize("mel", [True, False])
def test_a_faint_call_stands_out_at_its_time_and_frequency(rate, mel):
    picture = fine_picture(faint_call(rate), rate, DisplaySettings(mel=mel), **SIZE)
    assert brightest(picture) == pytest.approx((0.75, 3000), rel=0.04)
    assert picture.levels.max() > np.median(picture.levels) + 100


@pytest.mark.parametrize("features", [DEFAULT, REFERENCE])
def test_the_model_view_has_the_models_bands_at_their_frequencies(features):
    picture = model_picture(faint_call(44_100, level=0.02), 44_100, features)
    assert len(picture.levels) == features.bands
    assert brightest(picture) == pytest.approx((0.75, 3000), rel=0.06)


def test_gain_and_offset_do_not_change_the_picture():
    samples = faint_call(22_050)
    plain, other = (
        fine_picture(sound, 22_050, DisplaySettings(), **SIZE).levels.astype(int)
        for sound in (samples, samples / 30 + 0.2)
    )
    assert np.abs(plain - other).max() <= 3


def test_a_steady_band_of_insects_is_not_taken_for_background():
    samples = faint_call(22_050, level=0) + 0.05 * np.sin(np.arange(4 * 22_050) * 2, dtype="f4")
    picture = fine_picture(samples, 22_050, DisplaySettings(), **SIZE)
    assert picture.levels[int(picture.height_of(22_050 / np.pi) * 128)].mean() > 200


@given(
    length=st.integers(1, 3000),
    rate=st.sampled_from([8000, 48_000, 384_000]),
    fft_size=st.sampled_from([0, 128, 8192]),
    low_hz=st.sampled_from([0, 3990, 100_000]),
    level=st.sampled_from([0, 1e-9, 1, 1e6]),
)
@pytest.mark.filterwarnings("error")
def test_any_audio_and_settings_give_a_picture(length, rate, fft_size, low_hz, level):
    samples = np.random.default_rng(length).normal(0, level, length).astype(np.float32)
    settings = DisplaySettings(fft_size=fft_size, low_hz=low_hz, high_hz=low_hz + 500)
    picture = fine_picture(samples, rate, settings, **SIZE)
    assert picture.levels.shape[0] == 128 and picture.hz_at(1) <= rate / 2 + 1e-6
