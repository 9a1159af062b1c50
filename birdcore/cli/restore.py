from birdcore.cli.common import ProjectArgument, say
from birdcore.project.storage import backups


def restore(folder: ProjectArgument) -> None:
    """Rebuild a damaged project from its newest backup and the journal of changes since.

    Close the project everywhere first. The damaged database is kept in the backups folder.
    """
    say(backups.restore(folder).text)
