"""Where an export may go, and what its files are called."""

import os
import re
import secrets
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from birdcore.audio.discovery import SUFFIXES
from birdcore.errors import BirdcoreError
from birdcore.files import tidied
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.storage import layout
from birdcore.tidier import move, move_in

_LONGEST_STEM = 220


def check_destination(project: Project, path: Path) -> None:
    """Refuse a path whose replacement would destroy audio or the project."""
    real = path.resolve()
    if not real.is_dir() and real.name.lower().endswith(SUFFIXES):
        raise BirdcoreError(f"{path} is the name of a recording. Choose another name.")
    if real.exists() and not (real.is_file() or real.is_dir()):
        raise BirdcoreError(f"{path} is not a file or a folder. Choose another name.")
    if real != project.folder and real.is_relative_to(project.folder):
        entry = real.relative_to(project.folder).parts[0].casefold()
        if entry in layout.OWN_NAMES or entry.startswith(layout.DATABASE):
            raise BirdcoreError(f"{path} is part of the project itself. Choose another place.")


@contextmanager
def explaining_write_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if path is None:
            raise
        raise BirdcoreError(
            f"{path} could not be written: {error.strerror or error}. Check that its folder "
            "exists, that the disk has room, and that the file is not open in another program."
        ) from error


@contextmanager
def filling(project: Project, folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` once the block has succeeded."""
    existed = folder.is_dir()
    place = folder if existed else folder.parent
    place.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # out of the user's sight, if files can be moved from there
        project.cache_folder.mkdir(exist_ok=True)
        if existed and _can_move(project.cache_folder, folder):
            place = project.cache_folder
    scratch = place / f".export-{secrets.token_hex(8)}"
    with tidied(scratch, folder) as say_whole:
        scratch.mkdir()
        yield scratch
        if existed:
            say_whole()
            move_in(str(scratch), str(folder))
        else:
            move(scratch, folder)


def _can_move(source: Path, destination: Path) -> bool:
    name = f".{secrets.token_hex(8)}"
    (source / name).mkdir()
    try:
        (source / name).rename(destination / name).rmdir()
    except OSError:
        (source / name).rmdir()
        return False
    return True


def _fitting(name: str) -> str:
    """Leaves room for an ending within the 255 bytes that a file's name may have."""
    folder, slash, last = name.rpartition("/")
    if len(os.fsencode(last)) <= _LONGEST_STEM:
        return name
    start = os.fsencode(last)[: _LONGEST_STEM - 9].decode(errors="ignore")
    return f"{folder}{slash}{start}~{zlib.crc32(os.fsencode(last)):08x}"


def distinct_names(recordings: Sequence[Recording]) -> dict[int, str]:
    """By id, each recording's path below the folder that they all share, such as `north/0500`.

    The extension stays only where two files differ in nothing else.
    """
    paths = [f"{one.root.as_posix()}/{one.relative_path}" for one in recordings]
    shared = os.path.commonprefix(paths).rfind("/") + 1  # noqa: RUF071 (cut back to a folder)
    # Several drives leave a colon, and a project made by someone else could hold "..".
    names = [re.sub(r"^/+|:|(?<![^/\\])\.\.[/\\]", "", path[shared:]) for path in paths]
    stems = [name.rpartition(".")[0] or name for name in names]
    uses = Counter(stem.casefold() for stem in stems)
    return {
        recording.id: stem if uses[stem.casefold()] == 1 else name
        for recording, name, stem in zip(recordings, names, stems, strict=True)
    }


def file_names(recordings: Sequence[Recording]) -> dict[int, str]:
    """`distinct_names`, shortened where a file could not be given one with an ending."""
    return {one: _fitting(name) for one, name in distinct_names(recordings).items()}
