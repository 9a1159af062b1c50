"""What the species model heard in every clip, as NumPy columns."""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from birdcore.project.clip_table import ClipTable
from birdcore.project.errors import DamagedProject
from birdcore.project.models import EARLIER_SPECIES_MODEL, IMPORTED, SPECIES_MODEL
from birdcore.project.species.embeddings import Embeddings, Measure
from birdcore.project.species.parts import BIRD_HEAD, UNREAD, Places
from birdcore.project.storage.columns import expand_ranges
from birdcore.species import windows
from birdcore.species.windows import CLIPS_A_PART

LEAST_NAMED = 0.25  # the score from which a species names an event, a tile or a row

_IMPORTED = -1  # in place of a classifier's id


class HeardInClip(NamedTuple):
    sound_id: int
    probability: float
    windows: list[int]  # those of its recording in which it is heard


class Heard:
    """An entry for each clip and sound that scores above the floor. It never changes.

    A clip's entries lie together, the likeliest first.
    """

    row: np.ndarray  # of the clip
    sound_id: np.ndarray
    probability: np.ndarray
    _windows: np.ndarray

    def __init__(self, clips: ClipTable) -> None:
        self._clips = clips
        self._last_id = 0
        self.classifier_id = np.zeros(len(clips), np.int32)  # by clip; 0 if it was not analysed
        self.bird_head = np.full(len(clips), np.nan, np.float32)  # see `BIRD_HEAD`
        self.likeliest_bird = np.full(len(clips), np.nan, np.float32)  # NaN if not analysed
        self._about = clips.project.sounds.about()
        self._imports = clips.project.suggestions.state()
        self._take_in_imported()

    def updated(self) -> Self:
        """With what has been stored since; itself if there is nothing."""
        project, other = self._clips.project, self
        with project.database.read():
            if project.sounds.about() != self._about or not self.has_the_imports():
                other = type(self)(self._clips)
            if news := list(project.named.since(other._last_id)):
                other = copy(other)
                other._take_in(news)
        return other

    def has_the_imports(self) -> bool:
        return self._clips.project.suggestions.state() == self._imports

    def of_clip(self, row: int, most: int | None = None) -> list[HeardInClip]:
        first, clips = int(self._first[row]), self._clips
        if not self.classifier_id[row]:
            return []
        place = row - clips.rows_of_recording(int(clips.recording_id[row])).start
        start = int(windows.first_window(place, self._about.window_seconds)) if self._about else 0
        return [
            HeardInClip(
                int(self.sound_id[entry]),
                float(self.probability[entry]),
                [start + bit for bit in range(8) if self._windows[entry] >> bit & 1],
            )
            for entry in range(first, first + int(self._count[row]))[:most]
        ]

    def entries_of(self, rows: slice) -> np.ndarray:
        return expand_ranges(self._first[rows], self._count[rows] * (self.classifier_id[rows] > 0))

    def windows_of(self, entries: np.ndarray, first_row: int) -> tuple[np.ndarray, np.ndarray]:
        """An entry, and a window of its recording, for each window in which it is heard."""
        places, bits = np.nonzero(self._windows[entries, None] >> np.arange(8) & 1)
        seconds = self._about.window_seconds if self._about else 1
        return entries[places], windows.first_window(
            self.row[entries[places]] - first_row, seconds
        ) + bits

    def scores(self, sound_id: int) -> np.ndarray:
        """By clip: 0 below the floor, and NaN if it was not analysed."""
        column = np.where(self.classifier_id > 0, np.float32(0), np.float32("nan"))
        entries = np.flatnonzero(self.sound_id == sound_id)
        column[self.row[entries]] = self.probability[entries]
        return column

    def stamps(self, target: str) -> np.ndarray:
        """By clip: the stamp of the head that gave a target's scores, or of the species model."""
        classifiers, about = self._clips.project.named.classifiers(), self._about
        stamps = np.zeros(max(classifiers, default=0) + 2, np.int32)
        stamps[_IMPORTED] = IMPORTED
        for number, classifier in classifiers.items():
            current = about is not None and classifier.model == about.id
            own = SPECIES_MODEL if current else EARLIER_SPECIES_MODEL
            stamps[number] = classifier.heads.get(target, own)
        return stamps[self.classifier_id]

    def is_current(self) -> np.ndarray:
        """By clip: whether it was analysed, and by the model that the project now has."""
        classifiers, about = self._clips.project.named.classifiers(), self._about
        current = np.zeros(max(classifiers, default=0) + 2, bool)
        current[[one for one, its in classifiers.items() if about and its.model == about.id]] = True
        return current[self.classifier_id]

    @property
    def is_imported(self) -> np.ndarray:
        """By clip: its entries are another program's, as our own model has not analysed it."""
        return self.classifier_id == _IMPORTED

    def _take_in_imported(self) -> None:
        clip_ids, sounds, scores = self._clips.project.suggestions.scores()
        order = np.lexsort((-scores, clip_ids))
        order = order[self._clips.contains(clip_ids[order])]
        order = order[
            np.sort(np.unique(clip_ids[order] << 16 | sounds[order], return_index=True)[1])
        ]
        self.row, self.probability = self._clips.rows(clip_ids[order]), scores[order]
        self.sound_id, self._windows = sounds[order].astype(np.uint16), np.zeros(len(order), "u1")
        self.classifier_id[self.row] = _IMPORTED
        self._find_each_clips_entries()

    def _find_each_clips_entries(self) -> None:
        starts = np.flatnonzero(np.r_[True, self.row[1:] != self.row[:-1]][: len(self.row)])
        self._first, self._count = np.zeros((2, len(self.classifier_id)), np.int32)
        self._first[self.row[starts]] = starts
        self._count[self.row[starts]] = np.diff(starts, append=len(self.row))

    def _take_in(self, news: list[tuple[int, Places, np.ndarray, np.ndarray]]) -> None:
        classifier_id, bird_head = self.classifier_id.copy(), self.bird_head.copy()
        likeliest, is_bird = self.likeliest_bird.copy(), self._clips.project.sounds.known().is_bird
        columns = [(self.row, self.sound_id, self.probability, self._windows)]
        replaced = np.zeros(len(classifier_id), bool)
        for self._last_id, places, counts, entries in news:
            first_rows, clips = rows_of_parts(self._clips, places)
            rows = expand_ranges(first_rows, clips)
            replaced[rows], bird_head[rows], likeliest[rows] = True, np.nan, 0
            classifier_id[rows] = np.repeat(places.classifier_ids, clips)
            if not clips.all():
                entries, counts = entries[np.repeat(clips > 0, counts)], counts * (clips > 0)
            row = np.repeat(first_rows.astype(np.int32), counts) + entries["clip"]
            if len(row) and row.max() >= len(classifier_id):
                raise DamagedProject(self._clips.project.folder, "its species do not fit its clips")
            classifier_id[row[entries["sound"] == UNREAD]] = 0
            if (own := entries["sound"] == BIRD_HEAD).any():
                bird_head[row[own]] = entries["probability"][own]
                row, entries = row[~own], entries[~own]
            birds = is_bird.take(entries["sound"], mode="clip")
            np.maximum.at(likeliest, row, entries["probability"] * birds)
            columns.append((row, entries["sound"], entries["probability"], entries["windows"]))
        if (self._count[replaced] > 0).any():
            kept = ~replaced[self.row]
            columns[0] = tuple(column[kept] for column in columns[0])
        if (removed := self._clips.removed).any():
            columns = [tuple(one[~removed[group[0]]] for one in group) for group in columns]
            classifier_id[removed] = 0
        self.row, self.sound_id, self.probability, self._windows = map(
            np.concatenate, zip(*columns, strict=True)
        )
        self._find_each_clips_entries()
        likeliest[classifier_id <= 0] = np.nan
        self.classifier_id, self.bird_head, self.likeliest_bird = (
            classifier_id,
            bird_head,
            likeliest,
        )


