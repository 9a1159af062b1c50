"""Work done on a copy of a recording belongs to the original."""

from birdcore.project.storage.conditions import IN_FORCE
from birdcore.project.storage.database import Database

_COPIES = (
    "(SELECT copy.id AS copy_id, copy.original_id, copy.first_clip AS first, "
    "copy.first_clip + copy.clip_count AS stop_clip, original.first_clip "
    "- copy.first_clip AS shift "
    "FROM recordings copy JOIN recordings original ON original.id = copy.original_id "
    "WHERE copy.state = 'copy' AND copy.clip_count = original.clip_count)"
)
_ITS_CLIPS = f"{_COPIES} WHERE clip_id >= first AND clip_id < stop_clip"
_HAS_LABEL = (
    "coalesce((SELECT label >= 0 AND NOT accepted FROM labels own "
    "WHERE own.clip_id = labels.clip_id + shift AND own.target_id = labels.target_id "
    f"AND NOT own.opinion AND {IN_FORCE} ORDER BY own.id DESC LIMIT 1), 0)"
)
_OWN_NOTE = (
    "coalesce((SELECT own.text || char(10) FROM notes own WHERE own.clip_id "
    "= notes.clip_id + shift "
    f"AND {IN_FORCE} ORDER BY own.id DESC LIMIT 1), '')"
)


def give_to_originals(database: Database) -> None:
    """Where both have a label, the copy's becomes a second opinion. Notes are joined."""
    with database.write() as connection:
        connection.execute(
            f"UPDATE labels SET clip_id = clip_id + shift, opinion = opinion OR {_HAS_LABEL} "
            f"FROM {_ITS_CLIPS}"
        )
        connection.execute(f"UPDATE tags SET clip_id = clip_id + shift FROM {_ITS_CLIPS}")
        # As new rows, so that the joined text is the latest.
        connection.execute(
            "INSERT INTO notes (action_id, clip_id, text, annotator, time) "
            f"SELECT action_id, clip_id + shift, trim({_OWN_NOTE} || text, char(10)), annotator, "
            f"time FROM notes, {_ITS_CLIPS} ORDER BY notes.id"
        )
        connection.execute(f"DELETE FROM notes WHERE id IN (SELECT id FROM notes, {_ITS_CLIPS})")
        for table in ("recording_labels", "boxes", "suggestions"):
            connection.execute(
                f"UPDATE {table} SET recording_id = original_id FROM {_COPIES} "
                "WHERE recording_id = copy_id"
            )
