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


QUEUE_TITLES = {
    Order.TIME: "All clips, in time order",
    Order.UNCERTAIN: "Most uncertain",
    Order.LIKELY: "Most likely",
    Order.DISAGREE: "Model disagrees with my label",
    Order.RANDOM: "Random",
    Order.UNSURE: "Marked unsure",
    Order.CONFLICTS: "Annotators disagree",
    Order.VALIDATION: "Validation sample",
}
