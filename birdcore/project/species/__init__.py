"""What a species model has heard in a project."""
