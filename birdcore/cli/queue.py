from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Annotated

import typer

from birdcore.cli.common import ProjectArgument, TargetOption, say
from birdcore.cli.scope import Day, Sites, scope_of
from birdcore.errors import BirdcoreError
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.targets import NO_OTHERS
from birdcore.review import queues
from birdcore.review.filters import ClipFilter
from birdcore.review.orders import Order
from birdcore.workflows.exporting import write_clips_csv
from birdcore.workflows.species.thresholds import detections_queue
from birdcore.workflows.species.validation import checklist_queue
from birdcore.workflows.validation import validation_queue

Hour = Annotated[datetime | None, typer.Option(formats=["%H:%M"], help="Time of day at the site.")]
Probability = Annotated[float | None, typer.Option(min=0, max=1)]


class Sample(StrEnum):
    CLIPS = "clips"
    DETECTIONS = "detections"
    CHECKLISTS = "checklists"


def queue(
    folder: ProjectArgument,
    by: Annotated[Order, typer.Option(help="Which queue.")],
    limit: Annotated[int | None, typer.Option(min=1, help="List at most this many.")] = None,
    target: TargetOption = "bird",
    sample: Annotated[
        Sample,
        typer.Option(help="For validation: of all clips, the target's detections, or all species."),
    ] = Sample.CLIPS,
    site: Sites = None,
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
        labels = {one.word(index.target) or "unlabelled": one for one in Label}
        clip_filter = replace(
            scope_of(project, site, first_date, last_date),
            from_time=from_time.time() if from_time else None,
            until_time=until_time.time() if until_time else None,
            labels=_chosen(label, labels, "label"),
            min_probability=min_probability,
            max_probability=max_probability,
            tag=tag,
        )
        if by is not Order.VALIDATION:
            clip_ids = queues.queue(index, by, clip_filter, seed=seed)
        elif clip_filter != ClipFilter():
            raise typer.BadParameter("a validation sample is fair only whole: drop the filters.")
        elif sample is Sample.CLIPS:
            clip_ids = validation_queue(project, index, limit)
        else:
            draw = detections_queue if sample is Sample.DETECTIONS else checklist_queue
            clip_ids = draw(index)
            if limit and limit > len(clip_ids):
                clip_ids = draw(index, limit - len(clip_ids))
            if sample is Sample.CHECKLISTS:
                index = index.for_target(NO_OTHERS)
        index.refresh()
        write_clips_csv(project, index, clip_ids[:limit], blind=True)
        say(f"Listed {len(clip_ids[:limit]):,} of the {len(clip_ids):,} clips in this queue.")


def _chosen(names: list[str] | None, known: dict, kind: str) -> list | None:
    for name in names or []:
        if name not in known:
            raise BirdcoreError(f'There is no {kind} "{name}". There are: {", ".join(known)}.')
    return [known[name] for name in names] if names else None
