"""Columns found by name and numbers read as people write them, for every tabular format."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from birdcore.formats.csv_writer import restore
from birdcore.formats.records import LabelFile

NumberedRows = Iterator[tuple[int, list[str]]]

LONGEST_SECONDS = 1e9

_NOT_PART_OF_NAME = re.compile(r"[(\[](s|secs?|seconds|hz)[)\]]|[\W_]")
_PLAIN_NUMBER = re.compile(r"\d+(\.\d\d?|\.\d{4,})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CLEAR_DECIMAL_MARK = re.compile(r"-?\d+([.,])\d+|\d{1,3}(?:[.,\s]\d{3})+([.,])\d{1,2}")
_GROUPED = re.compile(r"\d{1,3}([., '])\d{3}(?:\1\d{3})*(?!\1)(?:[.,]\d+)?")


class BadRow(ValueError):
    """Raised while reading a row, to have it reported and the rest read."""


def column_key(name: str) -> str:
    """`Begin Time (s)`, `begin_time` and `BEGIN TIME*` are one column."""
    return _NOT_PART_OF_NAME.sub("", unicodedata.normalize("NFKC", name).casefold())


class Table:
    def __init__(
        self,
        top: list[str],
        number: int,
        rows: Callable[[], NumberedRows],
        *,
        is_first: bool,
        separator: str = "",
    ) -> None:
        """`top` is row `number`, the first that `rows` yields: a header, or else data."""
        self.top = [cell.strip() for cell in top]
        self.is_first = is_first  # only titles come before it
        self.separator = separator
        self._number = number
        self._rows = rows

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.top]

    def column(self, *names: str) -> int | None:
        """The position of the first of `names` that the header has."""
        keys = (column_key(name) for name in names)
        return next((self.keys.index(key) for key in keys if key and key in self.keys), None)

    def has(self, *names: str) -> bool:
        return all(self.column(name) is not None for name in names)

    def choose_label_column(
        self, found: LabelFile, wanted: str | None, usual: Sequence[str], choices: Sequence[int]
    ) -> int | None:
        """The column that the user asked for, or else the first usual one with anything in it."""
        chosen = self.column(wanted) if wanted else None
        if chosen is None:
            present = [at for at in map(self.column, usual) if at is not None]
            chosen = next(filter(self.is_filled, present), present[0] if present else None)
        found.label_choices = [self.top[at] for at in choices if self.top[at]]
        found.label_column = "" if chosen is None else self.top[chosen]
        return chosen

    def is_filled(self, column: int) -> bool:
        return any(Row(self, *row).text(column) for row in islice(self._rows(), 1, None))

    def sample(self, column: int) -> set[str]:
        """The texts in a column's first rows."""
        return {Row(self, *row).text(column) for row in self._first_rows[1:]} - {""}

    def read(
        self,
        found: LabelFile,
        read_row: Callable[["Row"], None],
        *,
        header: bool = True,
        may_hold_separator: int | None = None,
    ) -> None:
        """Call `read_row` on each row with content, noting in `found` those that it refuses."""
        width = len(self.top)
        for number, cells in self._rows():
            if not "".join(cells).strip(" \t`"):
                continue
            # A header comes again where tables were pasted together.
            if header and (number == self._number or cells == self.top):
                continue
            if header and "".join(cells[width:]).strip():
                if may_hold_separator is None:
                    found.skip(number, "it has more cells than the header has names")
                    continue
                split = slice(may_hold_separator, may_hold_separator + len(cells) - width + 1)
                cells[split] = [self.separator.join(cells[split])]
            try:
                read_row(Row(self, number, cells))
            except BadRow as error:
                found.skip(number, str(error))

    @cached_property
    def _first_rows(self) -> list[tuple[int, list[str]]]:
        return list(islice(self._rows(), 2000))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks used in numbers that can be read in one way only."""
        cells = (cell.strip() for _, cells in self._first_rows for cell in cells)
        unambiguous = (cell for cell in cells if not _THOUSANDS_OR_DECIMALS.fullmatch(cell))
        matches = map(_CLEAR_DECIMAL_MARK.fullmatch, unambiguous)
        return {match[1] or match[2] for match in matches if match}


class Row:
    __slots__ = ("_cells", "_table", "number")

    def __init__(self, table: Table, number: int, cells: list[str]) -> None:
        self._table = table
        self._cells = cells
        self.number = number

    def text(self, column: int | None) -> str:
        if column is None or column >= len(self._cells):
            return ""
        cell = restore(self._cells[column]).strip().strip("\0")
        return cell if cell.isascii() else unicodedata.normalize("NFC", cell)

    def value(self, column: int | None, meaning: str) -> float:
        text = self.text(column)
        try:
            value = float(text if _PLAIN_NUMBER.fullmatch(text) else self._with_decimal_point(text))
        except BadRow:
            raise
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            found = f"is “{text[:40]}”, which is not a number" if text else "is missing"
            raise BadRow(f"the {meaning} {found}")
        return value

    def optional(self, column: int | None) -> float | None:
        """A number that the row can do without."""
        try:
            return self.value(column, "value")
        except BadRow:
            return None

    def span(self, start: int | None, end: int | None) -> tuple[float, float]:
        return checked_span(self.value(start, "start in seconds"), self.value(end, "end"))

    def span_lasting(self, start: int | None, duration: int | None) -> tuple[float, float]:
        begins = self.value(start, "start in seconds")
        return checked_span(begins, begins + self.value(duration, "duration"))

    def band(self, low: int | None, high: int | None) -> tuple[float, float] | None:
        return checked_band(self.optional(low), self.optional(high))

    def _with_decimal_point(self, text: str) -> str:
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text)
        text = text.removesuffix("s").removesuffix("Hz").rstrip()
        if ambiguous := _THOUSANDS_OR_DECIMALS.fullmatch(text):
            mark, marks = ambiguous[1], self._table.decimal_marks
            if marks and mark not in marks:
                return text.replace(mark, "")
            if mark == "," and marks != {","}:
                raise BadRow(
                    f"“{text}” can be read in two ways: "
                    f"write {text.replace(',', '')} or {text.replace(',', '.')}"
                )
        elif not text.startswith("0") and (grouped := _GROUPED.fullmatch(text)):
            text = text.replace(grouped[1], "")
        return text.replace(",", ".")


def checked_span(start: float, end: float) -> tuple[float, float]:
    if not 0 <= start <= end < LONGEST_SECONDS:
        raise BadRow(f"{start:g} to {end:g} s is not a stretch of a recording")
    return start, end


def checked_band(low: float | None, high: float | None) -> tuple[float, float] | None:
    """None for all frequencies. A negative bound is Audacity's way of giving none."""
    if low is None or high is None:
        return None
    low, high = max(low, 0.0), math.inf if high < 0 else high
    return (low, high) if low < high and (low, high) != (0, math.inf) else None
