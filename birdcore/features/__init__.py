"""The one log-mel front end, for display, scoring and training."""
