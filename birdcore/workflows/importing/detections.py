"""Other programs' detections on their way in, as columns: a season has millions."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from birdcore.formats.records import GUESS, AudioName, LabelFile, Unused
from birdcore.formats.words import named_in
from birdcore.progress import Progress
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.storage.columns import storable

_AT_ONCE = 20_000


class Detections:
    """Rows of `GUESS`, in which `audio` is a recording's id and `row` the number of a program."""

    def __init__(self) -> None:
        self._tables = [np.zeros(0, GUESS)]
        self._texts: dict[str, int] = {}
        self._kept: np.ndarray | None = None  # in order

    def add(self, file: LabelFile, recordings: Mapping[AudioName, Recording]) -> list[Unused]:
        """It takes over the file's own table. Returns the rows that lie beyond their recording."""
        table, owners = file.guesses.table(), [recordings.get(name) for name in file.guesses.audio]
        if not len(table):
            return []
        lengths = np.array([one.duration if one else np.nan for one in owners])[table["audio"]]
        late = table[["row", "start"]][table["start"] >= lengths].tolist()
        ids = np.array([one.id if one else 0 for one in owners], np.int32)
        table["audio"] = np.where(table["start"] < lengths, ids[table["audio"]], 0)
        table["end"] = np.fmin(table["end"], lengths)
        table["text"] = np.array(list(map(self._number, file.guesses.texts)), np.int32)[
            table["text"]
        ]
        table["row"] = self._number(file.format)
        self._tables.append(table)
        reason = "it starts at {:g} s, after the end of its recording"
        return [Unused(file.path, row, reason.format(start)) for row, start in late]

    def new_to(
        self, project: Project, recordings: Mapping[int, Recording], progress: Progress
    ) -> "Detections":
        """Compared as exports write them, so that one which went out and came back is not new."""
        if len(self._tables) > 1:
            self._tables = (
                self._tables[1:] if len(self._tables) == 2 else [np.concatenate(self._tables)]
            )
        table = self._tables[0]
        order = np.argsort(table["audio"], kind="stable").astype(np.int32)
        owners, starts = np.unique(table["audio"][order], return_index=True)
        kept = [np.zeros(0, np.int32)]
        for done, (owner, rows) in enumerate(
            zip(owners.tolist(), np.split(order, starts[1:]), strict=False)
        ):
            if done % 64 == 0:
                progress.report("Comparing with the project's suggestions", done, len(owners))
            if owner:
                stored = project.suggestions.all(owner)
                had = np.array(
                    [(0, 0, self._texts.get(one.text, -1), *one[1:5], 0) for one in stored], GUESS
                )
                keys = _keys(np.concatenate([had, table[rows]]), recordings[owner].rate / 2)
                firsts = np.sort(np.unique(keys, return_index=True)[1]) - len(had)
                kept.append(rows[firsts[firsts >= 0]])
        new = Detections()
        new._tables, new._texts, new._kept = [table], self._texts, np.concatenate(kept)
        return new

    def __len__(self) -> int:
        if self._kept is not None:
            return len(self._kept)
        return sum(int(np.count_nonzero(table["audio"])) for table in self._tables)

    def __iter__(self) -> Iterator[Suggestion]:
        assert self._kept is not None
        texts = np.array(list(self._texts), object)
        for first in range(0, len(self._kept), _AT_ONCE):
            some = self._tables[0][self._kept[first : first + _AT_ONCE]]
            low, high, score = (
                np.where(np.isfinite(some[name]), some[name].astype(object), None)
                for name in ("low", "high", "score")
            )
            columns: tuple[Any, ...] = (
                some["audio"],
                some["start"],
                some["end"],
                low,
                high,
                texts[some["text"]],
                score,
                texts[some["row"]],
            )
            yield from map(
                Suggestion._make, zip(*(column.tolist() for column in columns), strict=True)
            )

    def _number(self, text: str) -> int:
        return self._texts.setdefault(storable(" ".join(text.split())), len(self._texts))


def _keys(table: np.ndarray, nyquist: float) -> np.ndarray:
    times = (np.round(np.round(table[name], 6) * 1000) for name in ("start", "end"))
    low, high = np.nan_to_num(table["low"]), np.nan_to_num(table["high"], nan=nyquist)
    hertz = (np.round(np.minimum(one, nyquist) * 10) for one in (low, high))
    return np.column_stack([table["text"], *times, *hertz]).astype(np.int64).view("V40").ravel()


def name_suggestions(project: Project) -> None:
    """Find the species in the texts of new suggestions, so that they can be reviewed."""
    if texts := project.suggestions.unnamed_texts():
        found = {text: named_in(text, project.sounds.find).sounds for text in texts}
        project.suggestions.name(
            {text: sounds[0] if sounds else None for text, sounds in found.items()}
        )
