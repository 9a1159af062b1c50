from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, TargetOption, progress_bar, say
from birdcore.cli.scope import Day, Sites, scope_of
from birdcore.project.project import Project
from birdcore.workflows.exporting import ExportFormat, export
from birdcore.workflows.exporting.run import DEFAULT_PADDING


def exporting(
    folder: ProjectArgument,
    format: Annotated[ExportFormat, typer.Option(help="What to write.")] = ExportFormat.CSV,
    output: Annotated[
        Path | None, typer.Option(help="A file or folder; by default, standard output.")
    ] = None,
    target: TargetOption = "bird",
    with_model: Annotated[
        bool | None,
        typer.Option(
            "--with-model/--without-model",
            help="The model's verdicts on unlabelled clips. Default: with for raven and audacity, "
            "without for dcase.",
            show_default=False,
        ),
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(help="For kaggle: a sample submission whose ids to use.")
    ] = None,
    name: Annotated[
        list[str] | None, typer.Option(help="For boxes: only this name; repeatable.")
    ] = None,
    padding: Annotated[
        float, typer.Option(help="For box-wav: seconds on each side.")
    ] = DEFAULT_PADDING,
    site: Sites = None,
    first_date: Day = None,
    last_date: Day = None,
) -> None:
    """Export scores, labels and boxes. A person's label always overrides the model's verdict.

    Given a folder, raven and audacity write a file for each recording, and wav one for each clip
    that is labelled present.
    """
    if format is ExportFormat.WAV and output is None:
        raise typer.BadParameter("--format wav needs --output FOLDER.")
    if sample and format is not ExportFormat.KAGGLE:
        raise typer.BadParameter("--sample goes with --format kaggle.")
    with Project.open(folder) as project, progress_bar() as progress:
        exported = export(
            project,
            format,
            None if output == Path("-") else output,
            target=target,
            with_model=with_model,
            sample=sample,
            names=name or (),
            padding=padding,
            scope=scope_of(project, site, first_date, last_date),
            progress=progress,
        )
    for reason in exported.left_out:
        say(f"Left out: {reason}")
    if output and output.is_dir():
        say(f"Files written to {output}: {exported.files:,}")
    if exported.left_out:
        raise typer.Exit(PARTLY_DONE)
