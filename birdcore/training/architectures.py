"""The networks on offer, known without importing TensorFlow."""

from birdcore.features.settings import DEFAULT, REFERENCE

ARCHITECTURES = {"default": DEFAULT, "tanh-cnn": REFERENCE, "crnn": REFERENCE}
