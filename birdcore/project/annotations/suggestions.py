"""Another program's detections. They can be reviewed like our own, and are never labels."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from birdcore.project.annotations.actions import Actions
from birdcore.project.settings import Memos
from birdcore.project.species.sounds import Sounds
from birdcore.project.storage.columns import ID_LIST, numbers
from birdcore.project.storage.conditions import CLIP_OF_REGION, IN_FORCE, Span, reaching
from birdcore.project.storage.database import Database
from birdcore.species.names import Sound

_COLUMNS = ("recording_id", "start", "stop", "low_hz", "high_hz", "text", "confidence", "source")
_ROWS_A_READ = 200_000
_NAMED_UP_TO = "suggestions named up to"


class Suggestion(NamedTuple):
    recording_id: int
    start: float  # seconds within the recording
    end: float
    low_hz: float | None = None
    high_hz: float | None = None
    text: str = ""
    confidence: float | None = None
    source: str = ""  # such as BirdNET


class Suggestions:
    def __init__(self, database: Database, actions: Actions, sounds: Sounds) -> None:
        self._database, self._sounds = database, sounds
        self._actions = actions

    def all(self, recording_id: int | None = None, during: Span | None = None) -> list[Suggestion]:
        where = "" if recording_id is None else f"AND recording_id = {int(recording_id)}"
        where += f" AND {reaching(during)}" if during else ""
        rows = self._database.rows(
            f"SELECT DISTINCT {', '.join(_COLUMNS)} "
            f"FROM suggestions WHERE {IN_FORCE} {where} ORDER BY recording_id, start"
        )
        return [Suggestion(*row) for row in rows]

    def add(self, suggestions: Iterable[Suggestion]) -> None:
        rows = ((int(one.recording_id), *one[1:]) for one in suggestions)
        self._actions.record("Suggestions", "suggestions", _COLUMNS, rows)

    def clips_with(self, matches: Callable[[str], bool]) -> np.ndarray:
        """Ids of the clips with a suggestion whose text matches."""
        texts = [text for (text,) in self._database.rows("SELECT text FROM suggested_sounds")]
        if not (wanted := list(filter(matches, (*texts, *self.unnamed_texts())))):
            return np.zeros(0, np.int64)
        sql = (
            f"SELECT group_concat({CLIP_OF_REGION}) FROM suggestions CROSS JOIN recordings "
            f"ON recordings.id = recording_id WHERE text IN {ID_LIST} AND {IN_FORCE}"
        )
        return numbers(self._database.value(sql, json.dumps(wanted)))

    def state(self) -> tuple[int, ...]:
        """Changes whenever `scores` would."""
        undone = self._database.rows(
            "SELECT id FROM actions WHERE state IN ('undone', 'abandoned') "
            "AND EXISTS (SELECT 1 FROM suggestions WHERE action_id = actions.id)"
        )
        return Memos(self._database).get(_NAMED_UP_TO, 0), *(one for (one,) in undone)

    def unnamed_texts(self) -> list[str]:
        sql = "SELECT DISTINCT text FROM suggestions WHERE id > ?"
        return [
            text for (text,) in self._database.rows(sql, Memos(self._database).get(_NAMED_UP_TO, 0))
        ]

    def name(self, sounds: Mapping[str, Sound | None]) -> None:
        """Say which sound each of `unnamed_texts` is."""
        with self._database.write() as connection:
            for sound in set(filter(None, sounds.values())):
                self._sounds.add(sound)
            connection.executemany(
                "REPLACE INTO suggested_sounds (text, sound_id) "
                "VALUES (?, (SELECT id FROM sounds WHERE name = ?))",
                ((text, sound and sound.name) for text, sound in sounds.items()),
            )
            Memos(self._database).set(
                _NAMED_UP_TO, self._database.value("SELECT max(id) FROM suggestions")
            )

    def scores(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Clip id, sound id and score, of those that have a species and a score from 0 to 1."""
        last, found = self.state()[0], [np.zeros(0, np.int64)]
        sql = (
            f"SELECT group_concat((({CLIP_OF_REGION}) << 32) "
            "+ (sound_id << 16) + CAST(confidence * 10000 + 0.5 AS INTEGER)) "
            "FROM suggestions CROSS JOIN suggested_sounds USING (text) "
            "CROSS JOIN recordings ON recordings.id = recording_id "
            "WHERE suggestions.id > ? AND suggestions.id <= ? "
            f"AND sound_id AND confidence BETWEEN 0 AND 1 AND {IN_FORCE}"
        )
        for first in range(0, last, _ROWS_A_READ):
            found.append(numbers(self._database.value(sql, first, first + _ROWS_A_READ)))
        codes = np.concatenate(found)
        return codes >> 32, codes >> 16 & 0xFFFF, ((codes & 0xFFFF) / 10_000).astype(np.float32)
