"""Words attached to clips, such as a species or rain. A box carries its own tag."""

import time
from collections import defaultdict
from collections.abc import Iterable

from birdcore.project.annotations.actions import Actions
from birdcore.project.storage.columns import storable
from birdcore.project.storage.conditions import IN_FORCE
from birdcore.project.storage.database import Database


class Tags:
    def __init__(self, database: Database, actions: Actions) -> None:
        self._database = database
        self._actions = actions

    def get(self, clip_id: int) -> list[str]:
        waiting = [row for row in self._actions.waiting("tags") if row[0] == clip_id]
        stored = self._select(f"AND clip_id = {int(clip_id)}").get(int(clip_id), [])
        deleted = dict.fromkeys(stored, False) | {row[1]: row[-1] for row in waiting}
        return [tag for tag, gone in deleted.items() if not gone]

    def all(self) -> dict[int, list[str]]:
        """By clip id."""
        return self._select("")

    def names(self) -> list[str]:
        """Every tag that has been used on a clip or a box, for completion."""
        rows = self._database.rows(
            f"SELECT tag FROM tags WHERE {IN_FORCE} UNION SELECT tag FROM boxes WHERE {IN_FORCE}"
        )
        return sorted((tag for (tag,) in rows if tag), key=str.casefold)

    def set(self, clip_id: int, tags: Iterable[str], *, annotator: str = "") -> None:
        """Make these the clip's tags, in one undo step."""
        wanted = dict.fromkeys(storable(tag.strip()) for tag in tags if tag.strip())
        author = (storable(annotator), time.time())
        with self._actions.group("Tags"):
            present = self.get(clip_id)
            changes = [(tag, False) for tag in wanted if tag not in present]
            changes += [(tag, True) for tag in present if tag not in wanted]
            rows = ((int(clip_id), tag, *author, deleted) for tag, deleted in changes)
            columns = ("clip_id", "tag", "annotator", "time", "deleted")
            self._actions.record("Tags", "tags", columns, rows)

    def _select(self, where: str) -> dict[int, list[str]]:
        found = defaultdict(list)
        for clip_id, tag in self._database.rows(
            f"SELECT clip_id, tag FROM (SELECT *, max(id) FROM tags WHERE {IN_FORCE} {where} "
            "GROUP BY clip_id, tag) WHERE NOT deleted ORDER BY id"
        ):
            found[clip_id].append(tag)
        return dict(found)
