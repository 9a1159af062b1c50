"""Giving recordings their sites: by the evidence after a scan, or as a person says."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from birdcore.errors import BirdcoreError
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.project.sites import Site, site_key
from birdcore.workflows.sites.folders import is_no_place
from birdcore.workflows.sites.grouping import Group, Grouping, grouped, groups_of

_GROUPING = "grouping"


def chosen_grouping(project: Project) -> Grouping:
    return Grouping(project.settings.get(_GROUPING, Grouping.ALL))


def place_recordings(project: Project, *, again: bool = True) -> None:
    """Place new recordings, and split sites that the evidence now shows to be several.

    Nothing is merged, and a site that a person has shaped keeps its recordings. Unless `again`,
    this is done only if there are new ones.
    """
    if again or project.database.value("SELECT 1 FROM recordings WHERE NOT is_placed LIMIT 1"):
        with project.database.write():
            _Placer(project, chosen_grouping(project)).follow_evidence()
    project.sites.take_positions()


def regroup(project: Project, by: Grouping | str) -> None:
    """Make every site afresh. One that keeps its recordings keeps what was typed about it."""
    with project.database.write():
        project.settings.set(_GROUPING, Grouping(by))
        _Placer(project, Grouping(by)).start_afresh()
        project.sites.take_positions()


def other_groupings(project: Project) -> dict[Grouping, list[str]]:
    """The sites' names under each grouping that differs from the present one, and the others."""
    recordings = project.recordings.all()
    seen = {_partition(grouped(recordings, lambda one: one.site_id).values())}
    found = {}
    for by in Grouping:
        groups = groups_of(recordings, by)
        if (partition := _partition(group.recordings for group in groups)) not in seen:
            seen.add(partition)
            found[by] = sorted(group.name for group in groups)
    return found


def move_recordings(project: Project, recordings: Iterable[Recording], name: str) -> Site:
    """To the site of this name. If there is none, it is split off with their zone and clock."""
    if not (recordings := list(recordings)) or not name.strip():
        raise BirdcoreError("Give some recordings, and the name of the site to move them to.")
    sites, sources = project.sites, {one.site_id for one in recordings}
    with project.database.write():
        site = next((s for s in sites.all() if site_key(s.name) == site_key(name)), None)
        site = site or _offshoot(project, name.strip(), recordings)
        sites.take(site.id, (one.id for one in recordings))
        _fill_from(project, site, [sites.get(one) for one in sources], emptied_only=True)
        sites.settle({site.id, *sources})
        sites.drop_empty(sources)
        sites.take_positions()
    return sites.get(site.id)


def _partition(groups: Iterable[list[Recording]]) -> frozenset[frozenset[int]]:
    return frozenset(frozenset(one.id for one in group) for group in groups)


def _offshoot(project: Project, name: str, recordings: list[Recording]) -> Site:
    site, former = project.sites.named(name), project.sites.get(recordings[0].site_id)
    if recordings[0].is_placed:
        zone = former.zone if recordings[0].latitude is None else None
        site = replace(site, zone=zone, clock_correction=former.clock_correction)
        project.sites.update(site, by_person=False)
    return site


def _fill_from(project: Project, site: Site, sources: list[Site], *, emptied_only: bool) -> None:
    """What was typed about a site that has been merged away is not lost."""
    in_use = "SELECT 1 FROM recordings WHERE site_id = ? LIMIT 1"
    for other in sources:
        if not (emptied_only and project.database.value(in_use, other.id)):
            placed = site if site.position else other
            site = replace(site, latitude=placed.latitude, longitude=placed.longitude)
            site = replace(site, zone=site.zone or other.zone)
    project.sites.update(site, by_person=False)


