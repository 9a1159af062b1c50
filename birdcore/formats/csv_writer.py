"""The one way tables are written: a spreadsheet keeps their accents and runs none of their text."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from birdcore.files import replacing

Rows = Iterable[Sequence[object]]
_ROWS_AT_ONCE = 1000
# A cell also starts after a semicolon, for spreadsheets in decimal-comma countries.
_FORMULA = re.compile(r"(^|;)(?=['\"\s]*[=+\-@])")
_DEFUSED = re.compile(r"(^|;)'(?=['\"\s]*[=+\-@])")
_STARTS_ODDLY = re.compile(r"\x00['\s=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?")


@lru_cache(maxsize=1024)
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
    """Write rows of equal length. None and NaN become empty cells."""
    rows = chain([] if header is None else [header], rows)
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        columns = (_cells(column, delimiter) for column in zip(*some, strict=True))
        stream.write("\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n")


def _cells(column: tuple, delimiter: str) -> Iterable[str]:
    """Each value is made into text once, and all are searched at once: few need any care."""
    values = list(set(column))
    texts = ["" if one is None or one != one else str(one) for one in values]
    together = "\0".join(["", *texts])
    if _STARTS_ODDLY.search(together) or any(mark in together for mark in f';"\r\n{delimiter}'):
        texts = [_quoted(defuse(text), delimiter) for text in texts]
    return map(dict(zip(values, texts, strict=True)).__getitem__, column)


def _quoted(text: str, delimiter: str) -> str:
    needs_it = any(mark in text for mark in f'"\r\n{delimiter}')
    return '"' + text.replace('"', '""') + '"' if needs_it else text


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
