"""Read any label file. A reader returns None for the files that are not its own."""

from collections.abc import Callable
from pathlib import Path

from birdcore.formats import audacity, avianz, history, rows
from birdcore.formats.records import LabelFile
from birdcore.formats.source import HEADER_WITHIN, Choices, LabelSource, UnreadableLabels
from birdcore.progress import Progress

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".data", ".parquet")

_READERS: tuple[Callable[[LabelSource], LabelFile | None], ...] = (
    avianz.read,
    history.read,
    rows.read,
    audacity.read,
    rows.offer_columns,
)


def read_labels(
    path: Path,
    *,
    label_column: str | None = None,
    choices: Choices | None = None,
    progress: Progress | None = None,
) -> LabelFile:
    """Read a label file, recognised by its content. Raises `UnreadableLabels`."""
    try:
        source = LabelSource(path, choices or Choices(label_column), progress)
        for read in _READERS:
            if found := read(source):
                source.close()
                return found
    except OSError as error:
        raise UnreadableLabels(path, f"it cannot be read: {error.strerror}.") from error
    if path.suffix.casefold() != ".xlsx" and not source.text.strip():
        raise UnreadableLabels(path, "it is empty.")
    raise UnreadableLabels(
        path,
        f"it is not a Raven, Audacity or AviaNZ file, or a table with its header in the first "
        f"{HEADER_WITHIN} rows. If it is a spreadsheet, save it as .xlsx or as CSV UTF-8.",
    )
