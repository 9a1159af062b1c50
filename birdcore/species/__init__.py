"""Names, ranges and the species model. Nothing here needs TensorFlow."""
