"""What the rest of the program knows of a species model. Another is one more subclass."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from birdcore.detection.head import Head
from birdcore.errors import BirdcoreError
from birdcore.species.names import Sound

ENGLISH = "en_us"

Embedder = Callable[[Sequence[np.ndarray], int], np.ndarray]  # from windows and their rate


class BadSpeciesModel(BirdcoreError):
    """Files that are not a species model, or no longer are one."""


class NoSpeciesModel(BirdcoreError):
    def __init__(self, what: str = "no species model") -> None:
        super().__init__(
            f'This computer has {what}. In the window, press "Name the species" to get it. '
            "On the command line, give its folder or zip with --species-model."
        )


@dataclass(frozen=True)
class About:
    """What a project remembers of its species model, so that it can be read without it."""

    id: str  # equal for two models that give the same scores
    name: str
    credit: str
    licence: str
    embedder: str  # equal for two models that give the same embeddings
    width: int  # of an embedding
    window_seconds: int  # divides 300


class SpeciesModel(ABC):
    """A classifier of short windows in two steps: audio to an embedding, and that to logits.

    It lives in a folder that `install` made. Threads may share it, and it can be pickled.
    """

    about: About
    sounds: Sequence[Sound]  # in the order of its logits
    folder: Path

    @abstractmethod
    def embedder(self) -> Embedder:
        """For one thread. It pads a short window with silence."""

    @abstractmethod
    def logits(self, embeddings: np.ndarray, places: Sequence[int] | None = None) -> np.ndarray:
        """A row for each embedding, and a column for each of `sounds`, or for those chosen."""

    @abstractmethod
    def head(self, place: int) -> Head:
        """Its own logit for one of `sounds`, as a head that has learnt nothing yet."""

    @abstractmethod
    def languages(self) -> list[str]: ...

    @abstractmethod
    def common_names(self, language: str) -> dict[str, str]:
        """By key. Empty for a language that it does not have."""

    def names_in(self, language: str) -> dict[str, str]:
        """`common_names`, for a language that the user has asked for; "" is the model's own."""
        if language and language.lower() not in self.languages():
            known = ", ".join(self.languages())
            raise BirdcoreError(
                f'This copy of the model has no names in "{language}". It has: {known}.'
            )
        return self.common_names(language.lower())

    @abstractmethod
    def range_scores(self, places: np.ndarray) -> tuple[Sequence[str], np.ndarray] | None:
        """The birds that its range model knows, and how likely each is at each row's latitude,
        longitude and week (1 to 48, or -1 for any). None if it has no range model.
        """
