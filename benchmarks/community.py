"""Each view of all species, and the report, at 720,000 clips, 300 species and 40 sites."""

import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.results import VIEW, seconds
from benchmarks.season import named_season, private_user
from benchmarks.table import print_table
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label, Verdict
from birdcore.project.project import Project
from birdcore.results.charts.activity import ACTIVITY_CHARTS
from birdcore.results.charts.canvas import picture
from birdcore.results.charts.change import change_chart
from birdcore.results.charts.community import COMMUNITY_CHARTS
from birdcore.review.filters import ClipFilter, within
from birdcore.workflows.activity import activity_of
from birdcore.workflows.exporting import export
from birdcore.workflows.report import save_report
from birdcore.workflows.species.community import community_of, compare_scopes
from birdcore.workflows.species.listing import SpeciesList
from birdcore.workflows.species.thresholds import detections_queue
from birdcore.workflows.species.validation import validated_species

TARGET = "under 0.5 s"
VALIDATED = 20


def review(index: ClipIndex) -> None:
    """Confirms every species once, and validates some."""
    community, labels = community_of(index, everything=True), index.project.labels
    firsts = np.unique(community.detected.species, return_index=True)[1]
    labels.add_verdicts(
        Verdict(int(index.clip_id[community.detected.rows[at]]), Label.PRESENT, one.name)
        for one, at in zip(community.species, firsts, strict=True)
    )
    for one in community.species[:VALIDATED]:
        clip_ids = detections_queue(index.for_target(one.name), seed=0)
        labels.add(clip_ids, Label.PRESENT, target=one.name, queue="validation")
    index.refresh()


def measure(index: ClipIndex, folder: Path) -> Iterator[tuple[str, str, str]]:
    project, listed = index.project, SpeciesList(index)
    community = community_of(listed)
    picture(COMMUNITY_CHARTS["richness"](community), *VIEW)  # loads matplotlib
    yield (
        f"The page, with {len(community.species)} species",
        seconds(lambda: community_of(index)),
        TARGET,
    )
    scope = ClipFilter(list(range(1, 21)))
    yield (
        "The same, for half the sites",
        seconds(lambda: community_of(within(index, scope))),
        TARGET,
    )
    community = community_of(listed)
    yield "By site", seconds(lambda: community.by_site.marks), TARGET
    for name in ("richness", "accumulation", "daily-cycles"):
        yield (
            name.capitalize(),
            seconds(lambda n=name: picture(COMMUNITY_CHARTS[n](community), *VIEW)),
            TARGET,
        )
    yield "Validate", seconds(partial(validated_species, listed.evidence, community)), TARGET
    sides = ClipFilter(None, None, date(2024, 5, 12)), ClipFilter(None, date(2024, 5, 13))
    compared = partial(compare_scopes, index, *sides, community)
    yield "Compare", seconds(lambda: picture(change_chart(compared()), *VIEW)), TARGET
    one = index.for_target(community.species[0].name)
    draw = ACTIVITY_CHARTS["Day by hour"]
    yield (
        "One species, day by hour",
        seconds(lambda: picture(draw(activity_of(project, one)), *VIEW)),
        TARGET,
    )
    yield "Report", seconds(partial(save_report, project, index, folder / "report")), "under 30 s"
    for name in ("detections", "occupancy", "darwin-core"):
        yield f"Export `{name}`", seconds(partial(export, project, name, folder / name)), ""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        private_user(folder := Path(name))
        with Project.open(
            named_season(folder, 100 if "--quick" in sys.argv else 2000, 40)
        ) as project:
            review(index := ClipIndex(project, exact=False))
            print_table(measure(index, folder))


if __name__ == "__main__":
    main()
