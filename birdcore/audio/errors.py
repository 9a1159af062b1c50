"""Why a recording cannot be used."""

from collections.abc import Iterator
from contextlib import contextmanager

from birdcore.errors import BirdcoreError


class UnreadableAudio(BirdcoreError):
    """The message gives the reason without the path, so that it reads well beside one."""


class UnavailableAudio(UnreadableAudio):
    """The disk would not hand the file over; the recording itself may be sound."""


class UnknownRate(UnreadableAudio):
    def __init__(
        self,
        message: str = "The file does not say its sample rate. "
        "Give it with “Set sample rate” in Problems, or with --rate.",
    ) -> None:
        super().__init__(message)


@contextmanager
def disk_errors() -> Iterator[None]:
    """Turn the operating system's refusals into `UnavailableAudio`."""
    try:
        yield
    except FileNotFoundError as error:
        raise UnavailableAudio(
            "The file is missing. Reconnect its drive, or relink it if it has moved."
        ) from error
    except OSError as error:
        raise UnavailableAudio(
            f"The file could not be read ({error.strerror or error})."
        ) from error
