"""AviaNZ `.data` files: a JSON list of segments."""

import json
import re

from birdcore.formats.records import Annotation, LabelFile, MadeBy
from birdcore.formats.source import LabelSource, UnreadableLabels
from birdcore.formats.table import BadRow, checked_band, checked_span


def read(source: LabelSource) -> LabelFile | None:
    if not re.match(r"\s*\[\s*[\[{\]]", source.text):
        return None
    try:
        segments = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        raise UnreadableLabels(source.path, f"it is a damaged AviaNZ file ({error}).") from error
    found = LabelFile(source.path, "AviaNZ")
    about = segments[0] if segments and isinstance(segments[0], dict) else {}
    unreviewed = about.get("Operator") == "Auto" and not about.get("Reviewer")
    by_program = source.made_by is MadeBy.PROGRAM or (unreviewed and not source.made_by)
    for number, segment in enumerate(segments, 1):
        if number == 1 and isinstance(segment, dict):
            continue
        try:
            _read_segment(source, number, segment, found, by_program)
        except BadRow as error:
            found.skip(number, str(error))
            found.doubtful.add(source.audio)
        except (TypeError, ValueError, OverflowError):
            found.skip(number, "it is not a segment: [start, end, low, high, labels]")
            found.doubtful.add(source.audio)
    if not found.guesses and not by_program:
        found.annotated.add(source.audio)
    return found


def _read_segment(
    source: LabelSource, number: int, segment: list, found: LabelFile, by_program: bool
) -> None:
    start, end, low, high, labels = segment
    if start == -1:  # how old versions stored the operator
        return
    place = number, source.audio, checked_span(float(start), float(end))
    low, high = sorted((float(low), float(high)))
    band = checked_band(low, high) if high > 1 else None  # old versions stored fractions
    for label in (labels if isinstance(labels, list) else [labels]) or [""]:
        if not isinstance(label, dict):
            label = {"species": label}
        species = str(label.get("species") or "").strip().encode(errors="replace").decode()
        certainty = float(label.get("certainty", 100))
        if not 0 <= certainty <= 100:
            raise BadRow(f"its certainty, {certainty:g}, is not between 0 and 100")
        # A filter's detection reaches 100 only when a person confirms it.
        if by_program or (label.get("filter", "M") != "M" and certainty < 100):
            found.guesses.add(*place, species, band, certainty / 100)
        else:
            doubt = "?" if 0 < certainty < 100 else ""
            found.annotations.append(Annotation(*place, species + doubt, band))
