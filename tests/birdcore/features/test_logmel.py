from dataclasses import replace

import librosa
import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from birdcore.errors import BirdcoreError
from birdcore.features.logmel import LOG_FLOOR, band_centres, log_mel
from birdcore.features.model_input import model_input, windows_of, with_foreground
from birdcore.features.settings import DEFAULT, REFERENCE

RATES = [8000, 16_000, 22_000, 22_050, 32_000, 44_100, 48_000, 192_000, 312_500, 384_000]


def tone_in_noise(seconds, rate=44_100, hz=3000):
    time = np.arange(int(seconds * rate)) / rate
    noise = np.random.default_rng(0).normal(0, 0.01, len(time))
    return (noise + 0.1 * np.sin(2 * np.pi * hz * time)).astype(np.float32)


@pytest.mark.parametrize(("low", "high"), [(0.0, 22_050.0), (2000.0, 8000.0)])
def test_reference_features_equal_librosas(low, high):
    samples = tone_in_noise(10)
    magnitudes = np.abs(librosa.stft(samples, n_fft=1024, hop_length=512, window="hamming"))
    bank = librosa.filters.mel(sr=44_100, n_fft=1024, n_mels=40, fmin=low, fmax=high)

    ours = log_mel(samples, 44_100, replace(REFERENCE, low_hz=low, high_hz=high))

    assert ours.shape == (862, 40)
    np.testing.assert_allclose(ours, np.log(bank @ magnitudes + LOG_FLOOR).T, atol=1e-4)


def test_default_features_equal_librosas():
    samples = tone_in_noise(2, 48_000)
    power = np.abs(librosa.stft(samples, n_fft=1024, hop_length=960, window=("tukey", 0.4))) ** 2
    bank = librosa.filters.mel(sr=48_000, n_fft=1024, n_mels=64, fmin=120, fmax=11_025)

    ours = log_mel(samples, 48_000, replace(DEFAULT, relative=False))

    np.testing.assert_allclose(ours, np.log(bank @ power + LOG_FLOOR).T, atol=1e-3)


def test_padding_with_digital_silence_leaves_the_foreground_alone():
    samples = tone_in_noise(2) + np.float32(0.02)
    padded = np.concatenate([samples, np.zeros(3 * 44_100, np.float32)])

    alone, followed = (with_foreground(model_input(x, 44_100, DEFAULT)) for x in (samples, padded))

    assert np.abs(followed[1:99, 8:, 0] - alone[1:99, 8:, 0]).mean() < 0.1


@pytest.mark.parametrize("rate", RATES)
def test_a_tone_lands_in_its_own_band_at_any_rate(rate):
    features = log_mel(tone_in_noise(2, rate), rate, DEFAULT)

    assert len(features) == 101
    assert features.mean(axis=0).argmax() == np.abs(band_centres(DEFAULT) - 3000).argmin()


@pytest.mark.parametrize("settings", [REFERENCE, DEFAULT])
@pytest.mark.parametrize("rate", [48_000, 192_000])
def test_the_same_sound_has_the_same_levels_at_another_rate(settings, rate):
    samples = tone_in_noise(10, hz=0)
    levels = log_mel(samples, 44_100, settings).mean(axis=0)

    resampled = log_mel(soxr.resample(samples, 44_100, rate), rate, settings).mean(axis=0)

    # A narrow band's few FFT bins fall elsewhere at another rate, so single bands differ more.
    assert np.abs(resampled - levels)[:-1].mean() < 0.05
    np.testing.assert_allclose(resampled[:-1], levels[:-1], atol=0.25)


def test_integers_and_floats_give_the_same_features():
    integers = (tone_in_noise(1) * 32768).astype(np.int16)
    floats = integers.astype(np.float32) / 32768

    np.testing.assert_allclose(
        log_mel(integers, 44_100, REFERENCE), log_mel(floats, 44_100, REFERENCE), atol=1e-4
    )


@given(gain=st.floats(1e-3, 50), offset=st.floats(-0.5, 0.5))
def test_gain_and_offset_leave_the_default_features_alone(gain, offset):
    samples = tone_in_noise(1)

    changed = log_mel((samples + np.float32(offset)) * np.float32(gain), 44_100, DEFAULT)

    np.testing.assert_allclose(changed, log_mel(samples, 44_100, DEFAULT), atol=0.01)


@given(length=st.integers(0, 70_000), rate=st.sampled_from(RATES), level=st.sampled_from([0, 1]))
def test_any_length_gives_finite_features(length, rate, level):
    samples = np.random.default_rng(length).normal(0, level, length).astype(np.float32)

    assert np.isfinite(with_foreground(model_input(samples, rate, DEFAULT))).all()
    assert np.isfinite(model_input(samples, rate, REFERENCE)).all()


@given(length=st.integers(1, 1400))
def test_fixed_windows_cover_a_clip_of_any_length(length):
    windows = windows_of(np.arange(length)[:, None], 862)

    assert windows.shape[1] == 862
    assert len(np.unique(windows)) >= length * 0.99


def test_settings_that_would_exhaust_memory_are_refused():
    with pytest.raises(BirdcoreError, match="cannot be used"):
        replace(DEFAULT, hop_seconds=1e-9)
