"""Errors that are the user's to act on."""


class BirdcoreError(Exception):
    """A failure whose message can be shown as it is: it names the cause and what to do."""


class Cancelled(BirdcoreError):
    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)
