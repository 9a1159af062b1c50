"""The species list as a file, and what its reader must know."""

from collections.abc import Iterable
from pathlib import Path

from birdcore.formats.csv_writer import save_csv
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.results.activity.sun import as_date
from birdcore.wording import counted
from birdcore.workflows.places import check_destination, explaining_write_errors
from birdcore.workflows.species.listing import SpeciesAtSite

HEADER = (
    *("site", "scientific_name", "common_name", "detections", "confirmed"),
    *("best_probability", "expected", "is_bird"),
    *("imported", "first_date", "last_date", "days_detected", "threshold", "validated"),
)
_WORDS = {True: "yes", False: "no", None: ""}


def save_species(
    project: Project, table: Iterable[SpeciesAtSite], path: Path | None, language: str = ""
) -> None:
    if path:
        check_destination(project, path)
    names = project.sounds.common_names(language)
    rows = (
        (
            *(one.site.name, one.sound.name, names.get(one.sound.name, one.sound.common)),
            *(one.detections, one.confirmed, round(one.best_probability, 6)),
            *(_WORDS[one.expected], _WORDS[one.sound.is_bird], one.imported),
            *(map(as_date, (one.days[0], one.days[-1])) if one.days else (None, None)),
            *(len(one.days), round(one.threshold, 6), _WORDS[one.validated]),
        )
        for one in table
    )
    with explaining_write_errors(path):
        save_csv(path, HEADER, rows)


def unplaced_sites(index: ClipIndex) -> list[str]:
    """The names of those that have clips and no coordinates."""
    used = index.sites_in_use
    return [s.name for s in index.project.sites.located() if s.id in used and not s.position]


def caveats(index: ClipIndex) -> list[str]:
    project, found = index.project, []
    if (about := project.sounds.about()) is None:
        if index.heard.is_imported.any():
            return ["These are imported detections and people's labels. No range has been applied."]
        return ["The species have not been named yet, so only people's labels are listed."]
    if waiting := int((index.has_sound & ~index.heard.is_current()).sum()):
        found.append(f"Incomplete: {counted(waiting, 'clip')} of {len(index):,} not analysed yet.")
    if sites := unplaced_sites(index):
        found.append(
            f"No coordinates for {', '.join(sites[:3])}{' and others' * (len(sites) > 3)}. Without "
            "them, birds from the other side of the world cannot be told from local ones."
        )
    elif (ranges := project.sounds.ranges()) is None or not ranges.exist():
        found.append(
            f"This computer has no range model for {about.name}, so unexpected species cannot be "
            "flagged. It is in BirdNET's own zip."
        )
    return found
