import os
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from birdcore.audio.errors import UnavailableAudio, UnknownRate, UnreadableAudio
from birdcore.audio.reader import open_audio
from birdcore.audio.source import CUT_SHORT, RECOVERED
from tests.support.sounds import (
    RATE,
    as_int16,
    audiomoth_header,
    chunk,
    silence_marker,
    sound,
    tone_level,
    wav_bytes,
    write_recording,
)

SAMPLES = as_int16(sound(0.5))
GUANO = chunk(b"guan", b"GUANO|Version:1.0\nTimestamp:2024-05-01T05:00:00Z")


def read_all(path, **options):
    with open_audio(path, **options) as audio:
        return audio.read()


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "W64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_kind_of_wav_reads_as_libsndfile_reads_it(tmp_path, container, subtype):
    path = write_recording(tmp_path / "Mésange 鳥.WAV", 0.7001, format=container, subtype=subtype)
    with open_audio(path) as audio:
        assert np.array_equal(audio.read(), soundfile.read(path, dtype="float32")[0])
        assert audio.repairs == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {"subtype": "PCM_24"}),
        ("a.wav", {"subtype": "IMA_ADPCM"}),
        ("a.wav", {"subtype": "ULAW"}),
        ("a.aiff", {}),
        ("a.flac", {}),
        ("a.ogg", {}),
        ("a.opus", {"format": "OGG", "subtype": "OPUS"}),
        ("a.mp3", {}),
        ("a.m4a", {}),
    ],
)
def test_a_stretch_equals_the_same_stretch_of_a_full_read(tmp_path, name, options):
    left = sound(21)
    right = np.where(np.arange(len(left)) % 30_000 < 15_000, -left, sound(21, seed=1))
    path = write_recording(tmp_path / name, samples=np.stack([left, right], axis=1), **options)
    whole = read_all(path)
    assert len(whole) == pytest.approx(len(left), abs=1024 * (options.get("subtype") is not None))
    # After the first block, a wrong seek would put the tone in the wrong half of the second.
    assert tone_level(whole[20 * RATE + 8100 :][:3000]) > 0.2
    assert tone_level(whole[20 * RATE :][100:7900]) < 0.01
    for start in (0, 159_990, 200_001, 320_000, len(whole) - 7):
        with open_audio(path) as audio:
            assert np.array_equal(audio.read(start, start + 9000), whole[start : start + 9000])


@pytest.mark.parametrize(("subtype", "seconds"), [("VORBIS", 80.03), ("OPUS", 20.03)])
def test_ogg_read_in_any_order_equals_a_plain_decoding(tmp_path, subtype, seconds):
    path = write_recording(tmp_path / "a.ogg", seconds, subtype=subtype)
    plain = soundfile.read(path)[0]
    with open_audio(path) as audio:
        for start in np.array([1, 6, 2, 8, 0, 4, 5, 3, 7]) * 10 * RATE:
            stretch = audio.read(start, start + 10 * RATE)
            np.testing.assert_allclose(stretch, plain[start : start + 10 * RATE], atol=1e-3)


def test_the_container_is_known_by_content_not_by_name(tmp_path):
    flac = write_recording(tmp_path / "a.flac")
    expected = read_all(flac)
    assert np.array_equal(read_all(flac.rename(tmp_path / "a.mp3")), expected)


