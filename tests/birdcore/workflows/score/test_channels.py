import numpy as np
import pytest
import soundfile

from birdcore.detection.model import shipped_model
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders
from birdcore.workflows.clip_features import clip_probabilities
from birdcore.workflows.score import score_paths
from birdcore.workflows.species.naming import name_paths
from birdcore.workflows.viewing.clip_view import read_stretch
from tests.support.species import CETTIS, RATE, clips_with, scores_of


@pytest.fixture
def audio(shared, tmp_path):
    """A bird alone, and on the second channel beside far louder hiss."""
    bird = next(clips_with(shared, CETTIS))
    bird *= 0.02 / np.abs(bird).max()
    hiss = np.random.default_rng(0).normal(0, 0.1, len(bird))
    (tmp_path / "audio").mkdir()
    soundfile.write(tmp_path / "audio/alone.wav", bird, RATE)
    soundfile.write(tmp_path / "audio/beside.wav", np.c_[hiss, bird], RATE)
    return tmp_path / "audio"


def test_a_hissing_channel_hides_no_bird_or_species(audio, species_model):
    alone, beside = score_paths([audio], shipped_model())
    assert beside.probabilities == alone.probabilities > 0.9
    alone, beside = name_paths([audio], species_model)
    assert beside.detections == alone.detections != []


def test_cached_features_keep_their_channels_and_each_can_be_heard(audio, tmp_path):
    with Project.create(tmp_path / "project") as project:
        add_folders(project, [audio])
        alone, beside = project.clip(1), project.clip(2)
        assert (read_stretch(beside, 0, RATE) == read_stretch(alone, 0, RATE)).all()
        assert read_stretch(beside, 0, RATE, channel=1).std() == pytest.approx(0.1, rel=0.05)
        beside.path.unlink()
        [(_, cached)] = clip_probabilities(project, [2], shipped_model())
        assert cached == pytest.approx(scores_of(project, "bird")[1])
