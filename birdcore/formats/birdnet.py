"""BirdNET's CSV results. Its Raven, Audacity and Kaleidoscope outputs are read with those."""

from birdcore.formats.records import AudioName, Guess, LabelFile
from birdcore.formats.source import LabelSource
from birdcore.formats.table import Row, Table


def read(source: LabelSource) -> LabelFile | None:
    tables = source.tables(
        lambda table: table.has("start", "end", "scientific name", "common name", "confidence")
    )
    if not tables:
        return None
    found = LabelFile(source.path, "BirdNET")
    for table in tables:
        _read_table(source, table, found)
    return found


def _read_table(source: LabelSource, table: Table, found: LabelFile) -> None:
    start, end, name, confidence = map(table.column, ("start", "end", "common name", "confidence"))
    file = table.column("file", "filepath")

    def read_row(row: Row) -> None:
        audio = AudioName(row.text(file)) if row.text(file) else source.audio
        span, score = row.span(start, end), row.optional(confidence)
        if row.text(name) != "nocall":
            found.guesses.append(Guess(row.number, audio, span, row.text(name), None, score))

    table.read(found, read_row, may_hold_separator=file)  # BirdNET does not quote paths
