"""Boxes at work: what their names mean, and what they measure."""
