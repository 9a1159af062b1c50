"""A recording's events: where the model hears its target, in which band, and what it calls it."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.audio.reader import Audio
from birdcore.detection.events import STEP_SECONDS, STEPS_A_CLIP, curve_of, spans_in, steps_in
from birdcore.features.bands import FRAME_SECONDS, above_background, bands_in
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.heard import LEAST_NAMED
from birdcore.project.label import Label
from birdcore.project.recording import Recording
from birdcore.project.targets import BIRD
from birdcore.workflows.recording_audio import open_recording
from birdcore.workflows.score.worker import ScoringWorker, parts_of

_SHORTEST = 0.1  # seconds


class Event(NamedTuple):
    start: float  # seconds within the recording
    end: float
    low_hz: float | None
    high_hz: float | None
    score: float  # the curve's highest
    species: str = ""  # the species model's likeliest there, if it is expected
    species_score: float | None = None


class Events:
    """Times come from the stored curve. Bands need the audio, and are worked out when asked for.

    None lies in a clip that is removed, ruled out, or waiting to be reviewed blind.
    """

    def __init__(
        self, index: ClipIndex, recording: Recording, progress: Progress | None = None
    ) -> None:
        self.index, self.recording = index, recording
        self._rows, self._progress = index.rows_of_recording(recording.id), progress or Progress()
        self._banded: dict[int, list[Event]] = {}

    @cached_property
    def curve(self) -> np.ndarray:
        """A probability for each step; NaN where there is none to show."""
        curve = self._species_curve() if self.index.from_species_model else self._network_curve()
        hidden = self.index.awaits_blind_review(self._rows) | self.index.removed[self._rows]
        return np.where(self._by_step(hidden, len(curve)), np.float32("nan"), curve)

    @cached_property
    def spans(self) -> np.ndarray:
        """Start and end of each, in seconds."""
        return np.minimum(self._steps * STEP_SECONDS, self.recording.duration)

    @cached_property
    def species(self) -> list[tuple[str, float | None]]:
        """Of each span."""
        windows, names, scores = self._heard
        best = np.zeros(int(self.recording.duration // self._window) + 2)
        np.maximum.at(best, windows, scores)
        name_of = {
            w: name
            for w, name, score in zip(windows.tolist(), names, scores.tolist(), strict=True)
            if score == best[w]
        }
        found: list[tuple[str, float | None]] = []
        for start, end in self.spans.tolist():
            # A window that an event only grazes may be another bird's.
            slack = min(0.5, (end - start) / 2)
            first, last = int((start + slack) // self._window), int((end - slack) // self._window)
            window = first + int(best[first : max(last, first) + 1].argmax())
            found.append((name_of[window], float(best[window])) if best[window] else ("", None))
        return found

    def between(self, start: float, end: float) -> range:
        """The places in `spans` of those that reach into a stretch."""
        return range(
            self.spans[:, 1].searchsorted(start, "right"), self.spans[:, 0].searchsorted(end)
        )

    def with_bands(self, places: range | list[int]) -> Iterator[Event]:
        """A span with separate sounds in it gives an event for each."""
        if wanted := [place for place in places if place not in self._banded]:
            with open_recording(self.recording) as audio:
                decibels = lru_cache(3)(lambda clip: self._decibels(audio, clip))
                for place in wanted:
                    self._progress.check()
                    self._banded[place] = self._events_of(place, decibels)
        return (event for place in places for event in self._banded[place])

    def without_band(self, place: int) -> Event:
        score = float(np.nanmax(self.curve[slice(*self._steps[place])]))
        start, end = self.spans[place].round(3).tolist()
        return Event(start, end, None, None, round(score, 3), *self.species[place])

    def _events_of(self, place: int, decibels: Callable[[int], np.ndarray]) -> list[Event]:
        whole, parts = self.without_band(place), []
        for clip_id in self.recording.clips_between(whole.start, whole.end):
            clip = clip_id - self.recording.first_clip
            first, stop = (
                max(round((at - clip * CLIP_SECONDS) / FRAME_SECONDS), 0) for at in whole[:2]
            )
            parts.append(decibels(clip)[first : stop + 1])
        frames = np.concatenate(parts)
        bands = bands_in(frames, self.recording.rate) if len(frames) else []
        events = [whole._replace(low_hz=one.low_hz, high_hz=one.high_hz) for one in bands[:1]]
        for low, high, (first, stop) in bands[1:]:
            start = round(
                max(min(whole.start + first * FRAME_SECONDS, whole.end - _SHORTEST), 0), 3
            )
            end = round(
                min(max(whole.start + stop * FRAME_SECONDS, start + _SHORTEST), whole.end), 3
            )
            # The name goes with the strongest: nothing says that the others are the same bird.
            events.append(Event(start, end, low, high, whole.score))
        return events or [whole]

    def _decibels(self, audio: Audio, clip: int) -> np.ndarray:
        start, end = self.recording.bounds[clip].tolist()
        samples = audio.read_channel(start, end, audio.clearest_channel(start, end))
        return above_background(samples, audio.rate)

    @cached_property
    def _steps(self) -> np.ndarray:
        ruled_out = self._by_step(self.index.label[self._rows] == Label.ABSENT, len(self.curve))
        return spans_in(np.where(ruled_out, 0, self.curve), self.index.threshold)

    def _by_step(self, by_clip: np.ndarray, steps: int) -> np.ndarray:
        return by_clip[np.minimum(np.arange(steps) // STEPS_A_CLIP, len(by_clip) - 1)]

    def _network_curve(self) -> np.ndarray:
        project, recording = self.index.project, self.recording
        stamp = self.index.network_id
        if stamp is None or not (self.index.network_scores[1][self._rows] == stamp).any():
            return np.full(steps_in(recording.duration), np.nan, np.float32)
        if (levels := project.scores.levels(stamp, recording.id)) is None:
            open_recording(recording).close()  # a missing file fails before a model is loaded
            with ScoringWorker(project.models.get(stamp).load()) as worker:
                parts = []
                for part in parts_of(recording):
                    self._progress.check()
                    [scored] = worker([part])
                    if scored.error:
                        raise scored.error
                    parts.append(scored.levels)
            levels = np.frombuffer(b"".join(parts), np.uint8)
        return curve_of(levels)

    def _species_curve(self) -> np.ndarray:
        windows, _, scores = self._heard
        by_window = np.zeros(int(self.recording.duration // self._window) + 2, np.float32)
        by_window[windows] = scores
        steps = np.arange(steps_in(self.recording.duration))
        curve = by_window[((steps + 0.5) * STEP_SECONDS // self._window).astype(int)]
        return np.where(
            self._by_step(np.isnan(self.index.probability[self._rows]), len(curve)), np.nan, curve
        )

    @cached_property
    def _window(self) -> int:
        about = self.index.project.sounds.about()
        return about.window_seconds if about else CLIP_SECONDS

    @cached_property
    def _heard(self) -> tuple[np.ndarray, list[str], np.ndarray]:
        """Each window in which a species is heard, with its name and its clip's score."""
        index, heard, known = self.index, self.index.heard, self.index.known_sounds
        entries = heard.entries_of(self._rows)
        sounds = heard.sound_id[entries]
        if index.target == BIRD:
            wanted = known.is_bird[sounds] & (heard.probability[entries] >= LEAST_NAMED)
            wanted &= index.expected.of(heard.row[entries], sounds) != 0
            wanted &= ~np.isin(
                sounds,
                [known.ids.get(one.name.casefold(), 0) for one in index.project.targets.removed()],
            )
        else:
            wanted = sounds == known.ids.get(index.target.casefold(), -1)
        entries, windows = heard.windows_of(entries[wanted], self._rows.start)
        names = [known.by_id[one].name for one in heard.sound_id[entries].tolist()]
        return windows, names, heard.probability[entries].astype(float).round(4)
