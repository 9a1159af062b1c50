"""`birdcore score`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import cache
from itertools import chain
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from birdcore.cli.common import PARTLY_DONE, LanguageOption, progress_bar, say
from birdcore.cli.scoring_options import (
    RateOption,
    SchedulerOption,
    SpeciesModelOption,
    SpeciesOption,
    WorkersOption,
)
from birdcore.detection.model import SUFFIX, load_model, shipped_model
from birdcore.errors import BirdcoreError
from birdcore.formats.csv_writer import save_csv
from birdcore.workflows.score import FileScores, score_paths

if TYPE_CHECKING:
    from birdcore.workflows.species.naming import FileSpecies

File = TypeVar("File", FileScores, "FileSpecies")


def score(
    # Not `Path`, for which Typer would refuse the whole run over one unreadable file.
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="A shipped model, or a model file.")
    ] = "default",
    workers: WorkersOption = None,
    rate: RateOption = None,
    scheduler: SchedulerOption = None,
    species: SpeciesOption = False,
    species_model: SpeciesModelOption = None,
    min_probability: Annotated[
        float | None, typer.Option(min=0, max=1, help="With --species; 0.25 by default.")
    ] = None,
    language: LanguageOption = "",
) -> None:
    """Print the probability of a bird in each 10 s clip, as CSV. No project is needed.

    With --species, print the species in each 3 s window instead.
    """
    species = species or species_model is not None
    if not species and (min_probability is not None or language):
        raise typer.BadParameter("--min-probability and --language go with --species.")
    if species and model != "default":
        raise typer.BadParameter("--model is for the bird probability. Give --species-model.")
    if not any(map(os.path.lexists, paths)):
        raise BirdcoreError(f"There is no file or folder {paths[0]}.")
    problems: list[Path] = []
    # Rows on a terminal are their own progress report, and a bar would write over them.
    with nullcontext() if sys.stdout.isatty() else progress_bar() as progress:
        options: dict[str, Any] = {"rate": rate, "scheduler": scheduler, "progress": progress}
        if species:
            from birdcore.species import store
            from birdcore.workflows.species.naming import name_paths

            if min_probability is not None:
                options["min_probability"] = min_probability
            namer = store.species_model(species_model)
            names = namer.names_in(language)
            named = _told(name_paths(paths, namer, workers, **options), paths, problems)
            header = ("path", "start", "end", "scientific_name", "common_name", "probability")
            save_csv(None, header, _species_rows(named, names))
        else:
            is_file = model.endswith(SUFFIX) or Path(model).is_file()
            network = load_model(model) if is_file else shipped_model(model)
            scored = _told(score_paths(paths, network, workers, **options), paths, problems)
            save_csv(None, ("path", "start", "end", "probability"), _rows(scored))
    if problems:
        raise typer.Exit(PARTLY_DONE)


def _told(files: Iterator[File], paths: list[str], problems: list[Path]) -> Iterator[File]:
    """Says what is wrong with each as it passes. If there is none, that fails before any output."""
    if (first := next(files, None)) is None:
        raise BirdcoreError(f"There are no audio files in {', '.join(paths)}.")
    say_once = cache(say)  # a long file comes in parts

    def tell(file: File) -> File:
        if file.problem or file.repairs:
            say_once(" ".join(filter(None, (f"{file.path}:", file.problem, *file.repairs))))
        if file.problem:
            problems.append(file.path)
        return file

    return map(tell, chain([first], files))


def _species_rows(files: Iterable["FileSpecies"], names: dict[str, str]) -> Iterator[tuple]:
    for file in files:
        path = str(file.path)
        for start, end, sound, probability in file.detections:
            common = names.get(sound.name, sound.common)
            yield path, start, round(end, 6), sound.name, common, round(probability, 6)


def _rows(files: Iterable[FileScores]) -> Iterator[tuple]:
    for file in files:
        path = str(file.path)
        for (start, end), probability in zip(
            file.bounds.tolist(), file.probabilities.tolist(), strict=True
        ):
            if not isnan(probability):
                seconds = (round(sample / file.rate, 6) for sample in (start, end))
                yield path, *seconds, round(probability, 6)
