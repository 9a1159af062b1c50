"""Kaleidoscope's id.csv and cluster.csv: automatic and manual identifications side by side."""

from birdcore.formats.records import Annotation, AudioName, Guess, LabelFile
from birdcore.formats.source import LabelSource
from birdcore.formats.table import BadRow, Row, Table

_NO_IDENTIFICATION = {"", "noid", "no id", "noise", "nocall"}
_HIGHEST_KHZ = 200


def read(source: LabelSource) -> LabelFile | None:
    tables = source.tables(lambda table: table.has("IN FILE", "OFFSET", "DURATION"))
    if not tables:
        return None
    found = LabelFile(source.path, "Kaleidoscope")
    for table in tables:
        _read_table(table, found)
    return found


def _read_table(table: Table, found: LabelFile) -> None:
    path_columns = [table.column(name) for name in ("INDIR", "FOLDER", "IN FILE")]
    offset, duration, low, high = map(table.column, ("OFFSET", "DURATION", "Fmin", "Fmax"))
    automatic = table.column("AUTO ID", "TOP1MATCH", "common name")
    confidence, manual = table.column("confidence", "MATCH RATIO"), table.column("MANUAL ID")

    def read_row(row: Row) -> None:
        parts = [row.text(column) for column in path_columns]
        if not parts[-1]:
            raise BadRow("it names no recording")
        audio = AudioName("/".join(filter(None, parts)))
        place = row.number, audio, row.span_lasting(offset, duration)
        band = row.band(low, high)
        if band and band[1] < _HIGHEST_KHZ:  # kHz in bat mode, Hz otherwise
            band = band[0] * 1000, band[1] * 1000
        if row.text(automatic).casefold() not in _NO_IDENTIFICATION:
            found.guesses.append(Guess(*place, row.text(automatic), band, row.optional(confidence)))
        if row.text(manual):
            found.annotations.append(Annotation(*place, row.text(manual), band))
            found.annotated.add(audio)

    table.read(found, read_row)
