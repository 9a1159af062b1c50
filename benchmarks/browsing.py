"""The Recordings page on files of 1 and 12 hours, and reviewing among 10,000 boxes."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.recordings import write_audio
from benchmarks.table import print_table
from benchmarks.window import run_scene
from birdcore.project.annotations.boxes import Box
from birdcore.project.annotations.suggestions import Suggestion
from birdcore.project.project import Project
from birdcore.workflows.add import add_folders


def rows(folder: Path, *, quick: bool) -> Iterator[list[str]]:
    for seconds in (200,) if quick else (3600, 12 * 3600):
        audio = write_audio(folder / f"audio-{seconds}" / "20240501_050000.wav", seconds, 48_000)
        with Project.create(folder / str(seconds)) as project:
            add_folders(project, [audio.parent])
        yield from map(json.loads, run_scene("browsing", project.folder, 10 if quick else 100))
        if seconds <= 3600:
            with Project.open(project.folder) as project:
                starts = [at * seconds / 10_000 for at in range(10_000)]
                project.boxes.add(
                    Box(1, at, at + 0.3, 2000, 4000, "Eurasian Wren") for at in starts
                )
                project.suggestions.add(
                    [
                        Suggestion(1, at, at + 0.3, 5000, 7000, "Goldcrest", 0.5, "Other")
                        for at in starts
                    ]
                )
            yield from map(json.loads, run_scene("crowded", project.folder, 10 if quick else 100))
        audio.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small inputs, to see that it runs")
    with tempfile.TemporaryDirectory() as name:
        print_table(rows(Path(name), quick=parser.parse_args().quick))
