"""Why there is no result yet, and what to do about it."""

from birdcore.errors import BirdcoreError

NO_CLIPS = (
    "No clip has a probability or a label yet. Add recordings and let scoring run. "
    "For a target of your own, label some clips and press Retrain."
)
NO_TIMES = (
    "These recordings have no known start time, in their metadata or their file names "
    "(such as 20240501_053000.wav). Sites can still be compared."
)


class NothingToShow(BirdcoreError):
    """A chart or a table has no data yet. The message says how to get some."""


def incomplete(unscored: int) -> str:
    """A sentence to add to a result that leaves these clips out, or nothing."""
    clips = f"{unscored:,} of the project's clips"
    return f" Incomplete: {clips} are not scored by the model in use." if unscored else ""


UNVALIDATED = "Not validated: how many of its unchecked detections are right is not known."
