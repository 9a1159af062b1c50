"""The few facts about every file that a scan compares with the disk. Far quicker than `all`."""

import os
from dataclasses import dataclass
from pathlib import Path

from birdcore.project.columns import path_blob, path_text
from birdcore.project.database import Database
from birdcore.project.recording import State


@dataclass(slots=True)
class Entry:
    id: int
    path: str
    relative_path: str
    fingerprint: str
    size: int
    mtime_ns: int
    rate: int
    state: State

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
        entries = []
        for row in connection.execute(
            "SELECT id, root_id, path, fingerprint, size, mtime_ns, rate, state "
            "FROM recordings ORDER BY id"
        ):
            relative = path_text(row[2])
            path = roots[row[1]] + relative.replace("/", os.sep)
            entries.append(Entry(row[0], path, relative, *row[3:7], states[row[7]]))  # type: ignore[call-arg]
    return entries


def folder_prefix(folder: Path) -> str:
    """What the path of everything inside `folder` starts with."""
    return str(folder).rstrip(os.sep) + os.sep


def count_missing(database: Database) -> int:
    return database.value("SELECT count(*) FROM recordings WHERE state = 'missing'")


def move_site_folder(database: Database, old: Path, new: Path) -> None:
    """Later recordings in `new` join the site that `old` had, unless `new` has its own."""
    sql = "UPDATE OR IGNORE sites SET folder = ? WHERE folder = ?"
    database.change(sql, path_blob(new), path_blob(old))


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
