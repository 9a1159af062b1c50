"""Every label given to a whole recording, for the history export."""

from collections.abc import Iterator

from birdcore.project.actions import IN_FORCE
from birdcore.project.database import Database
from birdcore.project.label import Label, Verdict


def recording_history(database: Database) -> Iterator[tuple[int, Verdict]]:
    """Recording ids with their verdicts, in the order given. These name no clip."""
    for recording_id, code, target, annotator, time, in_force in database.rows(
        f"SELECT recording_id, label, name, annotator, time, {IN_FORCE} FROM recording_labels "
        "JOIN targets ON targets.id = target_id ORDER BY recording_labels.id"
    ):
        verdict = Verdict(0, Label(code), target, annotator, time=time, undone=not in_force)
        yield recording_id, verdict
