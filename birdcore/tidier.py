"""Finishes or clears away an export whose program is killed. It runs as a script of its own.

Files cannot join an existing folder all at once, so something must outlive the program.
"""

import os
import sys
import time
from contextlib import suppress

_LOCKED = 5, 32, 33  # Windows' errors for a file that another program has open
_WAITS = 0.01, 0.04, 0.15, 0.3, 0.5, 1, 1


def move(source: os.PathLike | str, destination: os.PathLike | str) -> None:
    """Replacing any file there. It outlasts a virus scanner's look at either."""
    for seconds in _WAITS:
        try:
            return os.replace(source, destination)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _LOCKED:
                raise
            time.sleep(seconds)
    return os.replace(source, destination)


def move_in(scratch: str, folder: str) -> None:
    """Whole subfolders where they are new, as that is quickest."""
    for entry in list(os.scandir(scratch)):
        destination = os.path.join(folder, entry.name)
        if entry.is_dir() and os.path.isdir(destination):
            move_in(entry.path, destination)
        else:
            move(entry.path, destination)


def _tidy(scratch: str, folder: str) -> None:
    import shutil

    # Standard input ends when the program does. It has said something if the files are whole.
    if sys.stdin.buffer.read():
        with suppress(OSError):
            move_in(scratch, folder)
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        os.unlink(scratch)


if __name__ == "__main__":
    _tidy(*sys.argv[1:])
