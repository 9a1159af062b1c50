import shutil
from datetime import datetime
from pathlib import Path

import av
import numpy as np
import pytest

from birdcore.audio.names import position_in_name, time_in_name
from birdcore.audio.patterns import NamePattern
from birdcore.audio.reader import UnreadableAudio, open_audio
from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.zones import as_datetime
from birdcore.workflows.add import add_folders
from tests.support.sounds import RATE, as_int16, sound, tone_level

LONG = "S20210305T061500125+0800_E20210305T062000050+0800_-31.9000+115.8000.wav"


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("2024-04-18-birdnet-06:12:30.wav", "2024-04-18T06:12:30"),
        ("K11_2024-04-18_0612.wav", "2024-04-18T06:12:00"),
        ("Wav0042_2024_04_18__06_12_30.wav", "2024-04-18T06:12:30"),
        ("2024-04-18 06h12m30s.wav", "2024-04-18T06:12:30"),
        (LONG, "2021-03-05T06:15:00.125000+08:00"),
        ("20240418_0003.wav", None),
    ],
)
def test_names_give_their_times(name, time):
    found = time_in_name(Path(name))
    assert (found and found.isoformat()) == time
    assert position_in_name(Path(LONG)) == ("-31.9000", "+115.8000")


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("DDMMYY_HHMM", "a/x_110622_0415.wav"),
        ("%d.%m.%Y*%H-%M", "a/11.06.2022 at 04-15.wav"),
        ("dd MMM yyyy/hhmm", "11 June 2022/0415.wav"),
    ],
)
def test_a_pattern_reads_any_other_name(pattern, path):
    assert NamePattern(pattern).time_in(path) == datetime(2022, 6, 11, 4, 15)
    with pytest.raises(BirdcoreError, match="once each"):
        NamePattern(pattern[3:])


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        (".wv", "wavpack"),
        (".wma", "wmav2"),
        (".caf", "pcm_s16le"),
        (".caf", "alac"),
        (".mp4", "aac"),
    ],
)
def test_other_containers_are_read_whole(tmp_path, suffix, codec):
    with av.open(str(path := tmp_path / f"a{suffix}"), "w") as container:
        stream = container.add_stream(codec, rate=RATE, layout="mono")
        stream.bit_rate = 64_000
        frame = av.AudioFrame.from_ndarray(as_int16(sound(25))[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    with open_audio(path) as audio:
        assert audio.frames / RATE == pytest.approx(25, abs=0.15)
        assert tone_level(audio.read(round(21.6 * RATE), round(21.85 * RATE))) > 0.3
        assert np.abs(audio.read()).max() > 0.3 and not audio.repairs


@pytest.mark.parametrize("name", ["a.wac", "a.W4V"])
def test_a_makers_own_format_says_how_to_convert_it(tmp_path, name):
    (tmp_path / name).write_bytes(b"WAac" + bytes(range(200)))
    with pytest.raises(UnreadableAudio, match="Kaleidoscope"):
        open_audio(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "seconds", "local", "problems"),
    [
        ("HOLLOW_20230708_221500.wav", 3, "2023-07-08 22:15", []),
        ("edited_20240501_050000.wav", None, "2024-05-01 05:00", ["doubtful time"]),
        ("20240930_193000.WAV", None, "2024-10-01 05:30", []),
    ],
)
def test_the_samples_get_their_right_times(
    shared, project, tmp_path, name, seconds, local, problems
):
    (tmp_path / "card").mkdir()
    shutil.copy(shared / "intake/recordings" / name, tmp_path / "card")
    add_folders(project, [tmp_path / "card"])
    index = ClipIndex(project)
    assert f"{as_datetime(index.local[0]):%Y-%m-%d %H:%M}" == local
    assert seconds in (None, index.effort.sum()) and not np.isnan(index.probability).any()
    assert [one.kind for one in project.problems.all()] == problems


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as empty:
        yield empty
