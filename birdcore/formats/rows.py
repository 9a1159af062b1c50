"""The one reader of tables with a header, whichever program or person wrote them."""

import re
from collections import defaultdict
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from birdcore.formats.matching import AUDIO_SUFFIX
from birdcore.formats.meanings import NO_CALL, is_unreviewed, score_in, verdict_meaning
from birdcore.formats.records import Annotation, AudioName, Column, LabelFile, MadeBy, StatedLabel
from birdcore.formats.roles import CONFIRMED, Layout, Role
from birdcore.formats.source import LabelSource, UnreadableLabels
from birdcore.formats.table import BadRow, Row, Table, checked_span, tidied
from birdcore.species.names import checklist

_TIME_IN_OTHER_UNITS = re.compile(r"(start|begin|onset)(time)?(ms|msec|min|minutes|samples?)")
_NOT_IDENTIFIED = {"noid", "no id", "noise", NO_CALL}
_HIGHEST_KHZ = 200
_SAYS_SOMETHING = (Role.NAME, Role.VERDICT, Role.MANUAL_NAME, Role.SCORE)

Span = tuple[float, float]


def read(source: LabelSource) -> LabelFile | None:
    @cache
    def layout_of(table: Table) -> Layout:
        return Layout(table, source.roles_for(table), source.label_column)

    def is_header(table: Table) -> bool:
        if any(map(AUDIO_SUFFIX.search, table.top)):
            return False
        layout = layout_of(table)
        is_timed = layout.has(Role.START) and layout.has(Role.END, Role.DURATION)
        return is_timed or (layout.has(Role.RECORDING) and layout.has(*_SAYS_SOMETHING))

    def is_list_of_files(table: Table) -> bool:
        return not any(map(AUDIO_SUFFIX.search, table.top)) and layout_of(table).has(Role.RECORDING)

    found = LabelFile(source.path, "Spreadsheet")
    tables = source.tables(is_header)
    if not tables and (headerless := source.tables(_is_file_and_label)):
        for table in headerless:
            _read_headerless(table, found)
        return found
    # Without a known label column, the user is offered the columns that there are.
    tables = tables or source.tables(is_list_of_files)
    for table in tables:
        _TableReader(source, table, layout_of(table), found).read()
    return found if tables else None


def offer_columns(source: LabelSource) -> LabelFile | None:
    """For a table in which nothing was recognised, so that the user can give the roles."""
    tables = source.tables(lambda table: bool(table.sample(1)))
    if not tables:
        return None
    found = LabelFile(source.path, "Spreadsheet")
    _describe(tables[0], Layout(tables[0], source.roles_for(tables[0]), None), found)
    found.skip(0, "it has no column named “file”, or “start” and “end”. Say what its columns hold.")
    return found


def _describe(table: Table, layout: Layout, found: LabelFile) -> None:
    found.headers.append(table.header_key)
    found.columns += (
        Column(name, layout.roles.get(at, ""), min(table.sample(at), default=""))
        for at, name in enumerate(table.top)
        if name
    )


