"""Results about all species at once."""
