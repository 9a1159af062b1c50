from datetime import datetime
from typing import Annotated

import typer

from birdcore.cli.common import ProjectArgument, TargetOption, say
from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.review import queues
from birdcore.review.filters import ClipFilter
from birdcore.review.orders import Order
from birdcore.workflows.exporting import write_clips_csv
from birdcore.workflows.validation import validation_queue

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="At the site; included.")]
Hour = Annotated[datetime | None, typer.Option(formats=["%H:%M"], help="Time of day at the site.")]
Probability = Annotated[float | None, typer.Option(min=0, max=1)]


def queue(
    folder: ProjectArgument,
    by: Annotated[Order, typer.Option(help="Which queue.")],
    limit: Annotated[int | None, typer.Option(min=1, help="List at most this many.")] = None,
    target: TargetOption = "bird",
    site: Annotated[list[str] | None, typer.Option(help="A site's name; repeatable.")] = None,
    first_date: Day = None,
    last_date: Day = None,
    from_time: Hour = None,
    until_time: Hour = None,
    label: Annotated[
        list[str] | None, typer.Option(help="As in exports, or unlabelled; repeatable.")
    ] = None,
    min_probability: Probability = None,
    max_probability: Probability = None,
    tag: Annotated[str, typer.Option(help="Part of a tag or a note.")] = "",
    seed: Annotated[int, typer.Option(min=0, help="For another random order.")] = 0,
) -> None:
    """List the clips most worth reviewing, best first, as CSV like that of export.

    With --by validation, the validation sample is drawn or enlarged until --limit clips wait, and
    its scores are left out so that it is reviewed blind.
    """
    with Project.open(folder) as project:
        index = ClipIndex(project, target)
        sites = {one.name: one.id for one in project.sites.all()}
        labels = {one.word(index.target) or "unlabelled": one for one in Label}
        clip_filter = ClipFilter(
            site_ids=_chosen(site, sites, "site"),
            first_date=first_date.date() if first_date else None,
            last_date=last_date.date() if last_date else None,
            from_time=from_time.time() if from_time else None,
            until_time=until_time.time() if until_time else None,
            labels=_chosen(label, labels, "label"),
            min_probability=min_probability,
            max_probability=max_probability,
            tag=tag,
        )
        if by is not Order.VALIDATION:
            clip_ids = queues.queue(index, by, clip_filter, seed=seed)
        elif clip_filter == ClipFilter():
            clip_ids = validation_queue(project, index, limit)
            index.refresh()
        else:
            raise typer.BadParameter("a validation sample is fair only whole: drop the filters.")
        write_clips_csv(project, index, clip_ids[:limit], blind=True)
        say(f"Listed {len(clip_ids[:limit]):,} of the {len(clip_ids):,} clips in this queue.")


def _chosen(names: list[str] | None, known: dict, kind: str) -> list | None:
    for name in names or []:
        if name not in known:
            raise BirdcoreError(f'There is no {kind} "{name}". There are: {", ".join(known)}.')
    return [known[name] for name in names] if names else None
