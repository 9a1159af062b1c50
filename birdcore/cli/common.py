"""What the commands share: arguments, messages, the progress bar and exit statuses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from birdcore.errors import BirdcoreError
from birdcore.progress import Progress, Update
from birdcore.wording import counted

if TYPE_CHECKING:
    from birdcore.project.project import Project

FAILED = 1  # the status of any command that raises `BirdcoreError`
PARTLY_DONE = 3

ProjectArgument = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
TargetOption = Annotated[str, typer.Option("--target", help="What is being detected.")]


LanguageOption = Annotated[
    str, typer.Option(metavar="CODE", help="For common names: one that the model has, such as de.")
]


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as display:
        task = display.add_task("Starting", total=None, status="")

        def show(update: Update) -> None:
            display.tasks[0].total = update.total or None
            display.update(
                task, description=update.stage, completed=update.done, status=_status(update)
            )

        yield Progress(show)


def _status(update: Update) -> str:
    parts = [update.detail or (f"{update.done:,} of {update.total:,}" if update.total else "")]
    if update.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(update.seconds_left))} left")
    return ", ".join(filter(None, parts))


@contextmanager
def keeping_what_is_done(project: "Project") -> Iterator[None]:
    """For work that stores as it goes: a failure after it has stored something is status 3."""
    try:
        yield
    except (BirdcoreError, OSError) as error:
        if not project.database.has_written:
            raise
        say(f"birdcore: {error}")
        say(
            "It stopped partway, and what it had done is kept: the project has "
            f"{counted(project.recordings.count(), 'recording')}. Run the command again to go on."
        )
        raise typer.Exit(PARTLY_DONE) from None
