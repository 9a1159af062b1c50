"""A project's problems as a table."""

from itertools import groupby
from pathlib import Path

from birdcore.formats.csv_writer import save_csv
from birdcore.project.project import Project
from birdcore.workflows.places import check_destination


def save_problems(project: Project, output: Path | None = None) -> None:
    """One row a file, to `output` or else to standard output."""
    if output:
        check_destination(project, output)
    by_file = groupby(project.problems.all(), lambda problem: problem.path)
    rows = ((str(path), " ".join(one.reason for one in problems)) for path, problems in by_file)
    save_csv(output, ("path", "problem"), rows)
