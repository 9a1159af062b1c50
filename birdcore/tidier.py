"""Finishes or clears away an export whose program is killed. It runs as a script of its own.

Files cannot join an existing folder all at once, so something must outlive the program.
"""

import os
import shutil
import sys
from contextlib import suppress


def move_in(scratch: str, folder: str) -> None:
    """Whole subfolders where they are new, as that is quickest."""
    for entry in list(os.scandir(scratch)):
        destination = os.path.join(folder, entry.name)
        if entry.is_dir() and os.path.isdir(destination):
            move_in(entry.path, destination)
        else:
            os.replace(entry.path, destination)


def _tidy(scratch: str, folder: str) -> None:
    # Standard input ends when the program does. It has said something if the files are whole.
    if sys.stdin.buffer.read():
        with suppress(OSError):
            move_in(scratch, folder)
    shutil.rmtree(scratch, ignore_errors=True)
    with suppress(OSError):
        os.unlink(scratch)


if __name__ == "__main__":
    _tidy(*sys.argv[1:])
