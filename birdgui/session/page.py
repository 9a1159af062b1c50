"""The names by which any part of the window asks for a page."""

from enum import StrEnum


class Page(StrEnum):
    """In the order of their tabs."""

    REVIEW = "review"
    GRID = "grid"
    RECORDINGS = "recordings"
    SPECIES = "species"
    MODELS = "models"
    RESULTS = "results"
