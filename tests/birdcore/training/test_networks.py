"""TensorFlow is imported inside the tests, so that collecting them stays quick."""

from dataclasses import replace

import numpy as np
import pytest

from birdcore.detection.model import BadModel, shipped_model
from birdcore.detection.scorer import Scorer
from birdcore.features.model_input import model_input, network_input
from birdcore.features.settings import DEFAULT, REFERENCE
from birdcore.logits import sigmoid
from birdcore.training.examples import Examples, write_examples
from birdcore.training.plan import Plan
from birdcore.training.scenes.birds import bird_call
from birdcore.training.scenes.others import other_sound


def clip(seed, make=bird_call, seconds=10):
    rng = np.random.default_rng(seed)
    samples = rng.normal(0, 0.02, seconds * 44_100).astype(np.float32)
    sound = make(rng, 44_100)[: len(samples)]
    samples[: len(sound)] += 0.1 * sound
    return samples


def assert_agree(network, model, seeds):
    for seed in seeds:
        features = model_input(clip(seed), 44_100, model.features)
        inputs = network_input(features, model.features, network.input_shape[1])
        in_keras = sigmoid(network(inputs)["logit"].numpy()).item()
        assert Scorer(model).score(features).probability == pytest.approx(in_keras, abs=1e-4)


def test_tanh_cnn_has_the_published_number_of_weights():
    from birdcore.training.networks import tanh_cnn

    assert tanh_cnn().count_params() == 200_001


def test_the_default_network_keeps_the_layers_that_stored_models_need():
    from birdcore.training.networks import default

    assert (len(default().weights), default().count_params()) == (42, 130_209)


@pytest.mark.parametrize("name", ["default", "tanh-cnn"])
def test_litert_agrees_with_keras_for_the_shipped_models(name):
    from birdcore.training.packing import unpack

    assert_agree(unpack(shipped_model(name)), shipped_model(name), range(4))


def test_crnn_trains_and_scores_under_litert(tmp_path, monkeypatch):
    from birdcore.training import fitting
    from birdcore.training.packing import pack

    monkeypatch.setattr(fitting, "BATCH", 1)
    features = [model_input(clip(n), 44_100, REFERENCE) for n in range(2)]
    rows = write_examples(tmp_path, [(n, f, bool(n)) for n, f in enumerate(features)])
    losses = []

    plan = Plan("bird", "crnn", from_scratch=True, epochs=1)
    network = fitting.fit(plan, None, Examples(tmp_path), rows, lambda _, loss: losses.append(loss))

    assert len(losses) == 1 and losses[0] > 0
    assert_agree(network, pack(network, REFERENCE, shipped_model().card), [5])


def test_weights_for_another_network_are_refused():
    from birdcore.training.packing import unpack

    with pytest.raises(BadModel, match="cannot be trained"):
        unpack(replace(shipped_model(), weights=shipped_model("tanh-cnn").weights))


def test_fused_normalisation_trains_as_keras_does():
    from keras.layers import BatchNormalization

    from birdcore.training.networks import _FusedNormalisation

    inputs = np.random.default_rng(0).normal(3, 2, (8, 20, 16, 4)).astype(np.float32)
    ours, theirs = _FusedNormalisation(momentum=0.9), BatchNormalization(momentum=0.9)

    for training in (True, True, False):
        outputs = [layer(inputs, training=training) for layer in (ours, theirs)]
        np.testing.assert_allclose(*outputs, atol=2e-3)


def test_tuning_on_one_bird_in_fifty_keeps_what_the_parent_knew(tmp_path):
    from birdcore.results.metrics import auc
    from birdcore.training.fitting import fit
    from birdcore.training.packing import pack

    def features(seed, bird):
        return model_input(clip(seed, bird_call if bird else other_sound, 3), 44_100, DEFAULT)

    rows = write_examples(tmp_path, [(n, features(n, n < 3), n < 3) for n in range(153)])

    network = fit(Plan("bird"), shipped_model(), Examples(tmp_path), rows, lambda *_: None)

    scorer = Scorer(pack(network, DEFAULT, shipped_model().card))
    truth = np.arange(60) % 2 == 0
    scores = [scorer.score(features(1000 + n, bird)).probability for n, bird in enumerate(truth)]
    assert auc(truth, scores) > 0.9
