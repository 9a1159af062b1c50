"""Python values as the database holds them."""

import json
from collections.abc import Iterable, Sequence
from pathlib import PurePath

import numpy as np

# Stands for a list of ids of any length, given as one parameter made by `id_list`.
ID_LIST = "(SELECT value FROM json_each(?))"


def id_list(ids: Iterable[int]) -> str:
    return json.dumps([int(one) for one in ids])


def path_blob(path: PurePath | str) -> bytes:
    text = path.as_posix() if isinstance(path, PurePath) else path
    return text.encode(errors="surrogateescape")


def path_text(blob: bytes) -> str:
    return blob.decode(errors="surrogateescape")


def storable(text: str) -> str:
    """Text that quotes a file name can hold bytes that are not characters."""
    return text.encode(errors="replace").decode().rstrip("\0")


def insert_sql(table: str, columns: Sequence[str], verb: str = "INSERT") -> str:
    """Columns are always named, so that a later format can add one."""
    return f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def numbers(packed: str | None) -> np.ndarray:
    """Integers from `group_concat`: a million rows as Python tuples would take seconds."""
    return np.fromstring(packed or "", np.int64, sep=",")


def checksum(blob: bytes) -> int:
    """The sum of an array's 32-bit words, so that the sums of many arrays can be checked at once.

    SQLite itself does not notice when the last page of a long value is overwritten.
    """
    return int(np.frombuffer(blob, "<u4", len(blob) // 4).sum(dtype=np.int64))


def expand_ranges(firsts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges `first .. first + count`, one after another."""
    return np.repeat(firsts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
