"""Real recorders' files, and the right answer for each."""

import shutil

import av
import numpy as np
import pytest

from birdcore.audio.errors import UnknownRate, UnreadableAudio
from birdcore.audio.metadata import read_metadata
from birdcore.audio.reader import INVALID_SAMPLES, open_audio
from birdcore.audio.source import CUT_SHORT, RECOVERED
from tests.support.sounds import tone_level

MOTH = "audiomoth/242A2604603691DD_20250503_031300.WAV"
TRIGGERED = "audiomoth/AudiomothNoBatCalls.WAV"
SONG_METER = "songmeter/S4A03895_20190522_000000.wav"


@pytest.fixture
def formats(shared):
    return shared / "formats"


@pytest.mark.parametrize(
    ("name", "rate", "channels", "frames"),
    [
        (MOTH, 48_000, 1, 1_440_000),
        (TRIGGERED, 250_000, 1, 2_500_000),
        ("audiomoth/metadata.wav", 32_000, 1, 479_022),
        ("guano_wamd/Echometer.wav", 256_000, 1, 256_000),
        (SONG_METER, 22_000, 1, 220_000),
        ("codecs/8khz_5s.opus", 8000, 1, 40_000),
        ("codecs/A101_3.WAV", 48_000, 2, 48_044),
        ("codecs/flac1.5sStereo.flac", 44_100, 2, 66_129),
        ("codecs/robin.ogg", 44_100, 2, 119_009),
        ("codecs/search_sample.mp3", 48_000, 2, 171_648),
        ("codecs/vbr44stereo.mp3", 44_100, 2, 398_664),
        ("codecs/veryshort.wav", 44_100, 1, 6266),
        ("codecs/wav_pcm_u8.wav", 16_000, 1, 16_000),
        ("made/vbr_22k.mp3", 22_050, 1, 176_400),
        ("made/vbr_no_xing.mp3", 44_100, 1, 442_368),
    ],
)
def test_a_sound_file_has_its_true_length_and_seeks_exactly(formats, name, rate, channels, frames):
    with open_audio(formats / name) as audio:
        whole = audio.read()
        assert (audio.rate, audio.channels, audio.frames) == (rate, channels, frames)
        assert (len(whole), audio.repairs) == (frames, [])
    for start in (1, frames // 3, frames - 100):
        with open_audio(formats / name) as audio:
            assert np.array_equal(audio.read(start, start + 4000), whole[start : start + 4000])


@pytest.mark.parametrize(
    ("name", "seconds", "repairs"),
    [
        ("good.wav", 2, []),
        ("rf64.wav", 2, []),
        ("w64.w64", 2, []),
        ("aac.m4a", 2, []),
        ("stereo_inverted.wav", 2, []),
        ("stereo_left_dead.wav", 2, []),
        ("float_over_1.wav", 2, []),
        ("size_ffffffff.wav", 2, [RECOVERED]),
        ("size_is_filesize.wav", 2, [RECOVERED]),
        ("size0_riff36.wav", 2, [RECOVERED]),
        ("size0_riff0.wav", 2, [RECOVERED]),
        ("size44.wav", 2, [RECOVERED]),
        ("truncated_half.wav", 1, [CUT_SHORT]),
        ("flac_length_doubled.flac", 2, [CUT_SHORT]),
        ("nan_inf.wav", 2, [INVALID_SAMPLES]),
    ],
)
def test_the_tone_is_heard_in_an_awkward_file(formats, name, seconds, repairs):
    with open_audio(formats / "made" / name) as audio:
        samples = audio.read()
        assert (audio.rate, len(samples), audio.repairs) == (16_000, seconds * 16_000, repairs)
    assert np.isfinite(samples).all()
    assert tone_level(samples[8000:16_000]) > max(0.15, 20 * tone_level(samples[:7000]))


def test_floats_over_one_keep_their_level(formats):
    with open_audio(formats / "made/float_over_1.wav") as audio:
        assert 7 < audio.read().max() < 9


@pytest.mark.parametrize("name", ["made/vbr_22k.mp3", "made/vbr_no_xing.mp3"])
def test_an_mp3_equals_a_plain_decoding_from_start_to_end(formats, name):
    with av.open(formats / name) as container, open_audio(formats / name) as audio:
        plain = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
        np.testing.assert_allclose(audio.read(), plain, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("codecs/empty_2c.wav", "no audio"),
        ("made/header_only.wav", "no audio"),
        ("made/zero_bytes.WAV", "empty"),
        ("made/all_nul.wav", "only zeros"),
    ],
)
def test_a_file_without_audio_says_why(formats, name, reason):
    with pytest.raises(UnreadableAudio, match=reason):
        open_audio(formats / name)


@pytest.mark.parametrize("told_by", ["user", "sibling", "config"])
def test_an_unfinished_audiomoth_file_gets_its_rate_from_elsewhere(formats, tmp_path, told_by):
    path = shutil.copy(formats / "made/audiomoth_unfinished_rate0.WAV", tmp_path)
    shutil.copy(formats / "made/good.wav", tmp_path)  # 16 kHz, but not from a recorder
    with pytest.raises(UnknownRate):
        open_audio(path)
    if told_by == "sibling":
        shutil.copy(formats / MOTH, tmp_path / "later.WAV")
    if told_by == "config":
        (tmp_path / "CONFIG.TXT").write_text("Gain : Medium\nSample rate (Hz)     : 48000\n")
    with open_audio(path, rate_hint=48_000 if told_by == "user" else None) as audio:
        assert (audio.rate, audio.frames) == (48_000, 48_000)
        assert RECOVERED in audio.repairs


def test_skipped_silence_is_not_effort_and_not_a_fault(formats):
    with open_audio(formats / TRIGGERED) as audio:
        audio.require_sound()
        assert audio.recorded_seconds().tolist() == pytest.approx([(26_272 - 256) / 250_000])


@pytest.mark.parametrize(
    ("name", "start", "source", "recorder", "position"),
    [
        (MOTH, "2025-05-03T03:13:00+00:00", "GUANO", "242A2604603691DD", (52.146196, 4.474776)),
        (TRIGGERED, "2024-09-03T19:31:30+01:00", "GUANO", "24E144055E080032", None),
        (
            "audiomoth/metadata.wav",
            "2020-04-04T10:25:00+00:00",
            "AudioMoth",
            "24526B065D325963",
            None,
        ),
        (
            "guano_wamd/Echometer.wav",
            "2022-08-15T21:34:14+01:00",
            "GUANO",
            "Echo Meter",
            (50.7179417, -1.7611083),
        ),
        (SONG_METER, "2019-05-22T00:00:00", "file name", "S4A03895", None),
        ("codecs/A101_3.WAV", "2018-12-31T12:40:06", "bext", "702T", None),
        ("codecs/flac1.5sStereo.flac", None, "", "", None),
        ("codecs/robin.ogg", None, "", "", None),
        ("codecs/veryshort.wav", None, "", "", None),
        ("codecs/wav_pcm_u8.wav", None, "", "", None),
    ],
)
def test_a_recorders_metadata_is_read(formats, name, start, source, recorder, position):
    with open_audio(formats / name) as audio:
        told = read_metadata(audio.path, audio.source.tags)
    assert (told.start and told.start.isoformat(), told.time_source) == (start, source)
    assert recorder in told.recorder
    assert told.position == position