@pytest.mark.parametrize("rate", [8000, 22_000, 384_000])
@pytest.mark.parametrize("channels", [2, 3, 16])
def test_a_bird_on_any_one_channel_is_heard(tmp_path, rate, channels):
    samples = np.zeros((rate, channels), np.float32)
    samples[:, -1] = sound(1, rate)
    mono = read_all(write_recording(tmp_path / "a.wav", rate=rate, samples=samples))
    assert tone_level(mono[rate // 2 :], rate) == pytest.approx(0.4 / channels, rel=0.05)


def test_a_bird_in_opposite_phase_is_heard_under_shared_wind_and_offset(tmp_path):
    wind = 0.2 + 0.3 * np.sin(np.arange(3 * RATE) / 60)
    samples = np.stack([wind + sound(3) / 4, wind - sound(3, seed=1) / 4], axis=1)
    mono = read_all(write_recording(tmp_path / "a.wav", samples=samples))
    assert tone_level(mono[40_000:]) == pytest.approx(0.1, rel=0.1)


def test_turning_a_channel_over_makes_no_click(tmp_path):
    hum = 0.5 * np.cos(2 * np.pi * 4 * np.arange(2 * RATE) / RATE)
    faint = sound() / 100
    samples = np.stack([hum + faint, hum - sound(seed=1) / 100], axis=1)
    assert abs(np.diff(read_all(write_recording(tmp_path / "a.wav", samples=samples)))).max() < 0.02


def test_equal_channels_read_as_the_mono_file_does(tmp_path):
    stereo = write_recording(tmp_path / "2.wav", samples=np.stack([sound(), sound()], axis=1))
    assert np.array_equal(read_all(stereo), read_all(write_recording(tmp_path / "1.wav")))


@given(size=st.sampled_from([0, 44, 0xFFFF_FFFF]) | st.integers(0, 15_000), tagged=st.booleans())
def test_audio_is_recovered_whatever_size_the_header_gives(tmp_path, size, tagged):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_bytes(SAMPLES, size=size, after=GUANO * tagged))
    with open_audio(path) as audio:
        assert np.array_equal(audio.read(exact_dtype=True), SAMPLES)
        assert (audio.repairs, b"guan" in audio.source.tags) == ([RECOVERED], tagged)


@pytest.mark.parametrize("tail", [GUANO, GUANO[:-9], chunk(b"junk", b"x" * 9), b"TAG" + b"x" * 125])
def test_what_follows_the_audio_is_not_taken_for_audio(tmp_path, tail):
    (tmp_path / "a.wav").write_bytes(wav_bytes(SAMPLES, after=tail))
    with open_audio(tmp_path / "a.wav") as audio:
        assert (audio.frames, audio.repairs) == (len(SAMPLES), [])


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_the_first_half_of_an_interrupted_copy_can_be_read(tmp_path, name):
    path = write_recording(tmp_path / name, 12)
    whole = read_all(path)
    os.truncate(path, path.stat().st_size // 2)
    with open_audio(path) as audio:
        assert 3 * RATE < audio.frames < 7 * RATE
        np.testing.assert_allclose(audio.read()[: 3 * RATE], whole[: 3 * RATE], atol=1e-6)
        assert CUT_SHORT in audio.repairs or name == "a.ogg"  # which states no length


def test_a_clip_of_a_five_gigabyte_file_is_read_without_the_rest(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_bytes([], size=0))
    with path.open("r+b") as file:
        file.seek(44 + 5 * 10**9)
        file.write(SAMPLES.tobytes())
    tracemalloc.start()
    with open_audio(path) as audio:
        assert np.array_equal(audio.read(25 * 10**8, exact_dtype=True), SAMPLES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert peak < 10**6


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 900)), max_size=5), st.randoms())
def test_a_triggered_file_is_put_back_on_its_true_time_line(tmp_path_factory, runs, random):
    stored, true = [SAMPLES[:12]], [SAMPLES[:12]]  # the header leaves room for 12 samples
    for kept, skipped in runs:
        stored += [silence_marker(skipped), SAMPLES[: kept * 256]]
        true += [np.zeros(skipped * 256, np.int16), SAMPLES[: kept * 256]]
    true = np.concatenate(true)
    path = tmp_path_factory.mktemp("triggered") / "renamed.wav"
    header = audiomoth_header("Amplitude threshold was 4%")
    path.write_bytes(wav_bytes(np.concatenate(stored), before=header))
    with open_audio(path) as audio:
        assert audio.frames == len(true)
        cuts = sorted({0, len(true), *(random.randrange(len(true)) for _ in range(4))})
        for start, stop in pairwise(cuts):
            assert np.array_equal(audio.read(start, stop, exact_dtype=True), true[start:stop])
        if runs:
            recorded = 12 + 256 * sum(kept for kept, _ in runs)
            assert audio.recorded_seconds().sum() == pytest.approx(recorded / RATE)


def test_an_ordinary_file_is_not_searched_for_markers(tmp_path):
    samples = np.concatenate([SAMPLES[:234], silence_marker(500)])
    (tmp_path / "a.wav").write_bytes(wav_bytes(samples))
    assert len(read_all(tmp_path / "a.wav")) == len(samples)


@pytest.mark.parametrize(
    "array", [sound(), sound().astype(">f8"), as_int16(sound()), sound()[None], sound()[:, None]]
)
def test_a_numpy_waveform_is_read_at_the_rate_given(tmp_path, array):
    np.save(tmp_path / "0.npy", array)
    with pytest.raises(UnknownRate):
        open_audio(tmp_path / "0.npy")
    np.testing.assert_allclose(read_all(tmp_path / "0.npy", rate_hint=RATE), sound(), atol=1e-4)


def test_a_pickle_in_a_numpy_file_is_not_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    np.save(tmp_path / "0.npy", np.array([MakesAFolder()]))
    with pytest.raises(UnreadableAudio, match="never loaded"):
        open_audio(tmp_path / "0.npy", rate_hint=RATE)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.ogg"])
def test_digital_silence_is_refused_but_one_late_sound_is_enough(tmp_path, name):
    samples = np.zeros(12 * RATE, np.float32)
    with (
        open_audio(write_recording(tmp_path / name, samples=samples)) as audio,
        pytest.raises(UnreadableAudio, match="all zeros"),
    ):
        audio.require_sound()
    samples[-2000:-1000] = sound(1)[-1000:]
    with open_audio(write_recording(tmp_path / name, samples=samples)) as audio:
        audio.require_sound()


def test_input_past_the_limits_is_refused(tmp_path):
    path = tmp_path / "20240501_050000T.WAV"
    path.write_bytes(wav_bytes(SAMPLES, rate=5))
    with pytest.raises(UnreadableAudio, match="outside"):
        open_audio(path)
    path.write_bytes(wav_bytes(np.concatenate([SAMPLES[:234], silence_marker(2**32 - 1)])))
    with pytest.raises(UnreadableAudio, match="14 days"):
        open_audio(path)


def test_a_file_that_goes_or_shrinks_is_unavailable_rather_than_silent(tmp_path):
    with pytest.raises(UnavailableAudio, match="missing"):
        open_audio(tmp_path / "a.wav")
    with open_audio(write_recording(tmp_path / "a.wav")) as audio:
        os.truncate(audio.path, 1000)
        with pytest.raises(UnavailableAudio, match="shorter"):
            audio.read()
