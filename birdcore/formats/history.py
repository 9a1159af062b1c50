"""The `history` export: every label ever given, with who, when and from which queue; and the boxes,
tags and notes that there are now.
"""

from datetime import UTC, datetime

from birdcore.formats.records import Annotation, AudioName, LabelFile, Remark, StatedLabel
from birdcore.formats.source import LabelSource
from birdcore.formats.table import BadRow, Row, Table

NAME = "Label history"
HEADER = (
    *("path", "start", "end", "target", "label", "annotator", "labelled_at", "queue"),
    *("state", "fingerprint", "given_by", "text", "low_hz", "high_hz"),
)
GIVEN, OPINION, UNDONE = "given", "second opinion", "undone"
PERSON, ACCEPTED = "person", "accepted"
BOX, TAG, NOTE = "box", "tag", "note"  # the states of rows that have a `text` and no label
CLEARED = "cleared"


def read(source: LabelSource) -> LabelFile | None:
    tables = source.tables(lambda table: table.has(*HEADER[:7]))
    if not tables:
        return None
    found = LabelFile(source.path, NAME)
    for table in tables:
        _read_table(table, found)
    return found


def _read_table(table: Table, found: LabelFile) -> None:
    path, start, end, target, label, annotator, time, queue, state, fingerprint, by, *rest = map(
        table.column, HEADER
    )
    text, low, high = rest
    names: dict[AudioName, AudioName] = {}

    def read_row(row: Row) -> None:
        kind, audio = row.text(state).casefold(), AudioName(row.text(path), row.text(fingerprint))
        if kind in (BOX, TAG, NOTE):
            said, who = (
                (row.number, audio, row.span(start, end), row.text(text)),
                row.text(annotator),
            )
            if kind == BOX:
                found.annotations.append(
                    Annotation(*said, row.band(low, high), None, who, is_claim=False)
                )
            else:
                found.remarks.append(Remark(*said, kind == TAG, who))
        if kind == UNDONE or not row.text(label):
            return
        found.verdicts.append(
            StatedLabel(
                row.number,
                names.setdefault(audio, audio),
                row.span(start, end) if row.text(start) or row.text(end) else None,
                row.text(label),
                row.text(target),
                row.text(annotator),
                _unix_time(row.text(time)),
                row.text(queue),
                kind == OPINION,
                row.text(by).casefold() == ACCEPTED,
            )
        )

    table.read(found, read_row)


def format_time(unix_time: float) -> str:
    return datetime.fromtimestamp(unix_time, UTC).isoformat(timespec="milliseconds")


def _unix_time(text: str) -> float:
    try:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError) as error:
        raise BadRow(f"the time “{text[:40]}” is not written like 2024-05-31T06:15:00Z") from error
