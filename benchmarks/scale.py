"""The work behind the window on a project of 1,000,000 clips in 100,000 recordings.

`benchmarks.window` times the same through the real window. Each figure is a median.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from datetime import time as time_of_day
from functools import partial
from pathlib import Path

from benchmarks.projects import made_up_project
from benchmarks.table import print_table
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.storage import backups
from birdcore.review.filters import ClipFilter
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdcore.review.queues import count_left
from birdcore.workflows.similar import similar_to_clip

BROAD_FILTER = ClipFilter(
    site_ids=range(1, 19),
    first_date=date(2024, 5, 2),
    from_time=time_of_day(2),
    until_time=time_of_day(23),
    labels=[Label.NONE],
    min_probability=0.001,
)


def timed(work: Callable[[], object], repeats: int = 5) -> str:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return f"{1000 * statistics.median(once() for _ in range(repeats)):,.0f} ms"


def open_and_list(folder: Path) -> None:
    with Project.open(folder) as project:
        Listing().clip_ids(ClipIndex(project))


def measure(project: Project) -> Iterator[tuple[str, str, str]]:
    index = ClipIndex(project)
    opening = timed(partial(open_and_list, project.folder), 3)
    yield f"Open {len(index):,} clips and list them", opening, "2 s"
    yield "Switch target", timed(partial(index.for_target, "bird")), "100 ms"
    listings = {f"Queue: {order}": Listing(order) for order in Order}
    listings |= {
        f"Sort by {key}": Listing(sort=key, descending=True)
        for key in ("time", "site", "probability", "label")
    }
    listings["Filter by site, date, time, label and probability"] = Listing(filter=BROAD_FILTER)
    listings["The same filter on the uncertain queue"] = Listing(Order.UNCERTAIN, BROAD_FILTER)
    for title, listing in listings.items():
        yield title, timed(partial(listing.clip_ids, index)), "200 ms"

    shuffled = Listing(Order.RANDOM).clip_ids(index)
    waiting = iter(shuffled)

    def label_and_advance() -> None:
        project.labels.add([next(waiting)], Label.PRESENT)
        index.refresh()
        count_left(index, Order.RANDOM, shuffled)
        project.clip(next(waiting))

    yield "Store a label, recount, fetch the next clip", timed(label_and_advance, 50), "50 ms"
    yield "Find similar", timed(partial(similar_to_clip, index, 7)), "500 ms at 720,000"
    yield "Take a backup", timed(partial(backups.back_up, project.folder), 1), ""


def main() -> None:
    recordings = 5000 if "--quick" in sys.argv else 100_000
    with tempfile.TemporaryDirectory() as scratch:
        size = {"recordings": recordings, "clips_each": 10, "sites": 20, "labels": recordings // 10}
        with made_up_project(Path(scratch, "project"), **size) as project:
            for site in project.sites.all():
                project.sites.update(replace(site, zone="Europe/London"))
            print_table(measure(project))


if __name__ == "__main__":
    main()
