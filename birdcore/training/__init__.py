"""Networks, augmentation and fitting. The only importer of TensorFlow."""
