"""A label file opened for reading: its text, or the tables in it however they were saved."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from birdcore.errors import BirdcoreError
from birdcore.formats.records import AudioName, Unused
from birdcore.formats.table import NumberedRows, Table
from birdcore.progress import Progress

MAX_BYTES = 500_000_000  # also for a workbook once unpacked
MAX_ROWS = 5_000_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_COLUMNS = 1000
HEADER_WITHIN = 30  # rows

# Left to choose among all code pages, the detector reads French and German as Czech.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251"]
_SEPARATORS = "\t,;|"
_ADDED_TO_AUDIO_NAME = re.compile(
    r"\.(Table\.\d|BirdNET\b|BirdGUI\b|Band\.Limited).*"
    r"|([._ -](audacity|raven|labels?|annotations?|selections?))*\.\w+$",
    re.IGNORECASE,
)


class UnreadableLabels(BirdcoreError):
    """The file as a whole cannot be used."""

    def __init__(self, path: Path, reason: str, row: int = 0) -> None:
        self.unused = Unused(path, row, reason)
        super().__init__(str(self.unused))


class LabelSource:
    def __init__(
        self, path: Path, *, label_column: str | None = None, progress: Progress | None = None
    ) -> None:
        self.path = path
        self.label_column = label_column
        self._progress = progress or Progress()
        with path.open("rb") as file:
            self._signature = file.read(4)
        self._check_size(path.stat().st_size)

    @cached_property
    def audio(self) -> AudioName:
        """The recording meant by a file that names none: the one it is named after."""
        stem = _ADDED_TO_AUDIO_NAME.sub("", self.path.name, count=1)
        return AudioName(str(self.path.absolute().parent / stem))

    @cached_property
    def text(self) -> str:
        if self._is_workbook:
            return ""
        decoded = from_bytes(self.path.read_bytes(), cp_isolation=_ENCODINGS, threshold=1).best()
        if decoded is None:
            raise UnreadableLabels(
                self.path,
                "it is not a text file or an .xlsx workbook. "
                "If it is a spreadsheet, save it as .xlsx or as CSV UTF-8.",
            )
        return str(decoded)

    def tables(self, starts_table: Callable[[Table], bool]) -> list[Table]:
        """On each sheet, the table under the first row that `starts_table` accepts as its top."""
        found = (next(filter(starts_table, sheet), None) for sheet in self._possible_tables)
        return [table for table in found if table]

    @property
    def _is_workbook(self) -> bool:
        return self._signature == b"PK\x03\x04"

    @cached_property
    def _possible_tables(self) -> list[list[Table]]:
        if self._is_workbook:
            return [
                self._tables_from(sheet[:HEADER_WITHIN], partial(_rows_from, sheet))
                for sheet in self._sheets()
            ]
        head = [line[:50_000] for line in islice(_lines(self.text), HEADER_WITHIN)]
        tables = []
        for separator in _SEPARATORS:
            split = (next(csv.reader([line], delimiter=separator), []) for line in head)
            rows = partial(self._text_rows, separator)
            tables += self._tables_from(enumerate(split, 1), rows, separator)
        return [tables]

    def _tables_from(
        self,
        head: Iterable[tuple[int, list[str]]],
        rows_from: Callable[[int], NumberedRows],
        separator: str = "",
    ) -> list[Table]:
        tables: list[Table] = []
        for number, cells in head:
            if sum(bool(cell.strip()) for cell in cells) > 1 and len(cells) <= MAX_COLUMNS:
                rows = partial(self._counted, rows_from, number)
                tables.append(Table(cells, number, rows, is_first=not tables, separator=separator))
        return tables

    def _text_rows(self, separator: str, first: int) -> NumberedRows:
        lines = islice(_lines(self.text), first - 1, None)
        if separator == "\t":
            # Raven and Audacity never quote, so a stray quotation mark must not join rows.
            for number, line in enumerate(lines, first):
                yield number, _split_at_tabs(line)
            return
        spaced = f'{separator} "' in self.text
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
        number = first
        try:
            for cells in reader:
                yield number, cells
                number = first + reader.line_num
        except csv.Error as error:
            reason = f"check the quotation marks ({error})."
            raise UnreadableLabels(self.path, reason, number) from error

    def _counted(self, rows_from: Callable[[int], NumberedRows], first: int) -> NumberedRows:
        for number, cells in rows_from(first):
            if number % 2048 == 0:
                self._progress.check()
            if number > MAX_ROWS:
                raise UnreadableLabels(self.path, f"it has over {MAX_ROWS:,} rows. Split it.")
            yield number, cells

    def _sheets(self) -> list[list[tuple[int, list[str]]]]:
        sheets: dict[str, list[tuple[int, list[str]]]] = {}
        cell_count = 0
        for sheet, number, values in self._workbook_rows():
            self._progress.check()
            cell_count += len(values) + 10  # so that empty rows count too
            if cell_count > MAX_WORKBOOK_CELLS:
                raise UnreadableLabels(self.path, "it has too many cells. Save it as CSV.")
            if any(value is not None for value in values):
                cells = ["" if value is None else str(value) for value in values[:MAX_COLUMNS]]
                sheets.setdefault(sheet, []).append((number, cells))
        return list(sheets.values())

    def _workbook_rows(self) -> Iterator[tuple[str, int, tuple[object, ...]]]:
        from openpyxl import load_workbook

        try:
            with self.path.open("rb") as file:
                self._check_size(sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
                for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                    sheet.reset_dimensions()  # some programs declare them wrongly
                    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
                        yield sheet.title, number, values
        except BirdcoreError:
            raise
        except Exception as error:  # openpyxl passes on whatever zip and XML parsers raise
            raise UnreadableLabels(
                self.path, "it is damaged, or not an .xlsx workbook. Save it again as .xlsx or CSV."
            ) from error

    def _check_size(self, size: int) -> None:
        if size > MAX_BYTES:
            raise UnreadableLabels(self.path, f"it holds over {MAX_BYTES // 10**6} MB. Split it.")


def _rows_from(sheet: list[tuple[int, list[str]]], first: int) -> NumberedRows:
    return ((number, list(cells)) for number, cells in sheet if number >= first)


def _lines(text: str) -> Iterator[str]:
    """Lines with their ends, without the fourfold copy that StringIO would make."""
    return (line[0] for line in re.finditer(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+", text))


def _split_at_tabs(line: str) -> list[str]:
    if '"' in line:
        with suppress(csv.Error):  # unless a spreadsheet put them there, they are just text
            return next(csv.reader([line], delimiter="\t", strict=True))
    return line.rstrip("\r\n").split("\t")
