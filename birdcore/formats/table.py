"""Columns found by name and numbers read as people write them, for every tabular format."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from operator import itemgetter

from birdcore.formats.csv_writer import restore
from birdcore.formats.records import LabelFile

NumberedRows = Iterator[tuple[int, list[str]]]

LONGEST_SECONDS = 1e9
_EARLIEST_SECONDS = 1.0

_NOT_PART_OF_NAME = re.compile(r"[(\[](s|secs?|seconds|hz)[)\]]|[\W_]")
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_PLAIN_NUMBER = re.compile(r"\d+(\.\d\d?|\.\d{4,})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CLEAR_DECIMAL_MARK = re.compile(r"-?\d+([.,])\d+|\d{1,3}(?:[.,\s]\d{3})+([.,])\d{1,2}")
_GROUPED = re.compile(r"\d{1,3}([., '])\d{3}(?:\1\d{3})*(?!\1)(?:[.,]\d+)?")


class BadRow(ValueError):
    """Raised while reading a row, to have it reported and the rest read."""


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """`Begin Time (s)`, `begin_time` and `BEGIN TIME*` are one column."""
    return _NOT_PART_OF_NAME.sub("", unicodedata.normalize("NFKC", name).casefold())


def tidied(cell: str) -> str:
    cell = (restore(cell) if "'" in cell else cell).strip().strip("\0")
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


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
        self._samples: dict[int | None, set[str]] = {}

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.top]

    def column(self, *names: str) -> int | None:
        """The position of the first of `names` that the header has."""
        keys = map(column_key, names)
        return next((self.keys.index(key) for key in keys if key and key in self.keys), None)

    def has(self, *names: str) -> bool:
        return all(self.column(name) is not None for name in names)

    @property
    def header_key(self) -> str:
        """The same for tables with the same columns."""
        return ",".join(sorted(filter(None, self.keys)))

    def is_filled(self, column: int) -> bool:
        return bool(self.sample(column))

    def sample(self, column: int | None) -> set[str]:
        """The texts in a column's first rows."""
        if column not in self._samples:
            rows = (row for row in self._first_rows[1:] if row[1] != self.top)
            self._samples[column] = {Row(self, *row).text(column) for row in rows} - {""}
        return self._samples[column]

    def read(
        self,
        found: LabelFile,
        read_row: Callable[["Row"], None],
        *,
        header: bool = True,
        may_hold_separator: int | None = None,
        telling: Sequence[int] = (),
    ) -> None:
        """Call `read_row` on each row with content, noting in `found` those that it refuses.

        A row says nothing if it is empty in all the `telling` columns.
        """
        width, told = len(self.top), itemgetter(*telling, *telling) if telling else None
        for number, cells in self._rows():
            if told and len(cells) == width and not any(told(cells)):
                continue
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
        cell = "" if column is None or column >= len(self._cells) else self._cells[column]
        return cell and tidied(cell)

    def cells(self, columns: list[int]) -> tuple[str, ...]:
        """As they are written, to look up what has been made of them before."""
        cells = self._cells
        return tuple([cells[at] if at < len(cells) else "" for at in columns])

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

    def seconds(self, column: int | None, meaning: str) -> float:
        """As a number, or as minutes and seconds with or without hours."""
        text = self.text(column)
        if _PLAIN_NUMBER.fullmatch(text):
            return float(text)
        if clock := _CLOCK.fullmatch(text):
            return (
                3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
            )
        return self.value(column, meaning)

    def score(self, column: int | None, scale: float = 1) -> float | None:
        text = self.text(column)
        text = text if text.isascii() else unicodedata.normalize("NFKC", text)
        try:
            score = float(text.rstrip("% ").replace(",", ".")) / (100 if "%" in text else scale)
        except ValueError:
            return None
        return score if math.isfinite(score) else None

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
    if -_EARLIEST_SECONDS <= start < 0 <= end:  # a box dragged over the edge of its picture
        start = 0.0
    if not 0 <= start <= end < LONGEST_SECONDS:
        raise BadRow(f"{start:g} to {end:g} s is not a stretch of a recording")
    return start, end


def checked_band(low: float | None, high: float | None) -> tuple[float, float] | None:
    """None for all frequencies. A negative bound is Audacity's way of giving none."""
    if low is None or high is None:
        return None
    low, high = max(low, 0.0), math.inf if high < 0 else high
    return (low, high) if low < high and (low, high) != (0, math.inf) else None
