"""Read any label file. A format is a module whose `read` returns None for other formats' files."""

from collections.abc import Callable
from pathlib import Path

from birdcore.formats import audacity, avianz, birdnet, history, kaleidoscope, raven, spreadsheet
from birdcore.formats.records import LabelFile
from birdcore.formats.source import LabelSource, UnreadableLabels
from birdcore.progress import Progress

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".data")

# The most particular first: nearly any table would pass for a spreadsheet.
_READERS: tuple[Callable[[LabelSource], LabelFile | None], ...] = (
    avianz.read,
    raven.read,
    kaleidoscope.read,
    birdnet.read,
    history.read,
    spreadsheet.read,
    audacity.read,
)


def read_labels(
    path: Path, *, label_column: str | None = None, progress: Progress | None = None
) -> LabelFile:
    """Read a label file, recognised by its content. Raises `UnreadableLabels`."""
    try:
        source = LabelSource(path, label_column=label_column, progress=progress)
        for read in _READERS:
            if found := read(source):
                return found
    except OSError as error:
        raise UnreadableLabels(path, f"it cannot be read: {error.strerror}.") from error
    if path.suffix.casefold() != ".xlsx" and not source.text.strip():
        raise UnreadableLabels(path, "it is empty.")
    raise UnreadableLabels(
        path,
        "it is not a Raven, Audacity, AviaNZ, Kaleidoscope or BirdNET file. A table of your "
        "own needs a header row with a column named “file” and one named “label”.",
    )
