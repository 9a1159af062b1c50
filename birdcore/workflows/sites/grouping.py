"""Sorting recordings into sites by their folders, names, recorders and positions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

from birdcore.audio.names import SERIAL, prefix_in_name
from birdcore.project.recording import Recording
from birdcore.project.sites import site_key
from birdcore.project.storage.columns import storable
from birdcore.project.zones import clock_seconds
from birdcore.workflows.sites.folders import is_equipment, site_folder

APART_METRES = 150  # a receiver under trees wanders by tens
_MOST_POSITIONS = 200  # in one folder; more is a recorder on the move
_METRES_A_DEGREE = 111_200

Key = TypeVar("Key", bound=Hashable)


class Grouping(StrEnum):
    ALL = "all"
    FOLDER = "folder"
    PREFIX = "prefix"
    RECORDER = "recorder"


class Group(NamedTuple):
    name: str
    recordings: list[Recording]
    part_of: str = ""  # the name of the folder that it shares with other groups


def groups_of(recordings: Sequence[Recording], by: Grouping) -> list[Group]:
    """Each has a name of its own. A recording without the wanted evidence goes by its folder."""
    named: list[Group] = []
    if by in (Grouping.PREFIX, Grouping.RECORDER):
        parts = _named(recordings, _any_prefix if by == Grouping.PREFIX else _serial)
        recordings = parts.pop("", [])
        named = [Group(*part) for part in parts.items()]
    for name, its in _by_folder(recordings):
        parts = _split(its) if by == Grouping.ALL else {"": its}
        if len(parts) == 1:
            named.append(Group(name, its))
            continue
        for part, members in parts.items():
            own = f"{name} {part}" if part.startswith("(") else part or name
            named.append(Group(own, members, name))
    uses = Counter(group.name for group in named)
    named = [
        one._replace(name=f"{one.part_of}/{one.name}")
        if uses[one.name] > 1 and one.part_of not in ("", one.name)
        else one
        for one in named
    ]
    return [group._replace(name=storable(group.name)) for group in named]


def grouped(
    recordings: Iterable[Recording], key: Callable[[Recording], Key]
) -> dict[Key, list[Recording]]:
    groups = defaultdict(list)
    for one in recordings:
        groups[key(one)].append(one)
    return dict(groups)


def _named(
    recordings: Iterable[Recording], name_of: Callable[[Recording], str]
) -> dict[str, list[Recording]]:
    """`North` and `NORTH` are one, under the first spelling."""
    key = cache(site_key)
    groups = grouped(recordings, lambda one: key(name_of(one)))
    return {name_of(its[0]) if name else "": its for name, its in groups.items()}


def _by_folder(recordings: Sequence[Recording]) -> list[tuple[str, list[Recording]]]:
    folder_of = cache(site_folder)
    groups = grouped(recordings, lambda r: folder_of(r.root, r.relative_path.rpartition("/")[0]))
    siblings = Counter(folder.parent for folder in groups)
    # A lone recorder's folder says less than the one that it is in.
    paths = [
        folder.parent if is_equipment(folder.name) and siblings[folder.parent] == 1 else folder
        for folder in groups
    ]
    return list(zip(_distinct_endings(paths), groups.values(), strict=True))


def _distinct_endings(folders: list[Path]) -> list[str]:
    """Each folder's name, with as many of those around it as tell it from its namesakes."""
    parts = [list(folder.parts) for folder in folders]
    while len(parts) > 1 and len({one[-1] for one in parts}) == 1 and min(map(len, parts)) > 2:
        parts = [one[:-1] for one in parts]
    names = [one[-1] for one in parts]
    for depth in range(2, max(map(len, parts), default=0) + 1):
        if len(uses := Counter(names)) == len(names):
            break
        names = [
            "/".join(one[-depth:]) if uses[name] > 1 else name
            for name, one in zip(names, parts, strict=True)
        ]
    return [name.replace("\\", "") or "Recordings" for name in names]


def _split(recordings: list[Recording]) -> dict[str, list[Recording]]:
    """One folder's recordings, by what tells its sites apart."""
    parts = {}
    for prefix, named in _by_prefix(recordings).items():
        for serial, recorded in _by_recorder(named).items():
            for place, placed in _by_position(recorded).items():
                parts[" ".join(filter(None, (prefix, serial, place)))] = placed
    return parts


def _by_prefix(recordings: list[Recording]) -> dict[str, list[Recording]]:
    def prefix(one: Recording) -> str:
        found = prefix_in_name(_name(one))
        return "" if SERIAL.fullmatch(found) else found

    groups = _named(recordings, prefix)
    names = [name for name in groups if name]
    recurring = sum(len(groups[name]) for name in names if len(groups[name]) > 1)
    if len(names) > 1 and (2 * recurring > len(recordings) or _overlap(groups, names)):
        return groups
    # Prefixes that come once each are counters or descriptions, but may begin with a site.
    stems = _named(recordings, lambda one: re.sub(r"[-_ ]*\d+$", "", prefix(one)))
    if 1 < len(stems) <= len(recordings) / 2 and "" not in stems:
        return stems
    return {"": recordings}


def _by_recorder(recordings: list[Recording]) -> dict[str, list[Recording]]:
    """Recorders that ran at the same time are apart. One that follows another replaced it."""
    groups = grouped(recordings, _serial)
    return groups if _overlap(groups, [name for name in groups if name]) else {"": recordings}


def _by_position(recordings: list[Recording]) -> dict[str, list[Recording]]:
    told = ((one.latitude, one.longitude) for one in recordings)
    places: list[tuple[float, float]] = []
    place_of: dict[tuple[float | None, float | None], tuple[float, float]] = {}
    for north, east in dict.fromkeys(told):
        if north is not None and east is not None:
            near = (one for one in places if _metres(one, (north, east)) < APART_METRES)
            place_of[north, east] = place = next(near, (north, east))
            places += [place] * (place not in places)
        if len(places) > _MOST_POSITIONS:
            break
    if not 1 < len(places) <= _MOST_POSITIONS:
        return {"": recordings}
    groups, last = defaultdict(list), places[0]
    for one in sorted(recordings, key=lambda one: _span(one) or (math.inf, 0)):
        last = place_of.get((one.latitude, one.longitude), last)  # no fix: where it last was
        groups[f"({last[0]:.3f}, {last[1]:.3f})"].append(one)
    return groups


def _overlap(groups: dict[str, list[Recording]], names: list[str]) -> bool:
    """Whether any began before another had ended."""
    if len(names) < 2:
        return False
    timed = (list(filter(None, map(_span, groups[name]))) for name in names)
    spans = sorted((min(its)[0], max(its)[1]) for its in timed if its)
    return any(
        later[0] < earlier[1] - 1 or later[0] == earlier[0] for earlier, later in pairwise(spans)
    )


def _span(one: Recording) -> tuple[float, float] | None:
    if one.start_time is None:
        return None
    return (start := clock_seconds(one.start_time)), start + one.duration


def _metres(one: tuple[float, float], other: tuple[float, float]) -> float:
    across = (one[1] - other[1]) * math.cos(math.radians(one[0]))
    return math.hypot(one[0] - other[0], across) * _METRES_A_DEGREE


def _name(one: Recording) -> str:
    return one.relative_path.rpartition("/")[2]


def _any_prefix(one: Recording) -> str:
    return prefix_in_name(_name(one), dated_only=False)


def _serial(one: Recording) -> str:
    """Without its model, which a name does not give and a header does."""
    found = SERIAL.search(one.recorder or "")
    return found[0] if found else one.recorder or ""
