"""Each view of the Results page at 720,000 clips, and the report at two sizes."""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.projects import made_up_project
from benchmarks.table import print_table
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.results.charts.activity import ACTIVITY_CHARTS
from birdcore.results.charts.canvas import picture
from birdcore.results.charts.estimates import presence_by_site, threshold_curves
from birdcore.workflows.activity import activity_of
from birdcore.workflows.estimate import estimate
from birdcore.workflows.report import save_report
from birdcore.workflows.validation import validation_queue

CLIPS_EACH = 10
SITES = 25
VIEW = (980, 520)  # the chart's size in a window of 1366 x 768


def seconds(work: Callable[[], object]) -> str:
    began = time.perf_counter()
    work()
    return f"{time.perf_counter() - began:.2f} s"


def survey(folder: Path, clips: int) -> ClipIndex:
    """Sites across Europe that record hourly, with 5,000 labels."""
    project = made_up_project(
        folder / str(clips),
        recordings=clips // CLIPS_EACH,
        clips_each=CLIPS_EACH,
        sites=SITES,
        labels=min(5000, clips // 10),
    )
    for number, site in enumerate(project.sites.all()):
        project.sites.update(replace(site, latitude=45 + number, longitude=10, zone="Europe/Oslo"))
    return ClipIndex(project)


def validate(index: ClipIndex) -> None:
    clip_ids = validation_queue(index.project, index, 1000, seed=0)
    present = np.random.default_rng(0).random(1000) < index.probability[index.rows(clip_ids)]
    index.project.labels.add_verdicts(map(Verdict, clip_ids.tolist(), map(Label, present.tolist())))
    index.refresh()


def views(index: ClipIndex) -> Iterator[tuple[str, str, str]]:
    project, size = index.project, f"{len(index):,} clips"
    yield f"Draw a sample of 1,000 from {size}", seconds(partial(validate, index)), ""
    first = partial(ACTIVITY_CHARTS["Sites"], activity_of(project, index))
    yield "First chart, which loads matplotlib", seconds(lambda: picture(first(), *VIEW)), ""

    def view(title: str) -> None:
        """From nothing but the index, as after a new label; switching views takes less."""
        estimates, activity = estimate(project, index), activity_of(project, index)
        makers = {name: partial(make, activity) for name, make in ACTIVITY_CHARTS.items()}
        makers["Presence"] = partial(presence_by_site, estimates)
        makers["Threshold"] = partial(threshold_curves, estimates)
        picture(makers[title](), *VIEW)

    for title in (*ACTIVITY_CHARTS, "Presence", "Threshold"):
        yield f"{title} view with all estimates, {size}", seconds(partial(view, title)), "under 1 s"


def main() -> None:
    shrink = 50 if "--quick" in sys.argv else 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        index = survey(folder, 720_000 // shrink)
        with index.project:
            rows = list(views(index))
        for clips in (100_000 // shrink, 1_000_000 // shrink):
            index = survey(folder, clips)
            with index.project as project:
                validate(index)
                took = seconds(partial(save_report, project, index, folder / f"report-{clips}"))
            rows.append((f"Report, {clips:,} clips", took, "no worse than linear"))
    print_table(rows)


if __name__ == "__main__":
    main()
