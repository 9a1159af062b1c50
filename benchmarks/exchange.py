"""Import and each export, at two sizes: `python -m benchmarks.exchange [--quick]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.projects import made_up_project
from benchmarks.table import print_table
from birdcore.workflows.exporting import export
from birdcore.workflows.importing import import_labels

CLIPS_EACH = 10
LABELLED = 0.1
EXPORTS = {
    "csv": "clips.csv",
    "history": "history.csv",
    "dcase": "dcase.csv",
    "kaggle": "kaggle.csv",
    "raven": "selections.txt",
    "audacity": "audacity",
}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(clips: int, folder: Path) -> dict[str, float]:
    times = {}
    labels = round(clips * LABELLED)
    size = {"recordings": clips // CLIPS_EACH, "clips_each": CLIPS_EACH, "sites": 50}
    with made_up_project(folder / "project", labels=labels, **size) as project:
        for format, name in EXPORTS.items():
            times[f"Export `{format}`"] = seconds(partial(export, project, format, folder / name))
        for format in ("csv", "history"):
            project.actions.undo()
            files = [folder / EXPORTS[format]]
            times[f"Import that `{format}`"] = seconds(partial(import_labels, project, files))
            assert len(project.labels.current()[0]) == labels
    return times


def main() -> None:
    sizes = (2000, 20_000) if "--quick" in sys.argv else (100_000, 1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(clips, Path(folder, str(clips))) for clips in sizes)
    print(f"{CLIPS_EACH} clips a recording, {LABELLED:.0%} of them labelled.\n")
    print_table(
        [
            (
                work,
                f"{small[work]:.2f} s",
                f"{large[work]:.2f} s",
                f"{large[work] / small[work]:.1f}",
            )
            for work in small
        ],
        ("Work", *(f"{clips:,} clips" for clips in sizes), "Ratio (linear is 10)"),
    )


if __name__ == "__main__":
    main()
