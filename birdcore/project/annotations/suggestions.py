"""Another program's detections. They are shown on the spectrogram and are never labels."""

from collections.abc import Iterable
from typing import NamedTuple

from birdcore.project.annotations.actions import IN_FORCE, Actions
from birdcore.project.storage.database import Database

_COLUMNS = ("recording_id", "start", "stop", "low_hz", "high_hz", "text", "confidence", "source")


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
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database = database
        self._actions = actions

    def all(self, recording_id: int | None = None) -> list[Suggestion]:
        where = "" if recording_id is None else f"AND recording_id = {int(recording_id)}"
        rows = self._database.rows(
            f"SELECT DISTINCT {', '.join(_COLUMNS)} "
            f"FROM suggestions WHERE {IN_FORCE} {where} ORDER BY recording_id, start"
        )
        return [Suggestion(*row) for row in rows]

    def add(self, suggestions: Iterable[Suggestion]) -> None:
        rows = ((int(one.recording_id), *one[1:]) for one in suggestions)
        self._actions.record("Suggestions", "suggestions", _COLUMNS, rows)
