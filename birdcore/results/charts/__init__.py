"""Figures, for the window and for paper."""
