"""A project's results for all species at once."""

from dataclasses import replace

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.targets import BIRD
from birdcore.results.community.comparison import Comparison, compare
from birdcore.results.community.sightings import Community, Entries, Source, Species
from birdcore.review.filters import ClipFilter, describe
from birdcore.wording import counted
from birdcore.workflows.species.evidence import Evidence
from birdcore.workflows.species.listing import SpeciesList


def community_of(
    listed: SpeciesList | ClipIndex, *, everything: bool = False, language: str = ""
) -> Community:
    """The species that were detected, the most detected first.

    Those are the birds that are expected or confirmed somewhere; with `everything`, all sounds.
    """
    listed = listed if isinstance(listed, SpeciesList) else SpeciesList(listed)
    evidence, index = listed.evidence, listed.evidence.index
    project, in_use = index.project, index.sites_in_use
    names, sensitive = project.sounds.common_names(language), project.targets.sensitive()
    chosen = {
        one.sound: one for one in listed.table if one.detections and (everything or one.usual)
    }
    totals = np.bincount(evidence.sound_ids[evidence.detected], minlength=len(evidence.thresholds))
    ids = sorted((evidence.id_of(sound.name) for sound in chosen), key=lambda one: -totals[one])
    place_of = np.full(len(totals), -1)
    place_of[ids] = range(len(ids))
    sites = [site for site in project.sites.located() if site.id in in_use]
    site_places = np.full(index.site_id.max(initial=0) + 1, -1)
    site_places[[site.id for site in sites]] = range(len(sites))

    def entries(keys: np.ndarray) -> Entries:
        keys = keys[place_of[keys & 0xFFFF] >= 0]
        return Entries(keys >> 16, place_of[keys & 0xFFFF])

    kept = np.flatnonzero(evidence.detected & (place_of[evidence.sound_ids] >= 0))
    species = [
        Species(
            *(sound.name, names.get(sound.name, sound.common), sound.is_bird),
            *(chosen[sound].threshold, chosen[sound].validated, sound.name in sensitive),
        )
        for sound in map(evidence.sounds.__getitem__, ids)
    ]
    waiting = (
        int((index.has_sound & ~index.heard.is_current()).sum()) if project.sounds.about() else 0
    )
    return Community(
        species,
        sites,
        index.clip_id,
        np.where(index.removed, -1, site_places[index.site_id]),
        index.local,
        index.effort,
        *_searches(evidence, ids),
        Entries(evidence.rows[kept], place_of[evidence.sound_ids[kept]]),
        evidence.source[kept],
        evidence.probability[kept],
        entries(evidence.unsure),
        entries(evidence.absent),
        f" {index.scope}." * bool(index.scope)
        + f" Incomplete: {counted(waiting, 'clip')} not analysed yet." * bool(waiting),
    )


def _searches(evidence: Evidence, ids: list[int]) -> tuple[list[np.ndarray], np.ndarray]:
    """A clip was searched for a species by the model, by another program, or by a person.

    Another program is taken to have searched each recording in which it reported anything, for the
    species that it reported anywhere.
    """
    index, heard = evidence.index, evidence.index.heard
    silent = ~index.has_sound & (index.effort > 0)  # a trigger listened, and heard nothing
    by_model = heard.is_current() | silent if index.project.sounds.about() else silent & False
    reported = np.zeros(index.recording_id.max(initial=0) + 1, bool)
    reported[index.recording_id[heard.is_imported]] = True
    by_program = reported[index.recording_id] & ~heard.is_current()
    imported = set(np.unique(evidence.sound_ids[evidence.source == Source.IMPORTED]).tolist())
    trained = {evidence.id_of(one.name) for one in index.project.targets.all() if one.model_id}
    known = trained | index.known_sounds.places.keys()
    ways = [(one in known, one in imported, evidence.sounds[one].is_bird) for one in ids]
    kinds = sorted({*ways, (False, False, False)})
    searches = [
        (by_model & a | by_program & b | evidence.closed & c) & ~index.removed for a, b, c in kinds
    ]
    return searches, np.array([kinds.index(way) for way in ways], int)


def compare_scopes(
    index: ClipIndex, first: ClipFilter, second: ClipFilter, community: Community | None = None
) -> Comparison:
    """Two periods or two groups of sites: for the index's target, and for every species."""
    community, sites = community or community_of(index), index.project.sites.all()
    if not index.project.targets.get(index.target).common:
        community = _with_target(community, index)
    names = describe(first, sites), describe(second, sites)
    return compare(community, first.mask(index), second.mask(index), names)


def _with_target(community: Community, index: ClipIndex) -> Community:
    verdicts = index.verdicts()
    rows, title = np.flatnonzero(verdicts == Label.PRESENT), index.title
    searched = ((verdicts == Label.PRESENT) | (verdicts == Label.ABSENT)) & ~index.removed
    target = Species(
        index.target, "Any bird" if title == BIRD else title, False, index.threshold, True, False
    )
    found = community.detected
    return replace(
        community,
        species=[target, *community.species],
        searches=[*community.searches, searched],
        search_of=np.r_[len(community.searches), community.search_of],
        detected=Entries(np.r_[rows, found.rows], np.r_[0 * rows, found.species + 1]),
        source=np.r_[0 * rows, community.source],
    )
