"""Write a project's labels and scores out. An export appears whole or not at all."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.formats import history
from birdcore.formats.csv_writer import save_csv, text_output, write_csv
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.review.filters import ClipFilter, within
from birdcore.workflows.bulk import without_collecting
from birdcore.workflows.exporting import boxes, events, species
from birdcore.workflows.exporting import tables as export_tables
from birdcore.workflows.exporting.audio import write_clips
from birdcore.workflows.exporting.tracks import Tracks
from birdcore.workflows.places import check_destination, explaining_write_errors


class ExportFormat(StrEnum):
    CSV = "csv"
    RAVEN = "raven"
    AUDACITY = "audacity"
    DCASE = "dcase"
    KAGGLE = "kaggle"
    HISTORY = "history"
    WAV = "wav"
    BOXES = "boxes"
    BOX_WAV = "box-wav"
    EVENTS = "events"
    DETECTIONS = "detections"
    OCCUPANCY = "occupancy"
    DARWIN_CORE = "darwin-core"
    EBIRD = "ebird"


_OF_ALL_SPECIES = {
    ExportFormat.DETECTIONS: species.export_detections,
    ExportFormat.OCCUPANCY: species.export_occupancy,
    ExportFormat.DARWIN_CORE: species.export_darwin_core,
    ExportFormat.EBIRD: species.export_ebird,
}
DEFAULT_PADDING = 0.5
WHOLE_PROJECT = (ExportFormat.HISTORY, ExportFormat.KAGGLE)  # these take no scope


@dataclass(frozen=True)
class Exported:
    files: int = 1
    left_out: list[str] = field(default_factory=list)


@without_collecting()
def export(
    project: Project,
    format: ExportFormat | str = ExportFormat.CSV,
    output: Path | str | None = None,
    *,
    target: str = BIRD,
    clip_ids: Iterable[int] | None = None,
    with_model: bool | None = None,
    sample: Path | None = None,
    scope: ClipFilter | None = None,
    names: Collection[str] = (),
    padding: float = DEFAULT_PADDING,
    progress: Progress | None = None,
) -> Exported:
    """Write to a file or folder, or to standard output if `output` is None.

    `raven` and `audacity` write a file per recording if `output` is a folder or has no extension.
    `clip_ids` limits `csv` and `wav`; without it `wav` takes the clips labelled present.
    `with_model` adds the model's verdicts on unlabelled clips: by default it does for `raven` and
    `audacity`, and not for `dcase`. `sample` is a Kaggle sample submission to follow.
    `scope` limits it to some sites and dates. `names` chooses the boxes for `boxes` and `box-wav`,
    which adds `padding` seconds on each side.
    """
    format, progress = ExportFormat(format), progress or Progress()
    path = None if output is None else Path(output)
    if path:
        check_destination(project, path)
    if format in WHOLE_PROJECT and scope not in (None, ClipFilter()):
        raise BirdcoreError(
            f"The {format} export is of the whole project. Drop the sites and dates."
        )
    project.actions.deliver()
    with explaining_write_errors(path):
        if format is ExportFormat.HISTORY:
            save_csv(path, history.HEADER, export_tables.history_rows(project, progress))
            return Exported()
        index = within(ClipIndex(project, target), scope)
        if format in _OF_ALL_SPECIES:
            return Exported(*_OF_ALL_SPECIES[format](index, path, progress))
        if format is ExportFormat.BOXES:
            save_csv(
                path,
                boxes.HEADER,
                boxes.box_rows(index, boxes.boxes_that_count(index, names), progress),
            )
            return Exported()
        if format is ExportFormat.BOX_WAV:
            chosen = boxes.boxes_that_count(index, names)
            return Exported(*boxes.write_boxes(index, chosen, path, padding, progress))
        if format is ExportFormat.EVENTS:
            left_out = export_tables.older_scores(index)
            save_csv(path, events.HEADER, events.event_rows(index, progress, left_out))
            return Exported(left_out=left_out)
        if format is ExportFormat.CSV:
            write_clips_csv(project, index, clip_ids, path, progress=progress)
            return Exported()
        if format is ExportFormat.WAV:
            return _export_audio(project, index, clip_ids, path, progress)
        if format is ExportFormat.DCASE:
            _save_for_scripts(
                path, *export_tables.dcase_table(project, index, with_model=bool(with_model))
            )
            return Exported(left_out=export_tables.older_scores(index) if with_model else [])
        if format is ExportFormat.KAGGLE:
            header, rows, left_out = export_tables.kaggle_table(project, index, sample)
            _save_for_scripts(path, header, rows)
            return Exported(left_out=left_out)
        tracks = Tracks(project, index, format, progress, with_model is not False)
        if path and (path.is_dir() or not path.suffix):
            return Exported(tracks.write_folder(path), tracks.left_out)
        tracks.write_file(path)
        return Exported(left_out=tracks.left_out)


def write_clips_csv(
    project: Project,
    index: ClipIndex,
    clip_ids: Iterable[int] | None = None,
    output: Path | None = None,
    *,
    blind: bool = False,
    progress: Progress | None = None,
) -> None:
    """The `csv` export of these clips, in this order. `blind` is for a list to be reviewed."""
    rows = np.flatnonzero(~index.removed) if clip_ids is None else _rows(index, clip_ids)
    table = export_tables.clip_rows(project, index, rows, progress or Progress(), blind=blind)
    save_csv(output, export_tables.CLIP_HEADER, table)


def _export_audio(
    project: Project,
    index: ClipIndex,
    clip_ids: Iterable[int] | None,
    folder: Path | None,
    progress: Progress,
) -> Exported:
    if folder is None:
        raise BirdcoreError("Clips are written as files. Give a folder to write to.")
    present = np.flatnonzero(index.label == Label.PRESENT)
    rows = present if clip_ids is None else _rows(index, clip_ids)
    if not len(rows):
        raise BirdcoreError("There are no such clips to export. Label or select some first.")
    return Exported(*write_clips(project, index, rows, folder, progress))


def _rows(index: ClipIndex, clip_ids: Iterable[int]) -> np.ndarray:
    ids = np.fromiter(clip_ids, np.int64)
    return index.rows(ids[index.contains(ids)] if index.scope else ids)


def _save_for_scripts(path: Path | None, header: Sequence[str], rows: list[Sequence]) -> None:
    """A challenge's scripts trip over a byte-order mark, so it goes in only for accents."""
    has_accents = not all(str(cell).isascii() for row in rows for cell in row)
    with text_output(path, for_spreadsheets=has_accents) as stream:
        write_csv(stream, header, rows)
