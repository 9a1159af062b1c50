"""How every benchmark prints its results."""

from collections.abc import Iterable, Sequence
from itertools import chain


def print_table(
    rows: Iterable[Sequence[object]], header: Sequence[str] = ("Work", "Measured", "Target")
) -> None:
    """As Markdown, ready for the docs."""
    for cells in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |", flush=True)
