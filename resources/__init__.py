"""Shipped models, icons and templates. Installed as birdcore.resources."""