def rows_of_parts(clips: ClipTable, places: Places) -> tuple[np.ndarray, np.ndarray]:
    """The row of each part's first clip, and how many it has; none if its recording is not here."""
    first_rows, counts = clips.spans_of(places.recording_ids)
    before = places.parts * CLIPS_A_PART
    return first_rows + before, np.clip(counts - before, 0, CLIPS_A_PART)


def clips_of_windows(
    places: Places, clip_counts: np.ndarray, seconds: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each window of these parts: its clip within the part, and its place within the clip."""
    window = expand_ranges(np.zeros_like(places.windows), places.windows)
    clip = windows.clip_of_window(window, np.repeat(clip_counts, places.windows), seconds)
    return clip, window - windows.first_window(clip, seconds)


def highest_by_clip(clips: ClipTable, measure: Measure) -> np.ndarray:
    """The most that one number of a window's embedding reaches in each clip; NaN if it has none."""
    project, highest = clips.project, np.full(len(clips), np.nan, np.float32)
    places, about = project.named.places(), project.sounds.about()
    places = places.only(rows_of_parts(clips, places)[1] > 0)
    if about and len(places.positions):
        first_rows, counts = rows_of_parts(clips, places)
        values = project.named.measure(places, measure)[:, 0]
        within = expand_ranges(np.zeros_like(counts), counts)
        starts = np.repeat(places.windows.cumsum() - places.windows, counts)
        starts += windows.first_window(within, about.window_seconds)
        highest[expand_ranges(first_rows, counts)] = np.fmax.reduceat(values, starts)
        highest[clips.removed] = np.nan
    return highest


class ClipWindows(NamedTuple):
    """The windows of some clips that have sound, and whose embeddings are there."""

    embeddings: Embeddings
    clip: np.ndarray  # ascending places among the clips that were asked for
    start: np.ndarray  # seconds within the recording
    clips: int

    def highest(self, values: np.ndarray) -> np.ndarray:
        """From a row for each window to one for each clip; NaN for a clip that has none."""
        highest = np.full((self.clips, *values.shape[1:]), np.nan, np.float32)
        if len(starts := np.flatnonzero(np.diff(self.clip, prepend=-1))):
            highest[self.clip[starts]] = np.maximum.reduceat(values, starts)
        return highest

    def means(self, values: np.ndarray) -> np.ndarray:
        """From a row for each window to one for each clip that has any."""
        _, starts, counts = np.unique(self.clip, return_index=True, return_counts=True)
        return np.add.reduceat(values, starts) / counts[:, None].astype(np.float32)


def windows_of_clips(clips: ClipTable, rows: np.ndarray) -> ClipWindows:
    project, places = clips.project, clips.project.named.places()
    file, about = project.named.file(), project.sounds.about()
    assert about
    first_rows, counts = rows_of_parts(clips, places)
    part_of_row = np.full(len(clips), -1, np.int32)
    part_of_row[expand_ranges(first_rows, counts)] = np.repeat(np.arange(len(counts)), counts)
    asked = np.flatnonzero(part_of_row[rows] >= 0)
    part, seconds = part_of_row[rows[asked]], about.window_seconds
    within = rows[asked] - first_rows[part]
    first, stop = (windows.first_window(within + step, seconds) for step in (0, 1))
    sizes = np.where(within + 1 == counts[part], places.windows[part], stop) - first
    embeddings = file.at(expand_ranges(places.positions[part] + first, sizes))
    before = windows.first_window(places.parts[part] * CLIPS_A_PART, seconds)
    starts, sounding = expand_ranges(before + first, sizes) * seconds, embeddings.scale > 0
    return ClipWindows(
        embeddings.only(sounding), np.repeat(asked, sizes)[sounding], starts[sounding], len(rows)
    )
