"""Which rows count, as conditions for SQL."""

from birdcore.audio.clips import CLIP_SECONDS

_UNDONE = "(SELECT id FROM actions WHERE state IN ('undone', 'abandoned'))"
IN_FORCE = f"action_id NOT IN {_UNDONE}"


def _removed(kind: str, otherwise: str = "0") -> str:
    return (
        f"coalesce((SELECT removed FROM removals WHERE kind = '{kind}' AND subject = {kind}s.id "
        f"AND {IN_FORCE} ORDER BY removals.id DESC LIMIT 1), {otherwise})"
    )


REMOVED_TARGET = _removed("target")
REMOVED_SITE = _removed("site")
REMOVED = _removed("recording", f"added_by IN {_UNDONE}")
ADDING_UNDONE = f"added_by IN {_UNDONE} AND {REMOVED}"
COUNTED = f"state IN ('ok', 'missing') AND NOT {REMOVED}"
READABLE = f"state = 'ok' AND NOT {REMOVED}"


# The one that holds the middle of a box or a suggestion.
CLIP_OF_REGION = (
    f"first_clip + min(clip_count - 1, CAST((start + stop) / {2.0 * CLIP_SECONDS} AS INTEGER))"
)


Span = tuple[float, float]  # seconds within a recording


def reaching(during: Span) -> str:
    return f"stop >= {float(during[0])} AND start <= {float(during[1])}"
