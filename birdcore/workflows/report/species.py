"""The report's part about all species. Nothing in it places a sensitive one."""

from pathlib import Path

import numpy as np

from birdcore.formats.csv_writer import save_csv
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.results.activity.sun import as_date
from birdcore.results.charts.canvas import Chart
from birdcore.results.charts.change import change_chart
from birdcore.results.community.histories import save_histories
from birdcore.results.community.sightings import Mark, Source
from birdcore.results.report import SpeciesLine, SpeciesReport
from birdcore.review.filters import ClipFilter
from birdcore.workflows.report.examples import examples
from birdcore.workflows.species import validation
from birdcore.workflows.species.community import community_of, compare_scopes
from birdcore.workflows.species.listing import SpeciesList
from birdcore.workflows.species.table import caveats, save_species


class SpeciesPart:
    def __init__(self, index: ClipIndex, language: str) -> None:
        self._index, self._language, self._list = index, language, SpeciesList(index)
        everyone = community_of(self._list, language=language)
        self.placed = everyone.only([not one.sensitive for one in everyone.species])
        # With one site, to list a species is to place it.
        self._listed = everyone if len(everyone.sites) > 1 else self.placed
        self._withheld = len(everyone.species) - len(self._listed.species)
        self._sample = validation.checklist_validation(index)
        self._validated = validation.validated_species(
            self._list.evidence, self._listed, self._sample
        )

    def change(self, whole: ClipIndex, first: ClipFilter, second: ClipFilter) -> Chart:
        everyone = community_of(whole, language=self._language)
        placed = everyone.only([not one.sensitive for one in everyone.species])
        return change_chart(compare_scopes(whole, first, second, placed))

    def for_report(self, progress: Progress) -> SpeciesReport | None:
        community = self._listed
        if not community.species and not self._withheld:
            return None
        sources = np.zeros((len(community.species), len(Source)), int)
        np.add.at(sources, (community.detected.species, community.source), 1)
        heard, marks = examples(self._index, community, progress), community.by_site.marks
        lines = []
        for place, checked in enumerate(self._validated):
            days = community.days[community.by_day.detections[place] > 0]
            is_open = not checked.species.sensitive
            lines.append(
                SpeciesLine(
                    *checked,
                    confirmed=int(sources[place, Source.PERSON :].sum()),
                    by_model=int(sources[place, [Source.MODEL, Source.ACCEPTED]].sum()),
                    imported=int(sources[place, Source.IMPORTED]),
                    sites=int((marks[place] >= Mark.UNCHECKED).sum()) if is_open else None,
                    days=len(days),
                    dates=[as_date(day) for day in days[[0, -1]]] if is_open and len(days) else [],
                    example=heard.get(place),
                )
            )
        lines.sort(key=lambda line: not line.confirmed)
        shown = [one for one in self._list.table if one.detections]
        return SpeciesReport(
            lines,
            self.placed,
            caveats(self._index),
            unexpected=len(
                {one.sound for one in shown} - {one.sound for one in shown if one.usual}
            ),
            withheld=self._withheld,
            checklists=len(self._sample.answered),
        )

    def save_tables(self, folder: Path) -> None:
        project, names = self._index.project, {one.name for one in self.placed.species}
        if not names:
            return
        table = [one for one in self._list.table if one.sound.name in names]
        save_species(project, table, folder / "species.csv", self._language)
        rows = validation.validation_rows(self._validated)
        save_csv(folder / "species-validation.csv", validation.HEADER, rows)
        if len(self.placed.days):
            (folder / "occupancy").mkdir()
            save_histories(self.placed, folder / "occupancy")
