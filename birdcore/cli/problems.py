"""`birdcore problems`."""

from birdcore.cli.common import ProjectArgument
from birdcore.project.project import Project
from birdcore.workflows.exporting.problems import save_problems


def problems(project: ProjectArgument) -> None:
    """Print the files that could not be used, or were repaired, with the reason, as CSV."""
    with Project.open(project) as opened:
        save_problems(opened)
