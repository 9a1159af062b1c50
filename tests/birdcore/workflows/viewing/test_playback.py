import numpy as np
import pytest

from birdcore.project.project import Project
from birdcore.workflows.scan.folders import scan
from birdcore.workflows.viewing.playback import audible
from tests.support.sounds import TONE_HZ, sound, write_recording


@pytest.fixture
def clip_of(tmp_path):
    def make(samples):
        write_recording(tmp_path / "audio/a.wav", samples=samples, subtype="FLOAT")
        with Project.create(tmp_path / "project") as project:
            scan(project, [tmp_path / "audio"])
            return project.clip(1)

    return make


def test_half_speed_is_twice_as_long_and_an_octave_lower(clip_of):
    heard = audible(clip_of(sound()), 0, 2, output_rate=48_000, speed=0.5)
    assert len(heard) == 4 * 48_000
    assert np.abs(np.fft.rfft(heard)).argmax() / 4 == TONE_HZ / 2


def test_a_quiet_clip_is_raised_despite_a_click_and_an_offset(clip_of):
    samples = sound() / 100 + 0.3
    samples[100] += 0.2
    clip = clip_of(samples)
    raised, plain = (
        audible(clip, 0, 2, output_rate=48_000, automatic_gain=on) for on in (True, False)
    )
    assert raised.std() > 10 * plain.std()


def test_floats_over_one_are_scaled_instead_of_wrapping_round(clip_of):
    heard = audible(clip_of(sound() * 1000), 0, 2, output_rate=16_000)
    assert np.corrcoef(heard, sound())[0, 1] > 0.99
