import numpy as np
import pytest

from birdcore.training.scenes.sounds import made_up_sounds


def test_an_interrupted_recipe_resumes_to_the_same_weights(tmp_path, monkeypatch):
    from recipes import pretrain

    monkeypatch.setattr(pretrain, "_CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(pretrain, "_SETTLING_BATCHES", 1)
    sounds, recipe = made_up_sounds(np.random.default_rng(0), 4, 4), pretrain.Recipe(steps=4)

    def interrupt(step, loss):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pretrain.pretrain(sounds, recipe, interrupt, tmp_path)
    steps = []
    resumed = pretrain.pretrain(sounds, recipe, lambda step, _: steps.append(step), tmp_path)

    assert steps == [4]
    whole = pretrain.pretrain(sounds, recipe)
    for ours, theirs in zip(resumed.get_weights(), whole.get_weights(), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
