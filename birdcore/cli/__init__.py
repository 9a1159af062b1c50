"""The birdcore command."""
