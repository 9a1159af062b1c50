"""Importing a season of another program's detections, and then two rows more.

It needs 3 GB of free disk. `--quick` imports a thirtieth as many.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.projects import made_up_project
from benchmarks.scoring import BIRDCORE, start
from benchmarks.table import print_table
from birdcore.project.clips import ClipIndex
from birdcore.project.project import Project
from birdcore.species.names import checklist

RECORDINGS, ROWS_EACH = 2000 // (30 if "--quick" in sys.argv else 1), 1500
HEADER = "Start (s),End (s),Scientific name,Common name,Confidence,File\n"


def write_detections(path: Path, recordings: list[Path], rows_each: int) -> Path:
    rng, birds = np.random.default_rng(rows_each), list(checklist().birds.values())[::40]
    with path.open("w", encoding="utf-8") as file:
        file.write(HEADER)
        for recording in recordings:
            starts = np.sort(rng.integers(1200, size=rows_each) * 3.0).tolist()
            kinds, scores = rng.integers(len(birds), size=rows_each), rng.random(rows_each)
            file.writelines(
                f"{at},{at + 3},{birds[kind].name},{birds[kind].common},{score:.4f},{recording}\n"
                for at, kind, score in zip(starts, kinds.tolist(), scores.tolist(), strict=True)
            )
    return path


def cost_of_import(project: Path, table: Path) -> str:
    began, process, peak = time.perf_counter(), start(BIRDCORE, "import", project, table), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return f"{time.perf_counter() - began:.1f} s, {peak / 1e6:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "p")
        with made_up_project(folder, recordings=RECORDINGS, clips_each=360) as project:
            paths = [one.path for one in project.recordings.all()]
        first, second = (write_detections(Path(name, f"{n}.csv"), [paths[n]], 2) for n in (0, 1))
        season = write_detections(Path(name, "season.csv"), paths, ROWS_EACH)
        rows = [
            ("Two rows", cost_of_import(folder, first), ""),
            (
                f"{RECORDINGS * ROWS_EACH:,} detections",
                cost_of_import(folder, season),
                "60 s, 1 GB",
            ),
            ("Two rows, after those", cost_of_import(folder, second), "as before"),
        ]
        with Project.open(folder) as project:
            began = time.perf_counter()
            assert len(ClipIndex(project).heard.row)
            rows.append(("Loading them for review", f"{time.perf_counter() - began:.1f} s", ""))
    print_table(rows)


if __name__ == "__main__":
    main()
