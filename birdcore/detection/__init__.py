"""Model files and fast scoring, without TensorFlow."""
