"""BirdNET 2.4, and classifiers that users have trained on it."""
