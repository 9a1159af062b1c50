"""The `birdcore` command. A command's module is imported only when that command is run."""

import io
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from birdcore.cli.common import FAILED, say
from birdcore.errors import BirdcoreError

# Name: the module here, which has a function of the same name, and the summary in the help.
COMMANDS = {
    "score": ("score", "Score audio files, without a project."),
    "add": ("add", "Add folders of audio to a project, and score them."),
    "species": ("species", "List the species heard at each site."),
    "sites": ("sites", "List a project's sites, regroup them, or import their positions."),
    "remove": ("remove", "Remove recordings, a site, a target or a stretch of time."),
    "problems": ("problems", "List the files that could not be used, or were repaired."),
    "relink": ("relink", "Find a project's audio after it has moved."),
    "import": ("importing", "Import labels from other tools, or from a colleague."),
    "names": ("names", "List the names of boxes and tags, or rename and merge them."),
    "train": ("train", "Retrain on the project's labels."),
    "models": ("models", "List a project's models, or choose one."),
    "evaluate": ("evaluate", "Measure a model against the project's labels."),
    "queue": ("queue", "List the clips most worth reviewing."),
    "estimate": ("estimate", "Estimate presence, precision and recall."),
    "compare": ("compare", "Compare two periods, or two groups of sites."),
    "export": ("exporting", "Export scores, labels and boxes."),
    "report": ("report", "Write the report, with its figures and tables."),
    "restore": ("restore", "Rebuild a damaged project from its backups."),
}


class _LazyCommands(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if name in COMMANDS:
            module = COMMANDS[name][0]
            single = typer.Typer(add_completion=False, rich_markup_mode=None)
            single.command(name)(getattr(import_module(f"birdcore.cli.{module}"), module))
            command = typer.main.get_command(single)
        return name, command, rest

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Typer ends quietly, as `birdcore ... | head` expects
        except (BirdcoreError, OSError, ImportError) as error:
            from birdcore.crashes import load_failure

            say(f"birdcore: {load_failure(error) or error}")
            raise typer.Exit(FAILED) from None


app = typer.Typer(
    cls=_LazyCommands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name, (_, _summary) in COMMANDS.items():
    app.command(_name, short_help=_summary)(lambda: None)


def _print_version(asked: bool) -> None:
    if asked:
        print(version("birdgui"))
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find, check and count bird sound in field recordings.

    Data goes to standard output and messages to standard error. Exit status: 0 done; 1 failed
    and nothing changed; 2 wrong usage; 3 partly done, as when some files could not be used.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="birdcore")
