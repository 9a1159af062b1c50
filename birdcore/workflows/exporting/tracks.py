"""The exports that other programs draw over the audio: Raven tables and Audacity label tracks."""

import io
import math
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.errors import BirdcoreError
from birdcore.formats import audacity, raven
from birdcore.formats.csv_writer import text_output
from birdcore.formats.records import Region
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import Recording, State
from birdcore.workflows.exporting.boxes import boxes_that_count
from birdcore.workflows.exporting.events import each_recordings_events
from birdcore.workflows.exporting.tables import older_scores
from birdcore.workflows.places import file_names, filling
from birdcore.workflows.viewing.events import Event

# Not the names that Raven and Audacity suggest, so a person's own files are never replaced.
_ENDINGS = {"raven": ".BirdGUI.selections.txt", "audacity": ".BirdGUI.labels.txt"}


Track = tuple[Recording, list[Region]]


class Tracks:
    """Each recording's boxes, labelled clips, and events in the clips that the model detects."""

    def __init__(
        self, project: Project, index: ClipIndex, format: str, progress: Progress, with_model: bool
    ) -> None:
        self.left_out = older_scores(index) if with_model else []
        self._format = format
        self._index = index
        self._progress = progress
        self._recordings = project.recordings.all()
        wanted = (index.label != Label.NONE) | (
            with_model & (index.model_verdicts() == Label.PRESENT)
        )
        self._rows = np.flatnonzero(wanted)
        self._clip_ids = index.clip_id[self._rows]
        self._words = {int(label): label.word(index.target) for label in Label}
        self._boxes: dict[int, list[Box]] = defaultdict(list)
        for box in boxes_that_count(index):
            self._boxes[box.recording_id].append(box)

    def write_folder(self, folder: Path) -> int:
        """One file for each recording with anything to show. Returns how many."""
        names = file_names(self._recordings)
        written, refreshing = 0, folder.is_dir()
        with filling(self._index.project, folder) as scratch:
            make_folder = cache(lambda name: (scratch / name).mkdir(parents=True, exist_ok=True))
            for recording, regions in self._tracks():
                name = names[recording.id] + _ENDINGS[self._format]
                # An earlier export must not go on showing what has since been taken back.
                if regions or (refreshing and (folder / name).exists()):
                    make_folder(name.rpartition("/")[0])
                    self._write(
                        text := io.StringIO(newline=os.linesep), iter([(recording, regions)])
                    )
                    (scratch / name).write_bytes(text.getvalue().encode(errors="backslashreplace"))
                    written += 1
        return written

    def write_file(self, path: Path | None) -> None:
        tracks: Iterator[Track] = (track for track in self._tracks() if track[1])
        first = list(islice(tracks, 2))
        if self._format == "audacity" and len(first) > 1:
            raise BirdcoreError(
                "An Audacity label file is about one recording, and there are several. "
                "Give a folder to write to."
            )
        if self._format == "raven" and len(first) > 1:
            tracks, first = filter(self._can_be_opened, chain(first, tracks)), []
        with text_output(path, for_spreadsheets=False) as stream:
            self._write(stream, chain(first, tracks))

    def _can_be_opened(self, track: Track) -> bool:
        """Raven cannot open a table of several files if one of them is missing."""
        if track[0].state != State.OK:
            self.left_out.append(f"{track[0].path} is missing; relink it, or export to a folder")
        return track[0].state == State.OK

    def _write(self, stream: TextIO, tracks: Iterator[Track]) -> None:
        if self._format == "raven":
            sounds = (
                raven.SoundFile(one.path, one.duration, one.rate, marks) for one, marks in tracks
            )
            raven.write(stream, sounds, self._index.target)
        else:
            audacity.write(
                stream, (mark for _, marks in tracks for mark in marks), self._index.target
            )

    def _tracks(self) -> Iterator[Track]:
        index, unlabelled = self._index, self._rows[self._index.label[self._rows] == Label.NONE]
        guessed = set(np.unique(index.recording_id[unlabelled]).tolist())
        heard = [one for one in self._recordings if one.id in guessed and one.state == State.OK]
        found, with_events = (
            iter(each_recordings_events(index, heard, self._progress)),
            {one.id for one in heard},
        )
        for done, recording in enumerate(self._recordings):
            if done % 64 == 0 or recording.id in with_events:
                self._progress.report("Writing recordings", done, len(self._recordings))
            boxes = (_box_region(box, recording) for box in self._boxes.get(recording.id, ()))
            clips = list(self._clip_regions(recording))
            if recording.id in with_events and (events := next(found)):
                clips = self._with_events(clips, events, recording)
            yield recording, sorted(chain(clips, boxes), key=lambda region: region.start)

    def _with_events(
        self, clips: list[Region], events: list[Event], recording: Recording
    ) -> list[Region]:
        """In place of the model's clips. One in which the curve shows nothing stays whole."""
        guesses = {int(one.start // CLIP_SECONDS): one for one in clips if one.source == "model"}
        regions, met = [one for one in clips if one.source != "model"], set()
        for one in events:
            places = {clip - recording.first_clip for clip in recording.clips_between(*one[:2])}
            if places & guesses.keys():
                band = (
                    None if one.low_hz is None or one.high_hz is None else (one.low_hz, one.high_hz)
                )
                text = self._words[Label.PRESENT]
                regions.append(Region(one.start, one.end, text, "model", band, one.score))
                met |= places
        return regions + [guess for place, guess in guesses.items() if place not in met]

    def _clip_regions(self, recording: Recording) -> Iterator[Region]:
        ids, index, rate = recording.clip_ids, self._index, recording.rate
        at = self._rows[slice(*self._clip_ids.searchsorted((ids.start, ids.stop)))]
        columns = (index.start, index.end, index.label, index.accepted, index.probability)
        for start, end, label, accepted, score in zip(
            *(one[at].tolist() for one in columns), strict=True
        ):
            text = self._words[label] or self._words[Label.PRESENT]
            source = "model" if label == Label.NONE else "accepted" if accepted else "person"
            known = None if math.isnan(score) else score
            yield Region(start / rate, end / rate, text, source, None, known)


def _box_region(box: Box, recording: Recording) -> Region:
    has_band = box.low_hz is not None or box.high_hz is not None
    band = (box.low_hz or 0.0, box.high_hz or recording.rate / 2) if has_band else None
    return Region(box.start, box.end, box.tag, "box", band)