class _TableReader:
    def __init__(self, source: LabelSource, table: Table, layout: Layout, found: LabelFile) -> None:
        self._source, self._table, self._layout, self._found = source, table, layout, found
        self._at = SimpleNamespace(**{role.name.lower(): layout.first(role) for role in Role})
        self._name_columns = layout.columns[Role.NAME]
        self._exported_verdict = table.column("verdict")
        self._selections: dict[object, Annotation] = {}
        self._audio_named, self._name_in = cache(self._audio), cache(self._name)
        self._naming = [*layout.columns[Role.FOLDER], *layout.columns[Role.RECORDING]]
        self._names_recordings = any(map(table.sample, layout.columns[Role.RECORDING]))
        scores = [Row(table, 0, [cell]).score(0) for cell in table.sample(self._at.score)]
        numbers = [score for score in scores if score is not None]
        self._score_scale = 100 if numbers and 1 < np.median(numbers) <= 100 else 1
        is_detector = layout.names_are_a_programs or source.is_a_detectors
        # Beside a column of verdicts, a name is only a proposal.
        is_program = is_detector or layout.has(Role.SCORE, Role.VERDICT)
        self._by_program = source.made_by is MadeBy.PROGRAM or (is_program and not source.made_by)
        are_grades = bool(numbers) and set(numbers) <= {0, 1, 2, 3, 4, 5} and max(numbers) > 1
        self._grades = are_grades and not is_detector and not source.made_by

    def read(self) -> None:
        found, layout, table = self._found, self._layout, self._table
        found.format = "BirdNET" if self._is_birdnets else layout.preset.program
        _describe(table, layout, found)
        if question := self._question():
            found.skip(0, question)
            return
        if self._grades:
            name = table.top[layout.columns[Role.SCORE][0]]
            found.skip(
                0,
                f"“{name}” may be a person's grade or a program's score, so the rows "
                f"are taken as suggestions. Say who made the file.",
            )
        guessed = len(found.guesses)
        # BirdNET does not quote its paths.
        loose = self._at.recording if found.format == "BirdNET" else None
        roles = (Role.VERDICT, Role.NAME, Role.MANUAL_NAME) if layout.has(Role.VERDICT) else ()
        telling = [at for role in roles for at in layout.columns[role]]
        table.read(found, self._read_row, may_hold_separator=loose, telling=telling)
        if layout.has(Role.SELECTION) and not layout.has(Role.OFFSET):
            self._refuse_times_that_run_across_files(guessed)
        found.annotations += self._selections.values()
        is_everything = not self._by_program and not layout.has(Role.VERDICT, Role.SOURCE)
        if is_everything and layout.has_times and len(found.guesses) == guessed:
            found.annotated |= {one.audio for one in self._selections.values()} or {
                self._source.audio
            }

    @property
    def _is_birdnets(self) -> bool:
        table = self._table
        has_its_columns = table.has("Common Name", "Confidence") and self._layout.has(Role.SCORE)
        is_its_own = has_its_columns and self._layout.preset.program in ("Raven", "Kaleidoscope")
        return is_its_own or ".birdnet." in self._source.path.name.casefold()

    def _question(self) -> str | None:
        """What must be settled before any row can be used."""
        layout, keys = self._layout, self._table.keys
        if not layout.has(Role.START) and any(map(_TIME_IN_OTHER_UNITS.fullmatch, keys)):
            return "give “start” and “end” in seconds."
        is_unjudged = not self._by_program and not layout.has(
            Role.VERDICT, Role.MANUAL_NAME, Role.SOURCE
        )
        says_something = layout.has_times or layout.has(Role.NAME)
        if is_unjudged and says_something and (names := layout.unexplained_verdicts):
            return (
                f"“{'”, “'.join(names[:6])}” may hold verdicts or scores, so its rows are not "
                "taken for a person's labels. Give their roles, or ignore them."
            )
        if layout.has_times:
            has_length = layout.has(Role.START) and layout.has(Role.END, Role.DURATION)
            are_points = (
                layout.has(Role.START) and layout.has(Role.NAME) and not layout.has(Role.VERDICT)
            )
            if has_length or are_points or layout.preset.window:
                return None
            return (
                "it needs both a “start” and an “end” column, in seconds, "
                "or neither if its labels are for whole files."
            )
        if not layout.has(Role.VERDICT) and (
            layout.has(Role.SCORE) or not layout.has(*_SAYS_SOMETHING)
        ):
            scores = ", and a score is never a label" * layout.has(Role.SCORE)
            return f"it has no column named “label”{scores}. Say what its columns hold."
        if numbers := layout.unexplained_numbers:
            return (
                f"the numbers under “{'”, “'.join(numbers[:6])}” may be times, so its labels "
                "are not taken to be about whole files. Give their roles, or ignore them."
            )
        return None

    def _read_row(self, row: Row) -> None:
        at, found = self._at, self._found
        names = row.cells(self._name_columns)
        name, score = self._name_in(names)
        said, manual = row.text(at.verdict), row.text(at.manual_name)
        said = "" if said and is_unreviewed(said) else said
        origin = row.text(at.source).casefold()
        if not (name or said or manual) and (at.verdict is not None or not self._layout.has_times):
            return
        audio = self._audio_named(row.cells(self._naming))
        try:
            span = self._span(row)
        except BadRow:
            found.doubtful.add(audio)
            raise
        band = self._band(row)
        by_program = self._by_program or score is not None
        if at.score is not None:
            score = row.score(at.score, self._score_scale)
            if score is None and row.text(at.score).casefold() == CONFIRMED:
                by_program = False
        if origin:
            by_program = origin == "model"
        is_something = name.casefold() not in _NOT_IDENTIFIED and (
            name or not (said or manual or names)
        )
        if (by_program or manual) and span and is_something:
            found.guesses.add(row.number, audio, span, name, band, score)
        if said and not (origin == "model" and self._layout.preset.program == "Challenge CSV"):
            self._state(row, audio, span, said, name, band)
        elif manual:
            self._mark(row, audio, span, manual, band)
            found.annotated.add(audio)
        elif origin in ("person", "accepted"):
            self._state(row, audio, span, name, "", None)
        elif not by_program:
            self._mark(row, audio, span, name, band)

    def _state(
        self, row: Row, audio: AudioName, span: Span | None, said: str, name: str, band: Span | None
    ) -> None:
        at = self._at
        # A label that someone has changed in our own sheet is theirs.
        untouched = row.text(self._exported_verdict).casefold() in ("", said.casefold())
        stated = StatedLabel(
            *(
                row.number,
                audio,
                span,
                said,
                row.text(at.target),
                row.text(at.annotator),
            ),
            accepted=untouched and row.text(at.source).casefold() == "accepted",
            name=name,
            band=band,
            note=row.text(at.note),
        )
        self._found.verdicts.append(stated)

    def _mark(
        self, row: Row, audio: AudioName, span: Span | None, name: str, band: Span | None
    ) -> None:
        at = self._at
        if span is None or (name == NO_CALL and self._layout.preset.window):
            self._state(row, audio, span, "no_bird" if name == NO_CALL else name, "", None)
            return
        number = row.text(at.selection)
        if number and row.optional(at.selection) is None:
            raise BadRow(f"“{number[:40]}” is not a selection number")
        # Raven repeats a selection for each view. Numbers alone repeat in tables pasted together.
        key = (audio, number, span) if number else row.number
        if earlier := self._selections.get(key):
            name, band = earlier.text or name, band or earlier.band
        last = next(filter(None, map(row.text, self._layout.columns[Role.END_RECORDING])), "")
        runs_on = last and last not in map(row.text, self._layout.columns[Role.RECORDING])
        self._selections[key] = Annotation(
            *(row.number, audio, span, name, band, AudioName(last) if runs_on else None),
            annotator=row.text(at.annotator),
            note=row.text(at.note),
        )

    def _audio(self, cells: tuple[str, ...]) -> AudioName:
        cells, count = tuple(map(tidied, cells)), len(self._layout.columns[Role.FOLDER])
        if name := next(filter(None, cells[count:]), ""):
            folders = () if re.search(r"[/\\]", name) else filter(None, cells[:count])
            return AudioName("/".join((*folders, name)))
        if self._names_recordings or not self._layout.has_times:
            raise BadRow("it names no recording")
        return self._source.audio

    def _name(self, cells: tuple[str, ...]) -> tuple[str, float | None]:
        """The first that is filled, with another that the checklist knows if it does not."""
        name, *others = list(filter(None, map(tidied, cells))) or [""]
        if others and not checklist().find(name) and name != NO_CALL:
            known = (cell for cell in others if checklist().find(cell) and len(cell) > 4)
            name += next((f" ({cell})" for cell in known), "")
        return (name, None) if self._source.made_by is MadeBy.PERSON else score_in(name)

    def _span(self, row: Row) -> Span | None:
        start, end, duration = self._at.start, self._at.end, self._at.duration
        window = self._layout.preset.window
        if start is None:
            if end is None:
                return None
            stop = row.seconds(end, "end")
            return checked_span(stop - window, stop)
        if self._at.verdict is not None and not (row.text(start) or row.text(end)):
            return None
        begins = row.seconds(start, "start in seconds")
        if end is not None:
            ends = row.seconds(end, "end")
        else:
            ends = begins + (row.seconds(duration, "duration") if row.text(duration) else window)
        if self._at.offset is not None and self._names_recordings:
            offset = row.seconds(self._at.offset, "File Offset")
            begins, ends = offset, offset + ends - begins
        return checked_span(begins, ends)

    def _band(self, row: Row) -> Span | None:
        at = self._at
        if at.low is not None:
            band = row.band(at.low, at.high)
            # Kaleidoscope's columns are in kHz in bat mode, and in Hz otherwise.
            if not band or band[1] >= _HIGHEST_KHZ or self._layout.preset.program != "Kaleidoscope":
                return band
        elif at.low_khz is None or not (band := row.band(at.low_khz, at.high_khz)):
            return None
        return band[0] * 1000, band[1] * 1000

    def _refuse_times_that_run_across_files(self, first_guess: int) -> None:
        """Times summed along a file sequence never go back; times within each file soon do."""
        guesses, starts = self._found.guesses, defaultdict(list)
        for number, start in guesses.table()[first_guess:][["audio", "start"]].tolist():
            starts[guesses.audio[number]].append(start)
        for one in self._selections.values():
            starts[one.audio].append(one.span[0])
        ranges = sorted((min(its), max(its)) for its in starts.values())
        if len(ranges) > 1 and all(before[1] < after[0] for before, after in pairwise(ranges)):
            raise UnreadableLabels(
                self._source.path,
                "it covers several recordings but has no “File Offset (s)” column, so "
                "its times cannot be placed. Add that measurement in Raven and save it again.",
            )


def _is_file_and_label(table: Table) -> bool:
    file, label, *others = table.top
    is_audacity = table.separator == "\t" and re.fullmatch(r"\d+[.,]\d+", file)
    is_label = verdict_meaning(label, "bird") is not None
    return bool(file) and is_label and table.is_first and not (any(others) or is_audacity)


def _read_headerless(table: Table, found: LabelFile) -> None:
    def read_row(row: Row) -> None:
        if not row.text(0) or row.text(2):
            raise BadRow("it is not a file name followed by a label")
        if row.text(1):
            found.verdicts.append(
                StatedLabel(row.number, AudioName(row.text(0)), None, row.text(1))
            )

    table.read(found, read_row, header=False)
