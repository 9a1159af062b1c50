import numpy as np

from birdcore.audio.fingerprint import READ_WHOLE, fingerprint
from birdcore.audio.reader import open_audio
from tests.support.sounds import as_int16, chunk, sound, wav_bytes


def fingerprint_of(path, samples, **layout):
    path.write_bytes(wav_bytes(samples, **layout))
    with open_audio(path) as audio:
        return fingerprint(audio)


def test_names_metadata_and_a_mended_header_do_not_change_it(tmp_path):
    samples = as_int16(sound())
    plain = fingerprint_of(tmp_path / "a.wav", samples)
    assert fingerprint_of(tmp_path / "b.wav", samples, after=chunk(b"guan", b"Note: hi")) == plain
    assert fingerprint_of(tmp_path / "c.wav", samples, size=0) == plain
    assert fingerprint_of(tmp_path / "d.wav", samples, rate=8000) != plain


def test_one_sample_tells_short_recordings_apart(tmp_path):
    samples = as_int16(sound(10))
    before = fingerprint_of(tmp_path / "a.wav", samples)
    samples[77_777] += 1
    assert fingerprint_of(tmp_path / "a.wav", samples) != before


def test_long_recordings_that_share_their_silence_are_told_apart(tmp_path):
    found = set()
    for place in (100_003, 1_500_001, 2_222_222):
        samples = np.zeros(READ_WHOLE, np.int16)
        samples[:16_000] = as_int16(sound(1))
        samples[place : place + 300] = 900
        found.add(fingerprint_of(tmp_path / "a.wav", samples))
    assert len(found) == 3


def test_long_recordings_that_share_both_ends_are_told_apart(tmp_path):
    samples = np.random.default_rng(0).integers(-99, 99, READ_WHOLE, np.int16)
    before = fingerprint_of(tmp_path / "a.wav", samples)
    samples[READ_WHOLE // 2 : READ_WHOLE // 8 * 5] //= 2
    assert fingerprint_of(tmp_path / "a.wav", samples) != before
