"""What the user is told about an error, and the log that keeps the unexpected ones."""

import logging
from pathlib import Path

from platformdirs import user_log_path

from birdcore.crashes import load_failure
from birdcore.errors import BirdcoreError

log = logging.getLogger(__name__)


def log_file() -> Path:
    return user_log_path("BirdGUI", appauthor=False, ensure_exists=True) / "birdgui.log"


def is_expected(error: BaseException) -> bool:
    return isinstance(error, BirdcoreError | OSError)


def explain(error: BaseException) -> str:
    """What to tell the user about an error. One that is our fault is also logged."""
    if cause := load_failure(error):
        return cause
    if is_expected(error):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    return (
        "Something went wrong inside BirdGUI. Your labels are saved, and you can go on working.\n\n"
        f"If it happens again, please report it with the log:\n{log_file()}"
    )
