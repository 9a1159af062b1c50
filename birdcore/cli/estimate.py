"""`birdcore estimate`."""

import json
from typing import Annotated

import typer

from birdcore.cli.common import FAILED, ProjectArgument, TargetOption, say
from birdcore.cli.scope import Day, Sites, scope_of
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.results.interval import Interval
from birdcore.results.validation.sample import default_size
from birdcore.results.validation.summary import MARGINS, Estimates
from birdcore.review.filters import within
from birdcore.workflows import estimate as workflow


def estimate(
    folder: ProjectArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="First store this threshold.")
    ] = None,
    precision: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="First store the lowest threshold with this precision."),
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Say how many more labels give presence to this margin."),
    ] = None,
    target: TargetOption = BIRD,
    site: Sites = None,
    first_date: Day = None,
    last_date: Day = None,
) -> None:
    """Estimate presence, precision and recall from the validation sample, with 95% intervals."""
    if threshold is not None and precision is not None:
        raise typer.BadParameter("Give --threshold or --precision, not both.")
    with Project.open(folder) as project:
        index = within(ClipIndex(project, target), scope_of(project, site, first_date, last_date))
        if precision is not None:
            threshold = workflow.threshold_for(
                found := workflow.estimate(project, index), precision
            )
            say(workflow.threshold_text(found, precision))
        if threshold is not None:
            project.targets.set_threshold(target, threshold)
            say(f"The threshold is now {threshold:g}.")
        found = workflow.estimate(project, index, margins=MARGINS if margin is None else [margin])

    if as_json:
        print(json.dumps(found.as_json(), indent=2))
    elif found.accuracy:
        _print(found)
    for line in (found.status, *found.notes):
        say(line)
    if found.accuracy is None:
        option = "" if target == BIRD else f' --target "{target}"'
        size = "" if found.sampled else f" --limit {default_size(found.clips)}"
        if found.unvalidated and not found.sampled:
            size = " --sample detections"
        say(
            f'To list the clips to label: birdcore queue "{folder}" --by validation{size}{option}\n'
            "Label them in the window, or fill in that list's label column and import it."
        )
        if threshold is None:
            raise typer.Exit(FAILED)


def _print(found: Estimates) -> None:
    def text(interval: Interval | None) -> str:
        return interval.as_percent() if interval else "too few labels"

    if found.presence:
        print(f"Clips with {found.sound}: {text(found.presence)}")
    for one in found.sites:
        print(f"  {one.site}: {text(one.presence)}")
    for name, interval in zip(("Precision", "Recall"), found.precision_and_recall, strict=True):
        print(f"{name} at a threshold of {found.threshold:g}: {text(interval)}")
    for margin, more in found.labels_needed.items():
        if more or len(found.labels_needed) == 1:
            print(f"More labels for a margin of {margin:.1%}: about {more:,}")
