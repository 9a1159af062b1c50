"""Raven selection tables, including those that BirdNET writes."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TextIO

from birdcore.formats.csv_writer import defuse
from birdcore.formats.records import Annotation, AudioName, Guess, LabelFile, Region, StatedLabel
from birdcore.formats.source import LabelSource, UnreadableLabels
from birdcore.formats.table import BadRow, Row, Table, checked_span

_CORE = (
    "Selection",
    "View",
    "Channel",
    "Begin Time (s)",
    "End Time (s)",
    "Low Freq (Hz)",
    "High Freq (Hz)",
)
_EXPORTED = (*_CORE, "Begin Path", "File Offset (s)", "Annotation", "Score", "Source", "Target")
_PLACES = ("Begin Path", "Begin File", "End Path", "End File", "File Offset")
_USUAL_LABELS = (
    *("Annotation", "Species", "Common Name", "Label", "Class", "Sound type", "Species Code"),
    *("Scientific Name", "Tags", "Tag", "Call type", "Type"),
)


def read(source: LabelSource) -> LabelFile | None:
    tables = source.tables(_is_header)
    if not tables:
        return None
    found = LabelFile(source.path, "Raven")
    for table in tables:
        _read_table(source, table, found)
    return found


def _is_header(table: Table) -> bool:
    is_ravens = table.has("Selection") or table.has("Low Freq") or "(s)" in "".join(table.top)
    return is_ravens and table.has("Begin Time", "End Time")


def _read_table(source: LabelSource, table: Table, found: LabelFile) -> None:
    selection, _, _, begin, end, low, high = map(table.column, _CORE)
    path, file, end_path, end_file, offset = map(table.column, _PLACES)
    fixed = set(map(table.column, _CORE + _PLACES))
    choices = [at for at in range(len(table.top)) if at not in fixed]
    label = table.choose_label_column(found, source.label_column, _USUAL_LABELS, choices)
    score = table.column("Confidence", "Score")
    origin, target = table.column("Source"), table.column("Target")
    is_our_export = table.has("Source", "Target", "Score")
    is_birdnet = ".birdnet." in source.path.name.casefold() or (
        table.has("Common Name") and (table.has("Confidence") or table.has("Species Code", "Rank"))
    )
    names_recordings = any(at is not None and table.sample(at) for at in (path, file))
    if is_birdnet:
        found.format = "BirdNET"
    # Raven repeats a selection for each view. Numbers alone repeat in tables pasted together.
    selections: dict[object, Annotation] = {}
    guesses: dict[object, Guess] = {}
    names: dict[str, AudioName] = {"": source.audio}

    def read_row(row: Row) -> None:
        if row.text(selection) and row.optional(selection) is None:
            raise BadRow(f"“{row.text(selection)[:40]}” is not a selection number")
        name = row.text(path) or row.text(file)
        if names_recordings and not name:
            raise BadRow("it names no recording")
        audio = names.setdefault(name, AudioName(name))
        span = row.span(begin, end)
        if name and offset is not None:
            start = row.value(offset, "File Offset")
            span = checked_span(start, start + span[1] - span[0])
        text, band = row.text(label), row.band(low, high)
        key = (audio, row.text(selection), span)
        kind = row.text(origin).casefold() if is_our_export else ""
        if is_birdnet or kind == "model":
            if text != "nocall":
                guess = Guess(row.number, audio, span, text, band, row.optional(score))
                guesses[key, text] = guess
        elif kind in ("person", "accepted"):
            stated = StatedLabel(row.number, audio, span, text, row.text(target))
            found.verdicts.append(stated._replace(accepted=kind == "accepted"))
        else:
            last = row.text(end_path) or row.text(end_file)
            runs_on = last and last not in (row.text(path), row.text(file))
            if key in selections and selection is not None:
                text, band = selections[key].text or text, band or selections[key].band
            selections[key if selection is not None else row.number] = Annotation(
                row.number, audio, span, text, band, AudioName(last) if runs_on else None
            )

    table.read(found, read_row)
    if offset is None and _may_run_across_files([*selections.values(), *guesses.values()]):
        raise UnreadableLabels(
            source.path,
            "it covers several recordings but has no “File Offset (s)” column, so "
            "its times cannot be placed. Add that measurement in Raven and save the table again.",
        )
    found.annotations += selections.values()
    found.guesses += guesses.values()
    if not is_birdnet and not is_our_export:
        found.annotated |= {marked.audio for marked in selections.values()} or {source.audio}


def _may_run_across_files(selections: Iterable[Annotation | Guess]) -> bool:
    """Times summed along a file sequence never go back; times within each file soon do."""
    starts: dict[AudioName, list[float]] = {}
    for selection in selections:
        starts.setdefault(selection.audio, []).append(selection.span[0])
    ranges = sorted((min(times), max(times)) for times in starts.values())
    return len(ranges) > 1 and all(before[1] < after[0] for before, after in pairwise(ranges))


class SoundFile(NamedTuple):
    path: Path
    seconds: float
    rate: int
    regions: Iterable[Region]


def write(stream: TextIO, sounds: Iterable[SoundFile], target: str) -> None:
    """One table for a sequence of files, whose Begin and End Time run along the sequence."""
    stream.write("\t".join(_EXPORTED) + "\n")
    for number, cells in enumerate(_rows(sounds, one_line(defuse(target))), 1):
        stream.write(f"{number}\tSpectrogram 1\t1\t{cells}\n")


def _rows(sounds: Iterable[SoundFile], target: str) -> Iterator[str]:
    elapsed = 0.0
    for sound in sounds:
        path, nyquist = one_line(str(sound.path)), sound.rate / 2
        for region in sound.regions:
            low, high = region.band or (0, nyquist)
            score = "" if region.probability is None else f"{region.probability:.4f}"
            yield (
                f"{elapsed + region.start:.6f}\t{elapsed + region.end:.6f}\t"
                f"{min(low, nyquist):.1f}\t{min(high, nyquist):.1f}\t{path}\t{region.start:.6f}\t"
                f"{one_line(defuse(region.text))}\t{score}\t{region.source}\t{target}"
            )
        elapsed += sound.seconds


def one_line(text: str) -> str:
    """Neither Raven nor Audacity has a way to quote a tab or a line break."""
    return " ".join(text.replace("\t", " ").splitlines())
