import numpy as np

from birdcore.detection.model import shipped_model
from birdcore.training.networks import verdict_weights
from birdcore.training.packing import pack, unpack
from recipes.calibration import calibrate
from recipes.judging import probabilities


def test_an_overconfident_network_is_brought_back_to_the_shipped_calibration(held_out):
    model = shipped_model()
    network = unpack(model)
    for weight in verdict_weights(network):
        weight.assign(weight * 2)
    bias = verdict_weights(network)[1]
    bias.assign(bias + 1.5)

    calibrate(network, held_out, model.card)

    calibrated = pack(network, model.features, model.card)
    moves = probabilities(calibrated, held_out[::8]) - probabilities(model, held_out[::8])
    assert np.abs(moves).max() < 0.01
