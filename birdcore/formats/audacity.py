"""Audacity label tracks, by people or by detectors."""

import re
from collections.abc import Iterable
from typing import TextIO

from birdcore.formats.csv_writer import defuse
from birdcore.formats.meanings import NO_CALL, score_in
from birdcore.formats.raven import one_line
from birdcore.formats.records import Annotation, LabelFile, MadeBy, Region, StatedLabel
from birdcore.formats.source import LabelSource
from birdcore.formats.table import BadRow, Row, Table

_SECONDS = re.compile(r"-?\d[\d.,．]*(e[+-]?\d+)?", re.IGNORECASE)
_OUR_VERDICT = re.compile(r"(?P<by>label|accepted): (?P<text>\w+)( \((?P<target>.+)\))?")


def read(source: LabelSource) -> LabelFile | None:
    tables = source.tables(_is_label)
    if not tables:
        return None
    found = LabelFile(source.path, "Audacity")
    for table in tables:
        _read_table(source, table, found)
    return found


def _is_label(table: Table) -> bool:
    times = all(map(_SECONDS.fullmatch, table.top[:2]))
    return times and table.separator == "\t" and table.is_first and not any(table.top[4:])


def _read_table(source: LabelSource, table: Table, found: LabelFile) -> None:
    by_program = source.made_by is MadeBy.PROGRAM or (source.is_a_detectors and not source.made_by)
    label_row = 0

    def read_row(row: Row) -> None:
        nonlocal label_row
        if row.text(0) == "\\":
            if found.annotations and found.annotations[-1].row == label_row:
                found.annotations[-1] = found.annotations[-1]._replace(band=row.band(1, 2))
            return
        label_row = row.number
        try:
            place = row.number, source.audio, row.span(0, 1)
        except BadRow:
            found.doubtful.add(source.audio)
            raise
        text, score = row.text(2), row.score(3)
        if score is None:
            text, score = score_in(text)
        if verdict := _OUR_VERDICT.fullmatch(text):
            stated = StatedLabel(*place, verdict["text"], verdict["target"] or "bird")
            found.verdicts.append(stated._replace(accepted=verdict["by"] == "accepted"))
        elif by_program or (score is not None and not source.made_by) or text.startswith("model: "):
            if text != NO_CALL:
                found.guesses.add(*place, text.removeprefix("model: "), None, score)
        else:
            found.annotations.append(Annotation(*place, text))

    table.read(found, read_row, header=False)
    if found.annotations and not found.guesses:
        found.annotated.add(source.audio)


def write(stream: TextIO, regions: Iterable[Region], target: str) -> None:
    """A label has only its text, so that says whether a person or the model gave the verdict."""
    for region in regions:
        text = region.text
        if region.source == "model":
            text = f"model: {target} {region.probability:.4f}"
        elif region.source != "box":
            text = f"{'label' if region.source == 'person' else 'accepted'}: {text}"
            text += "" if target == "bird" else f" ({target})"
        stream.write(f"{region.start:.6f}\t{region.end:.6f}\t{one_line(defuse(text))}\n")
        if region.band:
            stream.write(f"\\\t{region.band[0]:.6f}\t{region.band[1]:.6f}\n")
