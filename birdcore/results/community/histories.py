"""Detection histories of many species, for R's `unmarked` and `spOccupancy`."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from birdcore.files import resource
from birdcore.formats.csv_writer import write_csv
from birdcore.results.activity.sun import as_date
from birdcore.results.community.sightings import Community, Mark
from birdcore.results.empty import NO_TIMES, NothingToShow

_DETECTED = np.array(["NA", "0", "1"])
_CONFIRMED = {
    Mark.NO_EFFORT: "NA",
    Mark.NOT_DETECTED: "0",
    Mark.UNCHECKED: "NA",
    Mark.CONFIRMED: "1",
}


def save_histories(community: Community, folder: Path) -> int:
    """A day is an occasion. Returns the number of files."""
    if not len(community.days) or not community.species:
        raise NothingToShow(NO_TIMES if community.species else "No species has been detected.")
    counts, dates = community.by_site_and_day(), [str(as_date(day)) for day in community.days]
    names = [site.name for site in community.sites]

    def save(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        # R would take a byte-order mark for part of the first column's name.
        with (folder / name).open("w", encoding="utf-8", newline="") as stream:
            write_csv(stream, header, rows)

    searched = (counts.hours > 0) & (counts.unsure == 0)
    for name, history in (
        ("detected.csv", _DETECTED[np.where(counts.detections > 0, 2, searched)]),
        ("confirmed.csv", np.array(list(_CONFIRMED.values()))[counts.marks]),
    ):
        rows = (
            (one.name, one.title, "yes" if one.validated else "no", site, *days)
            for one, its in zip(community.species, history.tolist(), strict=True)
            for site, days in zip(names, its, strict=True)
        )
        save(name, ("species", "common_name", "validated", "site", *dates), rows)
    hours = counts.hours.max(axis=0).round(5).tolist()
    save("hours.csv", ("site", *dates), ((n, *its) for n, its in zip(names, hours, strict=True)))
    places = ((site.name, *(site.position or ("NA", "NA"))) for site in community.sites)
    save("sites.csv", ("site", "latitude", "longitude"), places)
    shutil.copyfile(resource("report", "load.R"), folder / "load.R")
    return len(list(folder.iterdir()))
