"""Finding the recordings under a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

SUFFIXES = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".aif", ".aiff", ".flac"),
    *(".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac", ".npy"),
    *(".aifc", ".au", ".caf", ".wv", ".ape", ".tta", ".wma", ".amr", ".mp2", ".mka", ".webm"),
    *(".mp4", ".m4b", ".mov", ".3gp", ".w4v", ".wac", ".sud", ".zc", ".dss", ".ds2"),
)
_SYSTEM_FOLDERS = ("$recycle.bin", "system volume information", "__macosx", "@eadir")


def find_recordings(
    folder: Path,
    on_error: Callable[[str, str], None],
    *,
    skip: Callable[[str], bool] = lambda _: False,
) -> Iterator[str]:
    """Paths in name order, without hidden files; `on_error` gets a closed folder and the reason.

    Links to folders are followed, but no folder is visited twice. Paths are plain strings
    because a rescan goes through 100,000 of them.
    """
    visited = set()
    waiting, linked = [os.fspath(folder)], list[str]()
    while waiting or linked:  # links last, so that a folder is found under its own name
        here = (waiting or linked).pop()
        real = os.path.realpath(here)
        if real in visited or skip(real):
            continue
        visited.add(real)
        try:
            with os.scandir(here) as listing:
                entries = sorted((e for e in listing if e.name[0] != "."), key=lambda e: e.name)
        except OSError as error:
            on_error(here, f"The folder could not be read ({error.strerror}).")
            continue
        folders = []
        for entry in entries:
            if not _is_folder(entry):
                if entry.name.lower().endswith(SUFFIXES):
                    yield entry.path
            elif entry.name.lower() not in _SYSTEM_FOLDERS:
                folders.append(entry)
        for entry in reversed(folders):
            (linked if entry.is_symlink() else waiting).append(entry.path)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a loop of links
        return False
