"""Shipped files, and writing files without ever leaving half of one."""

import os
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib.resources import files
from pathlib import Path

from birdcore.tidier import move

NO_CONSOLE = 0x08000000 if sys.platform == "win32" else 0  # CREATE_NO_WINDOW, for child processes


def resource(*parts: str) -> Path:
    """The path of a file or folder under `resources/`."""
    return Path(str(files("birdcore.resources")), *parts)


@contextmanager
def replacing(path: Path, *, among_users_files: bool = False) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    scratch = path.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    with tidied(scratch, path.parent) if among_users_files else nullcontext():
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            move(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def folder_prefix(folder: Path) -> str:
    """What the path of everything inside `folder` starts with."""
    return str(folder).rstrip(os.sep) + os.sep


class Folders:
    """Says which of any number of folders holds a path, in time that does not grow with them."""

    def __init__(self, folders: Iterable[Path | str]) -> None:
        self._spelling = {os.path.normcase(folder): os.fspath(folder) for folder in folders}

    def __bool__(self) -> bool:
        return bool(self._spelling)

    def around(self, path: Path | str) -> list[str]:
        """Those that are or hold it, the innermost first."""
        found, here = [], os.path.normcase(path)
        while self._spelling:
            if here in self._spelling:
                found.append(self._spelling[here])
            if here == (here := os.path.dirname(here)):
                break
        return found


@contextmanager
def tidied(scratch: Path, folder: Path) -> Iterator[Callable[[], None]]:
    """See that `scratch` goes, even if this program is killed.

    Yields a call which says that its files are whole: from then on a kill moves them to `folder`.
    """
    import subprocess

    script = Path(__file__).with_name("tidier.py")
    with subprocess.Popen(
        [sys.executable, "-I", "-S", script, scratch, folder],
        stdin=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        creationflags=NO_CONSOLE,
    ) as tidier:

        def say_whole() -> None:
            assert tidier.stdin
            with suppress(OSError):
                tidier.stdin.write(b"whole")

        yield say_whole
