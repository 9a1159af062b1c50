"""Tables of files and labels: the `csv` export, the challenge's CSVs, and people's own sheets."""

import re
from functools import partial

from birdcore.formats.matching import AUDIO_SUFFIX
from birdcore.formats.meanings import verdict_meaning
from birdcore.formats.records import AudioName, LabelFile, StatedLabel
from birdcore.formats.source import LabelSource, UnreadableLabels
from birdcore.formats.table import BadRow, Row, Table, column_key

_FILE_COLUMNS = (
    *("path", "file path", "itemid", "file name", "file", "audio file", "sound file"),
    *("sound files", "wav file", "wav", "audio", "recording name", "recording", "recording id"),
    *("file id", "clip", "clip id", "fname", "id", "name"),
)
_LABEL_COLUMNS = ("label", "hasbird", "bird", "birds", "bird present", "is bird", "present")
_OTHER_LABEL_COLUMNS = ("presence", "labels", "class", "annotation", "manual id")
_STARTS = (
    *("start", "start time", "start s", "start sec", "start seconds"),
    *("begin", "begin time", "onset", "offset"),
)
_ENDS = ("end", "end time", "end s", "end sec", "end seconds", "stop", "stop time")
_MODEL_COLUMNS = {"probability", "predicted", "prediction", "score", "confidence", "verdict"}
_TIME_IN_OTHER_UNITS = re.compile(r"(start|begin)(time)?(ms|msec|min|minutes|samples?)")


def read(source: LabelSource) -> LabelFile | None:
    found = LabelFile(source.path, "Spreadsheet")
    tables = source.tables(partial(_is_header, wanted=source.label_column))
    if not tables and (headerless := source.tables(_is_file_and_label)):
        for table in headerless:
            _read_headerless(table, found)
        return found
    # Without a known label column, the user is offered the columns that there are.
    tables = tables or source.tables(lambda table: table.column(*_FILE_COLUMNS) is not None)
    tables = tables or source.tables(lambda table: table.is_first and _names_files(table))
    for table in tables:
        _read_table(source, table, found)
    return found if tables else None


def _is_header(table: Table, wanted: str | None) -> bool:
    return bool(_usual_labels(table, wanted)) and _names_files(table)


def _names_files(table: Table) -> bool:
    return not any(map(AUDIO_SUFFIX.search, table.top)) and _file_column(table) is not None


def _is_file_and_label(table: Table) -> bool:
    file, label, *others = table.top
    is_audacity = table.separator == "\t" and re.fullmatch(r"\d+[.,]\d+", file)
    is_label = verdict_meaning(label, "bird") is not None
    return bool(file) and is_label and table.is_first and not (any(others) or is_audacity)


def _file_column(table: Table) -> int | None:
    named = [at for at in map(table.column, _FILE_COLUMNS) if at is not None]
    if table.column("path", "itemid") is not None:
        return named[0]
    for at in (*named, *range(len(table.top))):
        if table.top[at] and any(map(AUDIO_SUFFIX.search, table.sample(at))):
            return at
    return named[0] if named else None


def _usual_labels(table: Table, wanted: str | None) -> list[str]:
    """The columns that may hold the label, such as `hasbird` or “Bird heard?”."""
    names = (wanted or "", *_LABEL_COLUMNS, *_OTHER_LABEL_COLUMNS)
    if named := [name for name in names if table.has(name)]:
        return named
    return [name for name in table.top if re.search(r"bird(?!net)", column_key(name))][:1]


def _read_table(source: LabelSource, table: Table, found: LabelFile) -> None:
    if any(map(_TIME_IN_OTHER_UNITS.fullmatch, table.keys)):
        raise UnreadableLabels(source.path, "give “start” and “end” in seconds.")
    if table.has("itemid", "hasbird"):
        found.format = "Challenge CSV"
    file, folder = _file_column(table), table.column("datasetid", "folder", "directory", "site")
    start, end, duration = table.column(*_STARTS), table.column(*_ENDS), table.column("duration")
    if end is None and table.has("onset", "offset"):
        end = table.column("offset")
    if (start is None) != (end is None) and (start is None or duration is None):
        raise UnreadableLabels(
            source.path,
            "it needs both a “start” and an “end” column, in seconds, "
            "or neither if its labels are for whole files.",
        )
    choices = [
        at
        for at, key in enumerate(table.keys)
        if at not in (file, folder, start, end) and key not in _MODEL_COLUMNS
    ]
    usual = _usual_labels(table, source.label_column)
    label = table.choose_label_column(found, source.label_column, usual, choices)
    if label is None:
        scores = "" if _MODEL_COLUMNS.isdisjoint(table.keys) else ", and a score is never a label"
        found.skip(0, f"it has no column named “label”{scores}. Choose the label column.")
        return
    annotator, target = table.column("annotator", "observer"), table.column("target")
    if target is not None and any(map(str.isdecimal, table.sample(target))):
        target = None  # machine-learning tables use the word for a class number
    # Only the `dcase` export puts the model's verdicts in the column of labels.
    origin = table.column("source") if table.has("hasbird") else None
    verdict, verdict_by = table.column("verdict"), table.column("verdict_by")
    names: dict[str, AudioName] = {}

    def read_row(row: Row) -> None:
        text = row.text(label)
        if not text or row.text(origin) == "model":
            return
        name = row.text(file)
        if not name:
            raise BadRow("it names no recording")
        if row.text(folder) and not re.search(r"[/\\]", name):
            name = f"{row.text(folder)}/{name}"
        span = None
        if row.text(start) or row.text(end):
            span = row.span_lasting(start, duration) if end is None else row.span(start, end)
        audio = names.setdefault(name, AudioName(name))
        stated = StatedLabel(row.number, audio, span, text, row.text(target), row.text(annotator))
        # A label that someone has changed in the sheet is theirs.
        untouched = row.text(verdict).casefold() in ("", text.casefold())
        accepted = untouched and row.text(verdict_by).casefold() == "accepted"
        found.verdicts.append(stated._replace(accepted=True) if accepted else stated)

    table.read(found, read_row)


def _read_headerless(table: Table, found: LabelFile) -> None:
    def read_row(row: Row) -> None:
        if not row.text(0) or row.text(2):
            raise BadRow("it is not a file name followed by a label")
        if row.text(1):
            found.verdicts.append(
                StatedLabel(row.number, AudioName(row.text(0)), None, row.text(1))
            )

    table.read(found, read_row, header=False)
