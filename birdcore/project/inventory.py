"""The few facts about every file that a scan compares with the disk. Far quicker than `all`."""

import os
from dataclasses import dataclass
from pathlib import Path

from birdcore.project.columns import path_text
from birdcore.project.database import Database
from birdcore.project.recording import State


@dataclass(slots=True)
class Entry:
    id: int
    path: str
    relative_path: str
    state: State
    fingerprint: str
    size: int
    mtime_ns: int
    rate: int
    site_id: int

    def matches(self, status: os.stat_result) -> bool:
        return (self.size, self.mtime_ns) == (status.st_size, status.st_mtime_ns)


def inventory(database: Database) -> list[Entry]:
    """Every recording, oldest first, `changed` ones included."""
    states = {state.value: state for state in State}
    with database.read() as connection:
        roots = {
            root_id: folder_prefix(Path(path_text(path)))
            for root_id, path in connection.execute("SELECT id, path FROM roots")
        }
        rows = connection.execute(
            "SELECT id, root_id, path, state, fingerprint, size, mtime_ns, rate, site_id "
            "FROM recordings ORDER BY id"
        )
        entries = []
        for recording_id, root_id, blob, state, *rest in rows:
            relative = path_text(blob)
            path = roots[root_id] + relative.replace("/", os.sep)
            entries.append(Entry(recording_id, path, relative, states[state], *rest))
    return entries


def folder_prefix(folder: Path) -> str:
    """What the path of everything inside `folder` starts with."""
    return str(folder).rstrip(os.sep) + os.sep


def is_annotated(database: Database, recording_id: int) -> bool:
    """Whether anyone has ever worked on this recording, or a validation sample needs it."""
    its_clips = "clip_id >= first_clip AND clip_id < first_clip + clip_count"
    its_own = "recording_id = recordings.id"
    places = dict.fromkeys(("labels", "notes", "tags", "sampled_clips"), its_clips)
    places |= dict.fromkeys(("recording_labels", "boxes"), its_own)
    found = (f"EXISTS (SELECT 1 FROM {table} WHERE {where})" for table, where in places.items())
    sql = f"SELECT {' OR '.join(found)} FROM recordings WHERE id = ?"
    return bool(database.value(sql, recording_id))


def site_folders(database: Database) -> set[str]:
    """The folders that have a site of their own."""
    rows = database.rows("SELECT folder FROM sites WHERE folder IS NOT NULL")
    return {path_text(folder) for (folder,) in rows}


def forget_scores(database: Database, recording_id: int) -> None:
    database.change("DELETE FROM scores WHERE recording_id = ?", recording_id)


def pending_clips(database: Database, model_id: int) -> dict[int, int]:
    """The clip count of each recording that `Scores.pending` lists, in the same order."""
    return dict(
        database.rows(
            "SELECT id, clip_count FROM recordings WHERE state = 'ok' AND id NOT IN "
            "(SELECT recording_id FROM scores WHERE model_id = ?) ORDER BY id",
            model_id,
        )
    )
