"""`birdcore score`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from math import isnan
from pathlib import Path
from typing import Annotated

import typer

from birdcore.cli.common import PARTLY_DONE, progress_bar, say
from birdcore.cli.scoring_options import RateOption, SchedulerOption, WorkersOption
from birdcore.detection.model import SUFFIX, load_model, shipped_model
from birdcore.errors import BirdcoreError
from birdcore.formats.csv_writer import save_csv
from birdcore.workflows.score import FileScores, score_paths


def score(
    # Not `Path`, for which Typer would refuse the whole run over one unreadable file.
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="A shipped model, or a model file.")
    ] = "default",
    workers: WorkersOption = None,
    rate: RateOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Print the probability of a bird in each 10 s clip, as CSV. No project is needed."""
    if not any(map(os.path.lexists, paths)):
        raise BirdcoreError(f"There is no file or folder {paths[0]}.")
    is_file = model.endswith(SUFFIX) or Path(model).is_file()
    network = load_model(model) if is_file else shipped_model(model)
    problems: list[Path] = []
    # Rows on a terminal are their own progress report, and a bar would write over them.
    with nullcontext() if sys.stdout.isatty() else progress_bar() as progress:
        files = score_paths(
            paths, network, workers, rate=rate, scheduler=scheduler, progress=progress
        )
        if (first := next(files, None)) is None:
            raise BirdcoreError(f"There are no audio files in {', '.join(paths)}.")
        header = ("path", "start", "end", "probability")
        save_csv(None, header, _rows(chain([first], files), problems))
    if problems:
        raise typer.Exit(PARTLY_DONE)


def _rows(files: Iterable[FileScores], problems: list[Path]) -> Iterator[tuple]:
    for file in files:
        if file.problem or file.repairs:
            say(" ".join(filter(None, (f"{file.path}:", file.problem, *file.repairs))))
        if file.problem:
            problems.append(file.path)
        path = str(file.path)
        for (start, end), probability in zip(
            file.bounds.tolist(), file.probabilities.tolist(), strict=True
        ):
            if not isnan(probability):
                seconds = (round(sample / file.rate, 6) for sample in (start, end))
                yield path, *seconds, round(probability, 6)
