"""Confirmed records for other databases: one for each species, site and day."""

import uuid
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from birdcore.project.clips import ClipIndex
from birdcore.project.sites import Site
from birdcore.project.zones import as_datetime
from birdcore.results.community.sightings import Community, Source, Species
from birdcore.wording import counted

DARWIN_CORE = (
    *("occurrenceID", "basisOfRecord", "occurrenceStatus", "scientificName", "vernacularName"),
    *("taxonRank", "kingdom", "class", "eventDate", "eventTime", "locality", "decimalLatitude"),
    *("decimalLongitude", "geodeticDatum", "samplingProtocol", "identifiedBy"),
    *(
        "identificationVerificationStatus",
        "occurrenceRemarks",
        "informationWithheld",
        "datasetName",
    ),
)
_PROTOCOL = "passive acoustic monitoring"
_WITHHELD = "Locality, coordinates, day and time withheld: sensitive species"
_NAMESPACE = uuid.UUID("7a0c4a0e-6c0b-4f0e-9a53-1b1d6b0a5e11")


class Record(NamedTuple):
    species: Species
    site: Site
    first: datetime  # on the site's clock, with its offset if that is known
    clip_ids: list[int]
    recording: str  # the fingerprint of its first clip's


def confirmed_records(index: ClipIndex, community: Community) -> tuple[list[Record], list[str]]:
    """And what was left out."""
    fingerprints = dict(index.project.recordings.fingerprints_by_id())
    confirmed = community.source >= Source.PERSON
    rows, species = (column[confirmed] for column in community.detected)
    records: dict[tuple[int, int, int], Record] = {}
    undated = 0
    for at in np.argsort(index.local[rows], kind="stable").tolist():
        row, one = rows[at], community.species[species[at]]
        if not (one.is_bird or (one.name != one.title and " " in one.name)):
            continue  # an engine, or a dog
        if community.day_of[row] < 0:
            undated += 1
            continue
        ahead = index.local[row] - index.utc[row]
        first = as_datetime(index.local[row], None if np.isnan(ahead) else ahead)
        site, recording = community.site_of[row], fingerprints[index.recording_id[row]]
        record = Record(one, community.sites[site], first, [], recording)
        key = site, community.day_of[row], species[at]
        records.setdefault(key, record).clip_ids.append(int(index.clip_id[row]))
    left_out = [f"{counted(undated, 'confirmed clip')} without a date"] * bool(undated)
    return [records[key] for key in sorted(records)], left_out


def darwin_core_rows(index: ClipIndex, records: Sequence[Record]) -> Iterator[Sequence[object]]:
    project = index.project
    annotators = {
        (verdict.target, verdict.clip_id): verdict.annotator
        for verdict in project.labels.history(clip_ids={c for r in records for c in r.clip_ids})
        if not verdict.opinion
    }
    # Sensitive records come last, shuffled: their place in the list would give away their site.
    hidden = sorted((one for one in records if one.species.sensitive), key=_identifier)
    for one in (*(one for one in records if not one.species.sensitive), *hidden):
        species, time = one.species, one.first.replace(microsecond=0).timetz().isoformat()
        place = (*one.site.position, "EPSG:4326") if one.site.position else ("", "", "")
        where = (one.first.date().isoformat(), time, one.site.name, *place)
        people = {annotators.get((species.name, clip), "") for clip in one.clip_ids} - {""}
        yield (
            *(_identifier(one), "MachineObservation", "present", species.name, species.title),
            *("species", "Animalia", "Aves" * species.is_bird),
            *((f"{one.first:%Y-%m}", *[""] * 5) if species.sensitive else where),
            *(_PROTOCOL, " | ".join(sorted(people)), "verified by a person", _remark(one)),
            *(_WITHHELD * species.sensitive, project.name),
        )


def ebird_rows(records: Sequence[Record]) -> tuple[list[Sequence[object]], list[str]]:
    """The 19 columns of the record format, which has no header; and what was left out."""
    birds = [one for one in records if one.species.is_bird]
    listed = [one for one in birds if not one.species.sensitive]
    starts: dict[tuple, datetime] = {}  # rows with one place, date and start are one checklist
    for one in sorted(listed, key=lambda one: one.first.replace(tzinfo=None)):
        starts.setdefault((one.site.id, one.first.date()), one.first)
    rows: list[Sequence[object]] = []
    for one in listed:
        start, (genus, _, epithet) = (
            starts[one.site.id, one.first.date()],
            one.species.name.partition(" "),
        )
        name = " ".join(one.site.name.replace('"', "'").replace(",", " ").split())
        rows.append(
            (
                *(one.species.title, genus, epithet, "X", _remark(one), name),
                *(one.site.position or ("", "")),
                *(f"{start:%m/%d/%Y}", f"{start:%H:%M}", "", "", "incidental", 1, "", "N", "", ""),
                "From an autonomous sound recorder; no observer was present.",
            )
        )
    hidden = len(birds) - len(listed)
    return rows, [f"{counted(hidden, 'record')} of sensitive species"] * bool(hidden)


def _remark(record: Record) -> str:
    return f"Confirmed in {counted(len(record.clip_ids), 'clip')} of a sound recording.".replace(
        ",", ""
    )


def _identifier(record: Record) -> str:
    """The same in every export, so that a database updates the record instead of repeating it."""
    name = f"{record.recording} {record.first.date()} {record.species.name}"
    return str(uuid.uuid5(_NAMESPACE, name))
