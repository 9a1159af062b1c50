import typer

from birdcore.cli.common import PARTLY_DONE, ProjectArgument, say
from birdcore.project.storage import recovery


def restore(folder: ProjectArgument) -> None:
    """Rebuild a damaged project from its newest backup and the journal of changes since.

    Close the project everywhere first. The damaged database is kept in the backups folder.
    """
    restored = recovery.restore(folder)
    say(restored.text)
    if not restored.complete:
        raise typer.Exit(PARTLY_DONE)
