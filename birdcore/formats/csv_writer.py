"""The one way tables are written: a spreadsheet keeps their accents and runs none of their text."""

import csv
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

from birdcore.files import replacing

Rows = Iterable[Sequence[object]]

# A cell also starts after a semicolon, for spreadsheets in decimal-comma countries.
_FORMULA = re.compile(r"(^|;)(?=['\"\s]*[=+\-@])")
_DEFUSED = re.compile(r"(^|;)'(?=['\"\s]*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?")


@lru_cache(maxsize=1024)  # most cells repeat the one above
def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if not _FORMULA.search(text) or _NEGATIVE_NUMBER.fullmatch(text):
        return text
    return _FORMULA.sub(r"\1'", text)


def restore(text: str) -> str:
    """Undo `defuse`."""
    return _DEFUSED.sub(r"\1", text) if "'" in text else text


def write_csv(
    stream: TextIO, header: Sequence[str] | None, rows: Rows, *, delimiter: str = ","
) -> None:
    """Write a table row by row. None and NaN become empty cells."""
    # The writer quotes only the line breaks that are in its terminator, so it is given both.
    lines = SimpleNamespace(write=lambda line: stream.write(line[:-2] + "\n"))
    writer = csv.writer(lines, delimiter=delimiter, lineterminator="\r\n")
    if header is not None:
        writer.writerow(map(defuse, header))
    writer.writerows(
        [defuse(cell) if isinstance(cell, str) else cell if cell == cell else None for cell in row]
        for row in rows
    )


@contextmanager
def text_output(path: Path | None, *, for_spreadsheets: bool = True) -> Iterator[TextIO]:
    """A UTF-8 file that appears whole or not at all, or standard output if `path` is None."""
    if path is None:
        yield sys.stdout
        sys.stdout.flush()
        return
    # Excel reads UTF-8 as such only after a byte-order mark.
    encoding = "utf-8-sig" if for_spreadsheets else "utf-8"
    with (
        replacing(path, among_users_files=True) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def save_csv(path: Path | None, header: Sequence[str], rows: Rows) -> None:
    """Write a table to a file, atomically, or to standard output if `path` is None."""
    with text_output(path) as stream:
        write_csv(stream, header, rows)
