"""People's boxes: a row each, or a sound file each."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from birdcore.audio.clips import CLIP_SECONDS
from birdcore.audio.errors import UnreadableAudio
from birdcore.errors import BirdcoreError
from birdcore.features.bands import Measured
from birdcore.progress import Progress
from birdcore.project.annotations.boxes import Box
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.recording import Recording
from birdcore.workflows.boxes.measuring import measure_box
from birdcore.workflows.boxes.naming import BoxNames
from birdcore.workflows.exporting.audio import check_apart_from_audio, write_wav
from birdcore.workflows.exporting.tables import times_within
from birdcore.workflows.parallel import ordered_map
from birdcore.workflows.places import file_names, filling
from birdcore.workflows.recording_audio import open_recording

HEADER = (
    *("path", "start", "end", "low_hz", "high_hz", "name", "scientific_name", "common_name"),
    *("duration", "peak_hz", "db_above_background", "site", "recorded_at", "annotator"),
)
MOST_PADDING = 60


def boxes_that_count(index: ClipIndex, names: Collection[str] = ()) -> list[Box]:
    """Those whose middles are not removed; with `names`, those called one of them."""
    wanted = {name.strip().casefold() for name in names}
    boxes = [box for box in index.project.boxes.all() if not wanted or box.tag.casefold() in wanted]
    firsts, counts = index.spans_of(np.array([box.recording_id for box in boxes], int))
    middles = np.array([(box.start + box.end) / 2 // CLIP_SECONDS for box in boxes], int)
    kept = counts > 0
    kept[kept] = ~index.removed[(firsts + middles.clip(0, counts - 1))[kept]]
    return [box for box, keep in zip(boxes, kept.tolist(), strict=True) if keep]


def box_rows(
    index: ClipIndex, boxes: Sequence[Box], progress: Progress
) -> Iterator[Sequence[object]]:
    names, groups = BoxNames(index.project), _by_recording(index, boxes)
    sites = {site.id: site.name for site in index.project.sites.all()}
    measured = zip(groups, ordered_map(_measured, groups, progress), strict=True)
    for done, ((recording, its), figures) in enumerate(measured):
        progress.report("Measuring boxes", done, len(groups))
        times = times_within(index, recording, [box.start for box in its])
        for box, figure, time in zip(its, figures, times, strict=True):
            meant = names.meaning(box.tag, recording)
            is_sure = meant.species and meant.labels[meant.species.name] == Label.PRESENT
            yield (
                *(
                    recording.path_text,
                    round(box.start, 6),
                    round(box.end, 6),
                    box.low_hz,
                    box.high_hz,
                ),
                *(box.tag, *(meant.species[:2] if meant.species and is_sure else ("", ""))),
                *(round(box.end - box.start, 6), *(figure or (None, None))),
                *(sites[recording.site_id], time, box.annotator),
            )


def write_boxes(
    index: ClipIndex, boxes: Sequence[Box], folder: Path | None, padding: float, progress: Progress
) -> tuple[int, list[str]]:
    """Returns how many were written, and what was left out. No file is ever replaced."""
    if folder is None:
        raise BirdcoreError("Boxes are written as files. Give a folder to write to.")
    if not boxes:
        raise BirdcoreError("There are no such boxes to export.")
    if not 0 <= padding <= MOST_PADDING:
        raise BirdcoreError(f"The padding can be 0 to {MOST_PADDING} s.")
    groups, names = _by_recording(index, boxes), file_names(index.project.recordings.all())
    check_apart_from_audio(index.project, folder, (names[one.id] for one, _ in groups))
    written, left_out = 0, []
    with filling(index.project, folder) as scratch:
        for recording, its in groups:
            try:
                with open_recording(recording) as audio:
                    for box in its:
                        progress.report("Writing boxes", written, len(boxes))
                        name = _free_name(scratch, names[recording.id], box)
                        start, stop = (
                            round(at * audio.rate)
                            for at in (box.start - padding, box.end + padding)
                        )
                        if (folder / name).exists():
                            left_out.append(f"{folder / name} is already there")
                        elif len(samples := audio.read(start, stop, exact_dtype=True)):
                            write_wav(scratch / name, samples, recording)
                            written += 1
            except UnreadableAudio as error:
                left_out.append(f"{recording.path}: {error}")
    return written, left_out


def _free_name(folder: Path, recording: str, box: Box) -> str:
    words = re.sub(r"\W+", "-", box.tag).strip("-").encode()[:16].decode(errors="ignore") or "box"
    stem, number = f"{recording}_{box.start:08.2f}s_{words}", 1
    while (folder / (name := f"{stem}{f'-{number}' * (number > 1)}.wav")).exists():
        number += 1
    return name


def _by_recording(index: ClipIndex, boxes: Sequence[Box]) -> list[tuple[Recording, list[Box]]]:
    recordings = index.project.recordings.get_many({box.recording_id for box in boxes})
    return [
        (recordings[one], list(its)) for one, its in groupby(boxes, lambda box: box.recording_id)
    ]


def _measured(group: tuple[Recording, list[Box]]) -> list[Measured | None]:
    recording, boxes = group
    try:
        with open_recording(recording) as audio:
            return [measure_box(audio, box) for box in boxes]
    except UnreadableAudio:
        return [None] * len(boxes)
