import numpy as np
import pytest

from birdcore.training import checkpoint
from birdcore.training.checkpoint import Checkpoint


def variables(value, size=3):
    import keras

    return [keras.Variable(np.full(size, value, "float32")), keras.Variable(value, dtype="int32")]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "EVERY_SECONDS", 0)
    path = tmp_path / "run" / "Training.npz"
    Checkpoint(path, variables(7)).save_if_due()
    return path


def restored(path, size=3):
    fresh = variables(0, size)
    Checkpoint(path, fresh).restore()
    return [variable.numpy().max() for variable in fresh]


def test_values_come_back(saved):
    assert restored(saved) == [7, 7]


def test_a_damaged_or_foreign_checkpoint_changes_nothing(saved):
    assert restored(saved, size=4) == [0, 0]
    for kept in (100, 0):
        saved.write_bytes(saved.read_bytes()[:kept])
        assert restored(saved) == [0, 0]


def test_a_short_run_writes_nothing(tmp_path):
    Checkpoint(tmp_path / "run" / "Training.npz", variables(7)).save_if_due()

    assert not list(tmp_path.iterdir())
