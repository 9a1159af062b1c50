"""The names of the queues. Kept free of NumPy, so that the command line's help is instant."""

from enum import StrEnum


class Order(StrEnum):
    """The value is stored on each label given in the queue."""

    TIME = "time"
    UNCERTAIN = "uncertain"
    LIKELY = "likely"
    DISAGREE = "disagree"
    RANDOM = "random"
    UNSURE = "unsure"
    CONFLICTS = "conflicts"
    VALIDATION = "validation"
