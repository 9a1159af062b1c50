"""Augmentation: made-up sounds, and scenes mixed from sounds."""
