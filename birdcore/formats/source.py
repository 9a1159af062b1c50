"""A label file opened for reading: its text, or the tables in it however they were saved."""

import csv
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from ftfy import guess_bytes

from birdcore.errors import BirdcoreError
from birdcore.formats.records import AudioName, MadeBy, Unused
from birdcore.formats.table import NumberedRows, Table
from birdcore.progress import Progress

MAX_BYTES = 500_000_000  # also for a workbook once unpacked
MAX_ROWS = 5_000_000
MAX_WORKBOOK_CELLS = 50_000_000
MAX_COLUMNS = 1000
HEADER_WITHIN = 30  # rows

_BY_A_DETECTOR = re.compile(r"\.birdnet\.|\bdetector\b", re.IGNORECASE)
_SEPARATORS = "\t,;|"
_ADDED_TO_AUDIO_NAME = re.compile(
    r"\.(Table\.\d|BirdNET\b|BirdGUI\b|Band\.Limited).*"
    r"|([._ -](audacity|raven|labels?|annotations?|selections?|scores|detections|results))*\.\w+$",
    re.IGNORECASE,
)


class UnreadableLabels(BirdcoreError):
    """The file as a whole cannot be used."""

    def __init__(self, path: Path, reason: str, row: int = 0) -> None:
        self.unused = Unused(path, row, reason)
        super().__init__(str(self.unused))


@dataclass(frozen=True)
class Choices:
    """What the user has said about how to read files."""

    label_column: str | None = None
    made_by: MadeBy | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # roles, by the column's name
    remembered: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # the same, by header


class LabelSource:
    def __init__(self, path: Path, choices: Choices, progress: Progress | None = None) -> None:
        self.path, self._choices = path, choices
        self.label_column, self.made_by = choices.label_column, choices.made_by
        self.is_a_detectors = bool(_BY_A_DETECTOR.search(path.name))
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
        if self._is_workbook or self._is_parquet:
            return ""
        try:
            return guess_bytes(self.path.read_bytes())[0].removeprefix("\ufeff")
        except UnicodeError as error:
            raise UnreadableLabels(self.path, "its text is damaged or cut short.") from error

    def close(self) -> None:
        """Free its text now: its tables refer back to it, and would keep that alive."""
        vars(self).pop("text", None)

    def roles_for(self, table: Table) -> dict[str, str]:
        chosen = {**self._choices.remembered.get(table.header_key, {}), **self._choices.columns}
        return {name: role for name, role in chosen.items() if role}

    def tables(self, starts_table: Callable[[Table], bool]) -> list[Table]:
        """On each sheet, the table under the first row that `starts_table` accepts as its top."""
        found = (next(filter(starts_table, sheet), None) for sheet in self._possible_tables)
        return [table for table in found if table]

    @property
    def _is_workbook(self) -> bool:
        return self._signature == b"PK\x03\x04"

    @property
    def _is_parquet(self) -> bool:
        return self._signature == b"PAR1"

    @cached_property
    def _possible_tables(self) -> list[list[Table]]:
        if self._is_workbook:
            return [
                self._tables_from(sheet[:HEADER_WITHIN], partial(_rows_from, sheet))
                for sheet in self._sheets()
            ]
        if self._is_parquet:
            return [self._tables_from(islice(self._parquet_rows(1), 1), self._parquet_rows)]
        if max(self.text.count("\n"), self.text.count("\r")) > MAX_ROWS:
            raise self._too_many_rows()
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
            filled = sum(bool(cell.strip()) for cell in cells)
            if filled > MAX_COLUMNS:
                raise UnreadableLabels(self.path, f"it has over {MAX_COLUMNS:,} columns.", number)
            if filled > 1:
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
        spaced = f'{separator} "' in self.text[:1_000_000]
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
                raise self._too_many_rows()
            yield number, cells

    def _too_many_rows(self) -> UnreadableLabels:
        return UnreadableLabels(self.path, f"it has over {MAX_ROWS:,} rows. Split it.")

    def _parquet_rows(self, first: int) -> NumberedRows:
        from pyarrow import ArrowException, parquet

        try:
            with self.path.open("rb") as stream, parquet.ParquetFile(stream) as file:
                if file.metadata.num_rows > MAX_ROWS:
                    raise self._too_many_rows()
                yield 1, file.schema_arrow.names
                batches = (batch.to_pydict().values() for batch in file.iter_batches(2048))
                rows = (row for batch in batches for row in zip(*batch, strict=True))
                for number, row in enumerate(rows, 2):
                    yield number, ["" if value is None else str(value) for value in row]
        except ArrowException as error:
            raise UnreadableLabels(self.path, "it is a damaged Parquet file.") from error

    def _sheets(self) -> list[list[tuple[int, list[str]]]]:
        sheets: dict[str, list[tuple[int, list[str]]]] = {}
        cell_count = 0
        for sheet, number, values in self._workbook_rows():
            self._progress.check()
            cell_count += len(values) + 10  # so that empty rows count too
            if cell_count > MAX_WORKBOOK_CELLS:
                raise UnreadableLabels(
                    self.path, f"it has over {MAX_WORKBOOK_CELLS:,} cells. Save it as CSV."
                )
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
