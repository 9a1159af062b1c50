"""The exports that are about all species at once."""

from pathlib import Path

from birdcore.errors import BirdcoreError
from birdcore.formats.csv_writer import save_csv, text_output, write_csv
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.results.community.histories import save_histories
from birdcore.workflows.exporting import detections, records
from birdcore.workflows.places import filling
from birdcore.workflows.species.community import community_of

Outcome = tuple[int, list[str]]  # files written, and what was left out


def export_detections(index: ClipIndex, path: Path | None, progress: Progress) -> Outcome:
    rows = detections.detection_rows(index, community_of(index), progress)
    save_csv(path, detections.HEADER, rows)
    return 1, []


def export_occupancy(index: ClipIndex, folder: Path | None, _: Progress) -> Outcome:
    if folder is None:
        raise BirdcoreError("Detection histories are several files. Give a folder to write to.")
    with filling(index.project, folder) as scratch:
        return save_histories(community_of(index), scratch), []


def export_darwin_core(index: ClipIndex, path: Path | None, _: Progress) -> Outcome:
    found, left_out = _records(index)
    with text_output(path, for_spreadsheets=False) as stream:
        write_csv(stream, records.DARWIN_CORE, records.darwin_core_rows(index, found))
    return 1, left_out


def export_ebird(index: ClipIndex, path: Path | None, _: Progress) -> Outcome:
    found, left_out = _records(index)
    rows, hidden = records.ebird_rows(found)
    with text_output(path, for_spreadsheets=False) as stream:
        write_csv(stream, None, rows)
    return 1, left_out + hidden


def _records(index: ClipIndex) -> tuple[list[records.Record], list[str]]:
    found, left_out = records.confirmed_records(index, community_of(index))
    if not found:
        raise BirdcoreError(
            "Only confirmed records with a date are exported, and there are none. "
            "Use Confirm the list, on the Species page."
        )
    return found, left_out
