"""The options that `score` and `add` share."""

from pathlib import Path
from typing import Annotated

import typer

from birdcore.audio.source import HIGHEST_RATE, LOWEST_RATE

WorkersOption = Annotated[
    int | None,
    typer.Option(min=1, max=256, help="Cores to score with. By default all, up to 8."),
]
RateOption = Annotated[
    int | None,
    typer.Option(
        min=LOWEST_RATE,
        max=HIGHEST_RATE,
        metavar="HZ",
        help="The sample rate of files that do not give one, such as .npy.",
    ),
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Score on this Dask scheduler's workers.")
]


SpeciesOption = Annotated[bool, typer.Option("--species", help="Name the species, with BirdNET.")]
SpeciesModelOption = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="BirdNET's folder or zip, or a custom classifier's file."),
]
