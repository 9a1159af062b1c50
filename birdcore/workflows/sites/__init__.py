"""Where and when a project's recordings were made: working it out, and putting it right."""
