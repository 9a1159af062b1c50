"""`birdcore add`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from birdcore.audio.patterns import NamePattern
from birdcore.cli.common import (
    PARTLY_DONE,
    ProjectArgument,
    TargetOption,
    keeping_what_is_done,
    progress_bar,
    say,
)
from birdcore.cli.scoring_options import (
    RateOption,
    SchedulerOption,
    SpeciesModelOption,
    SpeciesOption,
    WorkersOption,
)
from birdcore.project.problems import ProblemKind
from birdcore.project.project import Project
from birdcore.project.storage.layout import is_project
from birdcore.project.targets import BIRD
from birdcore.wording import counted
from birdcore.workflows.add import add_folders
from birdcore.workflows.feature_cache import LIMIT_SETTING
from birdcore.workflows.scan.folders import checked_folders
from birdcore.workflows.sites.clocks import open_to_patterns, suggested_patterns
from birdcore.workflows.sites.summary import extent, untimed, untimed_text

_MOST_SITES_SHOWN = 20
_NOT_SCORED = {ProblemKind.UNREADABLE, ProblemKind.MISSING, ProblemKind.SILENT}


def add(
    project: ProjectArgument,
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Folders of audio.")],
    workers: WorkersOption = None,
    rate: RateOption = None,
    scheduler: SchedulerOption = None,
    cache_size: Annotated[
        int | None,
        typer.Option(min=0, metavar="MEGABYTES", help="The project's cache limit from now on."),
    ] = None,
    time_pattern: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="Where names hold their times, such as DDMMYY_hhmm."),
    ] = None,
    species: SpeciesOption = False,
    species_model: SpeciesModelOption = None,
    target: TargetOption = "bird",
) -> None:
    """Create the project if it is new, find the recordings and score them.

    Run it again to resume, or to pick up new files. The project remembers --species.
    """
    if time_pattern:
        NamePattern(time_pattern)
    if not is_project(project):
        checked_folders(folders)  # a mistyped folder should not leave an empty project behind
        if species or species_model:
            from birdcore.species import store

            store.species_model(species_model)  # nor should a missing model
    with Project.create(project, exist_ok=True) as opened, keeping_what_is_done(opened):
        found = opened.targets.get(target)
        if cache_size is not None:
            opened.settings.set(LIMIT_SETTING, cache_size)
        with progress_bar() as progress:
            summary = add_folders(
                opened,
                folders,
                target,
                species=species,
                species_model=species_model,
                rate=rate,
                time_pattern=time_pattern,
                workers=workers,
                scheduler=scheduler,
                progress=progress,
            )
        problems = opened.problems.all()
        named = found.name.casefold() in opened.sounds.known().ids
        untrained = found.model_id is None and found.name != BIRD and not named
        say(summary.text)
        _describe(opened, folders, is_news=bool(summary.added or summary.relinked))
    added = {folder.resolve() for folder in folders}
    kinds = Counter(one.kind for one in problems if not added.isdisjoint(one.path.parents))
    if kinds:
        counts = ", ".join(f"{count:,} {kind.value}" for kind, count in kinds.items())
        say(f"Problems: {counts}. `birdcore problems` lists them.")
    if untrained:
        say(
            f'"{target}" has no model yet, so the recordings were scored for {BIRD} only. '
            f'Label some clips, then run: birdcore train PROJECT --target "{target}"'
        )
    if untrained or summary.unusable or summary.changed or kinds.keys() & _NOT_SCORED:
        raise typer.Exit(PARTLY_DONE)


def _describe(project: Project, folders: list[Path], *, is_news: bool) -> None:
    removed, overviews = project.removals.paths(), project.sites.overviews()
    for folder in folders:
        if folder.resolve() in removed:
            say(
                f"{folder} has been removed. To bring it back: birdcore "
                "remove PROJECT FOLDER --undo"
            )
    if is_news:
        say(f"{counted(len(overviews), 'site')}; `birdcore sites` offers other groupings.")
        for its in overviews[:_MOST_SITES_SHOWN]:
            say(f"  {its.site.name}: {counted(its.recordings, 'recording')}, {extent(its)}")
    nameless, unset = untimed(overviews)
    if nameless or unset:
        say(untimed_text(overviews))
    if nameless:
        recordings = open_to_patterns(project)
        say("If their names hold one, run this again with --time-pattern.")
        for pattern in suggested_patterns(recordings):
            times = ((one, pattern.time_in(one.path.as_posix())) for one in recordings)
            one, time = next(pair for pair in times if pair[1])
            say(f'  Is {one.path.name} from {time:%d %B %Y, %H:%M:%S}? Then give "{pattern.text}".')
    if unset:
        say("To set a clock: birdcore sites PROJECT --site NAME --started TIME")
