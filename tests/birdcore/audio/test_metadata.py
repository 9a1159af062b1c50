from pathlib import Path

import pytest

from birdcore.audio.metadata import UNSET_CLOCK, read_metadata
from tests.support.sounds import wamd


def start_of(name="a.wav", **tags):
    start = read_metadata(Path(name), {key.encode(): raw for key, raw in tags.items()}).start
    return start and start.isoformat()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("5B07C752.WAV", "2018-05-25T08:20:34+00:00"),
        ("20240501_053000.WAV", "2024-05-01T05:30:00"),
        ("24E144055E080032_20240501_053000T.WAV", "2024-05-01T05:30:00"),
        ("20240501_053000_SYNC.WAV", "2024-05-01T05:30:00"),
        ("20240501/053000T.WAV", "2024-05-01T05:30:00"),
        ("WOOD_0+1_20240501$053000.wav", "2024-05-01T05:30:00"),
        ("WOOD_20240501_053000_123.wav", "2024-05-01T05:30:00"),
        ("WOOD_20240501_053000-1.wav", "2024-05-01T05:30:00"),
        ("20240501_053000_Zeeland.wav", "2024-05-01T05:30:00"),
        ("SWIFT_20240501_053000_-0400.wav", "2024-05-01T05:30:00-04:00"),
        ("SWIFT_20240501_053000Z.wav", "2024-05-01T05:30:00+00:00"),
        ("20240501T053000+1000_REC [-27.4821 153.0131].flac", "2024-05-01T05:30:00+10:00"),
        ("202405 1T053000+0930_REC.flac", "2024-05-01T05:30:00+09:30"),
        ("OWL7_2024-05-01_T05-30-00.WAV", "2024-05-01T05:30:00"),
        ("2024-05-01_05-30-00.wav", "2024-05-01T05:30:00"),
        ("7817.230831000000.wav", "2023-08-31T00:00:00"),
        ("20240501.WAV", None),
        ("61234567.WAV", None),
        ("DEADBEEF.WAV", None),
        ("20241345_053000.wav", None),
        ("759808e5-f824-401e-9058.wav", None),
    ],
)
def test_a_time_in_a_name_has_a_zone_only_if_the_name_gives_one(name, start):
    assert start_of(name) == start


@pytest.mark.parametrize(
    ("zone", "offset"),
    [
        (" (UTC)", "+00:00"),
        (" (UTC-5)", "-05:00"),
        (" (UTC+10)", "+10:00"),
        (" (UTC+5:30)", "+05:30"),
        (" (UTC-0:30)", "-00:30"),
        ("", ""),
    ],
)
def test_an_audiomoth_comment_has_the_day_first_and_any_zone(zone, offset):
    comment = f"Recorded at 05:30:00 01/05/2024{zone} during deployment 0123456789ABCDEF"
    assert start_of(ICMT=comment.encode()) == f"2024-05-01T05:30:00{offset}"


@pytest.mark.parametrize(
    ("stamp", "start"),
    [
        ("2020-10-17 13:05:00+1:00", "2020-10-17T13:05:00+01:00"),
        ("2020-10-17 13:05:00-0330", "2020-10-17T13:05:00-03:30"),
        ("2020-10-17T13:05:00.250", "2020-10-17T13:05:00.250000"),
        ("yesterday", None),
    ],
)
def test_guano_times_that_stray_from_the_standard_are_read(stamp, start):
    assert start_of(guan=f"GUANO|Version: 1.0\r\nTimestamp: {stamp}\0\0".encode()) == start


@pytest.mark.parametrize(
    ("gps", "position"),
    [
        (b"WGS84,33.5,S,70.25,W", (-33.5, -70.25)),
        (b"WGS84, 51.5, N, 0.25, W, 30", (51.5, -0.25)),
        (b"WGS84,-33.5,151.25,12", (-33.5, 151.25)),
        (b"WGS84,0.0,N,0.0,E", None),
        (b"WGS84,nan,500", None),
    ],
)
def test_wamd_gives_time_recorder_and_position(gps, position):
    tags = {b"wamd": wamd((1, b"SM4"), (2, b"S4A1"), (5, b"2021-06-01 04:00:00-05:00"), (6, gps))}
    told = read_metadata(Path("a.wav"), tags)
    assert (told.start.isoformat(), told.time_source) == ("2021-06-01T04:00:00-05:00", "wamd")
    assert (told.recorder, told.position) == ("SM4 S4A1", position)


def test_the_header_wins_but_may_take_a_zone_from_a_name_that_agrees():
    guano = b"Timestamp: 2024-05-01T05:30:00"
    assert start_of("20230101_000000Z.wav", guan=guano) == "2024-05-01T05:30:00"
    assert start_of("20240501_053000Z.wav", guan=guano) == "2024-05-01T05:30:00+00:00"


def test_a_position_in_a_name_is_read():
    name = Path("20240501T053000+1000_REC [-27.4821 153.0131].flac")
    assert read_metadata(name, {}).position == (-27.4821, 153.0131)


@pytest.mark.parametrize("name", ["19700101_000500.WAV", "S4A_20000101_000500.wav"])
def test_a_clock_that_was_never_set_gives_no_time(name):
    told = read_metadata(Path(name), {})
    assert (told.start, told.time_source) == (None, UNSET_CLOCK)
