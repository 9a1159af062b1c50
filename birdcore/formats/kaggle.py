"""Kaggle submissions: a probability for each file."""

from pathlib import Path

from birdcore.formats.records import LabelFile
from birdcore.formats.source import Choices, LabelSource, UnreadableLabels

HEADER = ("ID", "Predicted")


def read_sample(path: Path) -> tuple[list[str], list[str]]:
    """The header and the ids of a contest's sample submission, which an entry has to repeat."""
    tables = LabelSource(path, Choices()).tables(
        lambda table: len(table.top) == len(HEADER) and table.is_first
    )
    if not tables:
        raise UnreadableLabels(path, "it is not a sample submission, which has two columns.")
    ids: list[str] = []
    found = LabelFile(path, "Kaggle")
    tables[0].read(found, lambda row: ids.append(row.text(0)))
    if found.unused:
        raise UnreadableLabels(path, found.unused[0].reason, found.unused[0].row)
    return tables[0].top, ids