class _Placer:
    def __init__(self, project: Project, by: Grouping) -> None:
        self._project, self._sites = project, project.sites
        self._known = {site.id: site for site in project.sites.all()}
        self._settled = project.sites.settled()
        removed = project.removals.of_sites()  # so that their later recordings are removed too
        counted = project.recordings.all()
        counted += (
            r for r in (project.recordings.removed() if removed else ()) if r.site_id in removed
        )
        self._groups = groups_of(counted, by)
        self._sizes = Counter(one.site_id for one in counted if one.is_placed)
        self._by_name = {site_key(site.name): site for site in self._known.values()}
        self._taken: set[int] = set()

    def follow_evidence(self) -> None:
        homeless = []
        for group in self._groups:
            placed = grouped((r for r in group.recordings if r.is_placed), lambda r: r.site_id)
            staying = {
                site_id: its
                for site_id, its in placed.items()
                if site_id in self._settled
                or len(its) == self._sizes[site_id]
                or self._known[site_id].name == group.name
            }
            self._taken.update(staying)
            moving = [r for r in group.recordings if not (r.is_placed and r.site_id in staying)]
            if staying:
                self._join(group, moving, [one for its in staying.values() for one in its])
            else:
                homeless.append(group)
        for group in homeless:
            self._sites.take(self._site_for(group).id, (one.id for one in group.recordings))
        self._finish(())

    def start_afresh(self) -> None:
        sources = [Counter(one.site_id for one in group.recordings) for group in self._groups]
        whole = [[s for s, size in its.items() if size == self._sizes[s]] for its in sources]
        same = [len(its) == len(kept) == 1 for its, kept in zip(sources, whole, strict=True)]
        self._taken = {its[0] for its, is_same in zip(whole, same, strict=True) if is_same}
        for group, merged, is_same in zip(self._groups, whole, same, strict=True):
            if is_same:
                site = self._known[merged[0]]
                if site.id not in self._settled or _is_no_name(site.name):
                    self._rename(site, group.name)
                continue
            site = self._site_for(group)
            self._sites.take(site.id, (one.id for one in group.recordings))
            _fill_from(self._project, site, [self._known[s] for s in merged], emptied_only=False)
        self._finish(self._sizes)

    def _join(self, group: Group, moving: list[Recording], staying: list[Recording]) -> None:
        """Each goes with the latest recording in its own folder, or else in the group."""

        def folder(one: Recording) -> tuple:
            return one.root, one.relative_path.rpartition("/")[0]

        staying.sort(key=lambda one: one.id)
        beside, last = {folder(one): one.site_id for one in staying}, staying[-1].site_id
        for site_id, its in grouped(moving, lambda one: beside.get(folder(one), last)).items():
            self._sites.take(site_id, (one.id for one in its))
        if last not in self._settled and self._known[last].name == group.part_of:
            self._rename(self._known[last], group.name)

    def _rename(self, site: Site, name: str) -> None:
        if site_key(name) not in self._by_name:
            self._by_name[site_key(name)] = site = replace(site, name=name)
            self._sites.update(site, by_person=False)

    def _site_for(self, group: Group) -> Site:
        for number in count(1):
            name = group.name + f" ({number})" * (number > 1)
            site = self._by_name.get(site_key(name))
            if site is None or site.id not in self._taken:
                break
        site = site or _offshoot(self._project, name, group.recordings)
        self._by_name[site_key(name)] = site
        self._taken.add(site.id)
        return site

    def _finish(self, emptied: Iterable[int]) -> None:
        project = self._project
        project.database.change(
            "UPDATE recordings SET is_placed = 1, site_id = coalesce((SELECT site_id FROM "
            "recordings own WHERE own.id = recordings.original_id), site_id) WHERE NOT is_placed"
        )
        self._sites.drop_empty(emptied)
        if removed := project.removals.of_sites():
            late = (one for one in project.recordings.all() if one.site_id in removed)
            for site_id, its in grouped(late, lambda one: one.site_id).items():
                project.removals.extend(removed[site_id], (one.id for one in its), removed=True)


def _is_no_name(name: str) -> bool:
    """Such as the "Data" or "20230501" of an earlier version."""
    return is_no_place(name.rpartition("/")[2].partition(" (")[0])
