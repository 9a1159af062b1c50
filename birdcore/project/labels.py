"""Labels are only ever appended. A clip's label is its latest that is in force."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.project.annotations.actions import Actions
from birdcore.project.label import Label, Verdict
from birdcore.project.storage.columns import ID_LIST, id_list, numbers, storable
from birdcore.project.storage.conditions import IN_FORCE
from birdcore.project.storage.database import Database
from birdcore.project.targets import BIRD, NO_OTHERS, Targets

VALIDATION_QUEUE = "validation"
IMPLIED_QUEUE = "species"
_COLUMNS = ("target", "clip_id", "label", "annotator", "queue", "time", "opinion", "accepted")
_ROWS_PER_READ = 20_000
_LABELS = {int(label): label for label in Label}


class Standing(NamedTuple):
    """The clips that have a label, in order of id."""

    clip_ids: np.ndarray
    labels: np.ndarray  # `Label` codes
    accepted: np.ndarray  # see `Verdict.accepted`


class Labels:
    def __init__(self, database: Database, actions: Actions, targets: Targets) -> None:
        self._database = database
        self._actions = actions
        self._targets = targets

    def add(
        self,
        clip_ids: Iterable[int],
        label: Label,
        *,
        target: str = BIRD,
        annotator: str = "",
        queue: str = "",
    ) -> None:
        """One undo step, on disk when this returns."""
        verdicts = [Verdict(clip_id, label, target, annotator, queue) for clip_id in clip_ids]
        clips = "" if len(verdicts) == 1 else f" on {len(verdicts):,} clips"
        self.add_verdicts(verdicts, f"{Label(label).title(target)}{clips}")

    def add_verdicts(self, verdicts: Iterable[Verdict], description: str = "Labels") -> None:
        """A bird species that is present marks its clip `bird` too, if nobody has judged that."""
        now = time.time()
        target_of = cache(self._targets.get)
        implied: dict[int, Verdict] = {}
        stated: set[int] = set()
        text = cache(storable)
        last = "SELECT first_clip + clip_count FROM recordings ORDER BY first_clip DESC LIMIT 1"
        end = self._database.value(last) or 0

        def row(verdict: Verdict) -> tuple:
            clip_id, label, target, annotator, queue, when, opinion, _, accepted = verdict
            if not 0 < clip_id < end:
                raise BirdcoreError(f"This project has no clip {clip_id}.")
            origin = (text(annotator), text(queue), now if when is None else when)
            found = target_of(target)
            if found.is_bird and label == Label.PRESENT and not opinion:
                if clip_id not in implied or not accepted:
                    implied[clip_id] = verdict._replace(target=BIRD, queue=IMPLIED_QUEUE)
            elif found.name == BIRD and not opinion:
                stated.add(clip_id)
            return (found.name, int(clip_id), int(label), *origin, opinion, accepted)

        with self._actions.group(description):
            self._actions.record(description, "labels", _COLUMNS, map(row, verdicts))
            if wanted := implied.keys() - stated:
                had = self.of_clips(wanted, BIRD)
                new = [
                    implied[one]
                    for one in sorted(wanted)
                    if one not in had or (had[one].accepted and not implied[one].accepted)
                ]
                self._actions.record(description, "labels", _COLUMNS, list(map(row, new)))

    def get(self, clip_id: int, target: str = BIRD) -> Label:
        labels = self.current(target, [clip_id]).labels
        return Label(labels[0]) if len(labels) else Label.NONE

    def waiting(self) -> list[Verdict]:
        """Those that have been given, and are in the inbox until another writer has finished."""
        return [
            Verdict(clip_id, Label(label), target, who, queue, when, opinion, accepted=accepted)
            for target, clip_id, label, who, queue, when, opinion, accepted in (
                self._actions.waiting("labels")
            )
        ]

    def current(self, target: str = BIRD, clip_ids: Iterable[int] | None = None) -> Standing:
        among = () if clip_ids is None else (id_list(clip_ids),)
        packed = self._database.value(
            "SELECT group_concat(code) FROM (SELECT clip_id * 8 + accepted * 4 + label + 1 AS code "
            f"FROM labels WHERE target_id = ? AND NOT opinion AND {IN_FORCE} "
            f"{f'AND clip_id IN {ID_LIST}' if among else ''} ORDER BY id LIMIT -1)",
            *(self._targets.get(target).id, *among),
        )
        return _standing(packed)

    def of_clips(self, clip_ids: Collection[int], target: str) -> dict[int, Verdict]:
        """The label of each that has one, counting those in the inbox."""
        name, waiting = self._targets.get(target).name, self.waiting()
        rows = zip(*(column.tolist() for column in self.current(name, clip_ids)), strict=True)
        found = {one: Verdict(one, Label(code), name, accepted=bulk) for one, code, bulk in rows}
        found |= {one.clip_id: one for one in waiting if one.target == name and not one.opinion}
        return {c: one for c, one in found.items() if one.label != Label.NONE and c in clip_ids}

    def on_clip(self, clip_id: int, *, only_by: str | None = None) -> dict[str, Verdict]:
        """Its label for every target that it has one for, counting those in the inbox.

        With `only_by`, that person's own verdicts instead.
        """
        waiting = [one for one in self.waiting() if one.clip_id == clip_id]
        latest = {
            one.target: one
            for one in (*self.history(clip_id=clip_id), *waiting)
            if (not one.opinion if only_by is None else one.annotator == only_by)
        }
        return {target: one for target, one in latest.items() if one.label != Label.NONE}

    def of_species(self) -> tuple[np.ndarray, Standing]:
        """The labels of all targets but `bird` at once, with each one's target id."""
        packed = self._database.value(
            "SELECT group_concat(code) FROM (SELECT (target_id << 32) + clip_id * 8 + accepted * 4 "
            f"+ label + 1 AS code FROM labels WHERE target_id != ? AND NOT opinion AND {IN_FORCE} "
            "ORDER BY id LIMIT -1)",
            self._targets.get(BIRD).id,
        )
        standing = _standing(packed)
        return standing.clip_ids >> 29, standing._replace(clip_ids=standing.clip_ids % 2**29)

    def no_other_birds(self, among: np.ndarray | None = None) -> np.ndarray:
        """The clips in which a person has ruled out every bird species that is not labelled."""
        found = []
        for target, label in ((BIRD, Label.ABSENT), (NO_OTHERS, Label.PRESENT)):
            clip_ids, labels, accepted = self.current(target, among)
            found.append(clip_ids[(labels == label) & ~accepted])
        return np.union1d(*found)

    def count_since(self, moment: float, target: str | None = BIRD) -> int:
        """Clips given a label fit to train on since then; for any target, if it is None."""
        return self._database.value(
            "SELECT count(DISTINCT clip_id) FROM actions CROSS JOIN labels "
            "ON action_id = actions.id WHERE actions.time > ?1 AND state = 'done' "
            "AND (?2 IS NULL OR target_id = ?2) AND label IN (0, 1) AND NOT opinion "
            "AND (clip_id << 24) + target_id NOT IN (SELECT (clip_id << 24) + draws.target_id "
            "FROM sampled_clips JOIN draws ON draws.id = draw_id)",
            *(moment, target and self._targets.get(target).id),
        )

    def changed_at(self) -> dict[str, float]:
        """By target, when it was last given a label."""
        return dict(
            self._database.rows(
                "SELECT targets.name, max(actions.time) FROM labels JOIN actions "
                "ON actions.id = action_id JOIN targets ON targets.id = target_id "
                "WHERE state = 'done' AND NOT opinion GROUP BY target_id"
            )
        )

    def history(
        self,
        target: str | None = None,
        *,
        clip_id: int | None = None,
        clip_ids: Collection[int] | None = None,
        undone: bool = False,
    ) -> Iterator[Verdict]:
        """In the order given; for every target unless one is named. `undone` includes those too."""
        names = dict(self._database.rows("SELECT id, name FROM targets"))
        conditions = ["id > ?"]
        if target is not None:
            conditions.append(f"target_id = {self._targets.get(target).id}")
        if clip_id is not None:
            conditions.append(f"clip_id = {int(clip_id)}")
        among = () if clip_ids is None else (id_list(clip_ids),)
        if clip_ids is not None:
            # With many, SQLite would look them all up again for every page.
            conditions.append(f"{'+' * (len(clip_ids) > _ROWS_PER_READ)}clip_id IN {ID_LIST}")
        if not undone:
            conditions.append(IN_FORCE)
        sql = (
            "SELECT id, clip_id, label, target_id, annotator, queue, time, opinion, accepted, "
            f"{IN_FORCE} FROM labels WHERE {' AND '.join(conditions)} "
            f"ORDER BY id LIMIT {_ROWS_PER_READ}"
        )
        after = 0
        while rows := self._database.rows(sql, after, *among):
            after = rows[-1][0]
            for _, clip, code, target_id, who, queue, when, opinion, accepted, in_force in rows:
                label, name = _LABELS[code], names[target_id]
                flags = bool(opinion), not in_force, bool(accepted)
                yield Verdict(clip, label, name, who, queue, when, *flags)

    def touched_since(self, revision: int, target: str) -> np.ndarray | None:
        """The clips whose label may have changed since; None if reading all would be quicker."""
        found = self._database.rows(
            "SELECT clip_id FROM actions CROSS JOIN labels ON action_id = actions.id "
            f"WHERE revision > ? AND target_id = ? LIMIT {_ROWS_PER_READ}",
            *(revision, self._targets.get(target).id),
        )
        return np.array(found, np.int64).reshape(-1) if len(found) < _ROWS_PER_READ else None

    def latest_by(self, annotator: str, target: str) -> tuple[np.ndarray, np.ndarray]:
        """Clip ids and codes of one person's latest verdicts, second opinions included."""
        rows = self._database.rows(
            "SELECT clip_id, iif(accepted, -1, label), max(id) FROM labels "
            f"WHERE target_id = ? AND annotator = ? AND {IN_FORCE} GROUP BY clip_id",
            *(self._targets.get(target).id, storable(annotator)),
        )
        clip_ids, codes, _ = np.array(rows, np.int64).reshape(-1, 3).T
        return clip_ids, codes

    def given_by_others(self, clip_ids: Iterable[int], annotator: str, target: str) -> set[int]:
        """The clips whose label is someone else's: a blind verdict on one is a second opinion."""
        rows = self._database.rows(
            "SELECT clip_id, annotator, iif(accepted, -1, label), max(id) FROM labels "
            f"WHERE target_id = ? AND clip_id IN {ID_LIST} AND NOT opinion AND {IN_FORCE} "
            "GROUP BY clip_id",
            *(self._targets.get(target).id, id_list(clip_ids)),
        )
        return {clip for clip, who, label, _ in rows if who != annotator and label != Label.NONE}

    def repeated(self, target: str, among: Iterable[int] | None = None) -> list[Verdict]:
        """In order, people's verdicts on the clips given, or else on those labelled twice."""
        twice = "(SELECT clip_id FROM labels GROUP BY clip_id HAVING count(*) > 1)"
        clips, parameters = (twice, []) if among is None else (ID_LIST, [id_list(among)])
        rows = self._database.rows(
            "SELECT clip_id, label, annotator, queue, time, opinion FROM labels "
            f"WHERE target_id = ? AND NOT accepted AND {IN_FORCE} AND clip_id IN {clips} "
            "ORDER BY id",
            *(self._targets.get(target).id, *parameters),
        )
        return [Verdict(clip, _LABELS[code], target, *rest) for clip, code, *rest in rows]

    def given_for_sample(self, sampled: Iterable[int], target: str) -> np.ndarray:
        """The sampled clips that were labelled from the validation queue, or in one step with
        several other sampled clips and few unsampled ones, as when the sample's CSV is imported.
        """
        rows = self._database.rows(
            "WITH inside AS (SELECT clip_id, action_id, queue FROM labels "
            f"WHERE target_id = ? AND NOT opinion AND NOT accepted AND {IN_FORCE} "
            f"AND clip_id IN {ID_LIST}) "
            "SELECT clip_id FROM inside WHERE queue = ? OR action_id IN ("
            "SELECT action_id FROM inside GROUP BY action_id HAVING count(*) >= 5 AND count(*) >= "
            "0.9 * (SELECT count(*) FROM labels WHERE labels.action_id = inside.action_id))",
            *(self._targets.get(target).id, id_list(sampled), VALIDATION_QUEUE),
        )
        return np.array(rows, np.int64).reshape(-1)

    def add_to_recordings(
        self, labels: Mapping[int, Label], *, target: str = BIRD, annotator: str = ""
    ) -> None:
        """Verdicts on whole recordings, by id: `PRESENT` says that some clip has it, not which."""
        name, author = self._targets.get(target).name, (storable(annotator), time.time())
        rows = ((name, int(one), int(label), *author) for one, label in labels.items())
        columns = ("target", "recording_id", "label", "annotator", "time")
        self._actions.record("Labels on recordings", "recording_labels", columns, rows)

    def of_recordings(self, target: str = BIRD) -> dict[int, Label]:
        rows = self._database.rows(
            f"SELECT recording_id, label FROM recording_labels WHERE target_id = ? AND {IN_FORCE} "
            "ORDER BY id",
            self._targets.get(target).id,
        )
        return {one: Label(label) for one, label in dict(rows).items() if label != Label.NONE}

    def recording_history(self) -> Iterator[tuple[int, Verdict]]:
        """Recording ids with their verdicts, in the order given. These name no clip."""
        for recording_id, code, target, annotator, when, in_force in self._database.rows(
            f"SELECT recording_id, label, name, annotator, time, {IN_FORCE} FROM recording_labels "
            "JOIN targets ON targets.id = target_id ORDER BY recording_labels.id"
        ):
            verdict = Verdict(0, Label(code), target, annotator, time=when, undone=not in_force)
            yield recording_id, verdict


def _standing(packed: str | None) -> Standing:
    newest_first = numbers(packed)[::-1]
    codes = newest_first[np.unique(newest_first // 8, return_index=True)[1]]
    codes = codes[codes % 4 > 0]
    return Standing(codes // 8, (codes % 4 - 1).astype(np.int8), codes % 8 >= 4)
