"""Naming the species in loose files or in a project, and listing them."""
