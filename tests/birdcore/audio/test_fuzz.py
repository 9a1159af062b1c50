"""Any bytes give audio or a clear error, in bounded memory."""

import random
import tracemalloc
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from birdcore.audio.errors import UnreadableAudio
from birdcore.audio.fingerprint import fingerprint
from birdcore.audio.metadata import read_metadata
from birdcore.audio.reader import open_audio
from tests.support.sounds import (
    RATE,
    as_int16,
    audiomoth_header,
    chunk,
    silence_marker,
    sound,
    wamd,
    wav_bytes,
    write_recording,
)

EXTREMES = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\x01\0\0\0"]
KINDS = {
    "moth.wav": None,
    "a.npy": None,
    "float.wav": {"format": "WAVEX", "subtype": "FLOAT"},
    "rf64.wav": {"format": "RF64", "subtype": "PCM_24"},
    "adpcm.wav": {"subtype": "IMA_ADPCM"},
    **{name: {} for name in ("a.w64", "a.flac", "a.ogg", "a.mp3", "a.m4a")},
}


def write_original(path):
    if path.name == "moth.wav":
        samples = np.concatenate([as_int16(sound(0.1))[:268], silence_marker(9)])
        header = audiomoth_header("Recorded at 05:00:00 01/05/2024 (UTC+1) Frequency trigger")
        path.write_bytes(wav_bytes(samples, before=header, after=chunk(b"guan", b"Serial: 1")))
    elif path.name == "a.npy":
        np.save(path, sound(0.1))
    else:
        write_recording(path, samples=np.stack([sound(0.3)] * 2, axis=1), **KINDS[path.name])


def mutated(original, rng):
    content = bytearray(original)
    for _ in range(rng.randint(1, 4)):
        place = rng.randrange(min(len(content), rng.choice([64, 160, len(content)])))
        patch = rng.choice([rng.choice(EXTREMES), rng.randbytes(1), rng.randbytes(4)])
        content[place : place + len(patch)] = patch
    return content[: rng.choice([len(content)] * 3 + [rng.randrange(len(content))])]


def use(path):
    """Everything that a scan and a scoring do; returns whether there was audio."""
    with suppress(UnreadableAudio), open_audio(path, rate_hint=RATE) as audio:
        audio.require_sound()
        fingerprint(audio)
        read_metadata(path, audio.source.tags)
        for start in (0, max(audio.frames - 5000, 0)):
            samples = audio.read(start, start + 5000)
            assert len(samples) == min(audio.frames, 5000)
            assert np.isfinite(samples).all()
        return True
    return False


@pytest.mark.parametrize("name", KINDS)
def test_a_damaged_file_gives_audio_or_a_reason(tmp_path, name, rounds=60):
    path = tmp_path / name
    write_original(path)
    assert use(path)
    original, rng = path.read_bytes(), random.Random(name)
    tracemalloc.start()
    try:
        for _ in range(rounds):
            path.write_bytes(mutated(original, rng))
            use(path)
        assert tracemalloc.get_traced_memory()[1] < 200 * 10**6
    finally:
        tracemalloc.stop()


@given(
    st.sampled_from([b"RIFF", b"RF64", b"riff", b"fLaC", b"OggS", b"ID3", b"\x93NUMPY", b""]),
    st.binary(max_size=200),
)
def test_a_known_beginning_and_then_rubbish_is_refused(tmp_path, magic, rubbish):
    (tmp_path / "a.wav").write_bytes(magic + rubbish)
    assert not use(tmp_path / "a.wav")


VALID_METADATA = [
    {b"guan": b"Timestamp: 2024-05-01T05:30:00+01:00\nLoc Position: 51.5 -0.25"},
    {b"wamd": wamd((5, b"2021-06-01 04:00:00-05:00"), (6, b"WGS84,33.5,S,70.25,W"))},
    {b"bext": bytes(320) + b"2024-05-0105:30:00"},
    {b"ICMT": b"Recorded at 05:30:00 01/05/2024 (UTC+5:30) by AudioMoth 0123456789ABCDEF"},
    {b"name": b"20240501T053000+1000_REC [-27.4821 153.0131]"},
]


@pytest.mark.parametrize("valid", VALID_METADATA, ids=lambda tags: next(iter(tags)).decode())
def test_damaged_metadata_gives_a_possible_answer_or_none(valid):
    [(name, original)] = valid.items()
    rng, times, positions = random.Random(name), set(), set()
    for _ in range(1500):
        content = bytearray(original)
        for _ in range(rng.randint(1, 3)):
            place = -rng.randint(1, min(len(content), 70))
            content[place] = rng.choice(b"0123456789" * 3 + b"-+:.,eZT \xff\n")
        stem = content.decode("latin-1") if name == b"name" else "a"
        told = read_metadata(Path(f"{stem}.wav"), {name: bytes(content)})
        times.add(told.start)
        positions.add(told.position)
    times, positions = times - {None}, positions - {None}
    assert len(times) > 50 and (len(positions) > 50 or name in (b"bext", b"ICMT"))
    assert all(1980 < time.year < 2100 for time in times)
    assert all(abs((time.utcoffset() or timedelta()).total_seconds()) < 15 * 3600 for time in times)
    assert all(abs(north) <= 90 and abs(east) <= 180 for north, east in positions)
