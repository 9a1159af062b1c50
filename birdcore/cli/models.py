"""`birdcore models`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import (
    PARTLY_DONE,
    ProjectArgument,
    TargetOption,
    keeping_what_is_done,
    progress_bar,
    say,
)
from birdcore.formats.csv_writer import save_csv
from birdcore.project.models import StoredModel
from birdcore.project.project import Project
from birdcore.project.targets import BIRD
from birdcore.wording import counted
from birdcore.workflows.models import add_model_file, save_model, use_model
from birdcore.workflows.score import score_project


def models(
    folder: ProjectArgument,
    use: Annotated[
        str | None, typer.Option(metavar="NAME", help="Make this model active, and rescore.")
    ] = None,
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add a model file, without using it.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a model as one .birdmodel file.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which to save; by default, the active one.")
    ] = None,
    target: TargetOption = BIRD,
) -> None:
    """List a project's models as CSV, after using, loading or saving one if asked."""
    if sum(option is not None for option in (use, load, save)) > 1:
        raise typer.BadParameter("Give only one of --use, --load and --save.")
    if model and not save:
        raise typer.BadParameter("--model goes with --save. To change the model, give --use.")
    failed = 0
    with Project.open(folder) as project:
        if load:
            say(f"Loaded {add_model_file(project, load, target).name}. --use makes it active.")
        if save:
            save_model(project, model, save, target)
            say(f"Saved {save}.")
        if use is not None:
            say(f"Now using {use_model(project, use, target).name}.")
            with keeping_what_is_done(project), progress_bar() as progress:
                failed = score_project(project, target, progress=progress).failed
        header = ("name", "active", "added", "id", "note")
        save_csv(None, header, map(_row, project.models.all(target)))
    if failed:
        say(f"{counted(failed, 'recording')} could not be rescored. See `birdcore problems`.")
        raise typer.Exit(PARTLY_DONE)


def _row(one: StoredModel) -> tuple[str, ...]:
    added = datetime.fromtimestamp(one.added, UTC).isoformat(timespec="seconds")
    return one.name, "yes" if one.active else "no", added, one.content_id, one.note
