"""`birdcore species`."""

from typing import Annotated

import typer

from birdcore.cli.common import LanguageOption, ProjectArgument, say
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.workflows.species.listing import Evidence
from birdcore.workflows.species.table import caveats, save_species


def species(
    folder: ProjectArgument,
    everything: Annotated[
        bool, typer.Option("--all", help="Also unexpected birds, and sounds that are not birds.")
    ] = False,
    language: LanguageOption = "",
) -> None:
    """Print a row for each site and each bird that is expected or confirmed there, as CSV."""
    with Project.open(folder) as project:
        if language and (model := project.sounds.model()):
            model.names_in(language)
        index = ClipIndex(project)
        table = Evidence(index).table()
        shown = [one for one in table if everything or one.usual]
        save_species(project, shown, None, language.lower())
        if others := len(table) - len(shown):
            say(f"Rows left out, as unexpected or not birds: {others:,}. --all adds them.")
        for caveat in caveats(index):
            say(caveat)
