"""Writing figures, histories and the report's folder."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from birdcore.errors import BirdcoreError
from birdcore.formats.csv_writer import save_csv
from birdcore.progress import Progress
from birdcore.project.clips import ClipIndex
from birdcore.project.label import Label
from birdcore.project.project import Project
from birdcore.project.recording import State
from birdcore.project.settings import SYNTHETIC
from birdcore.project.sites import Site
from birdcore.project.zones import DAY
from birdcore.results.activity.history import save_detection_history
from birdcore.results.activity.sun import HOUR, as_date
from birdcore.results.cards import card_lines, species_card
from birdcore.results.charts.activity import ACTIVITY_CHARTS
from birdcore.results.charts.canvas import Chart, figure_files
from birdcore.results.charts.community import COMMUNITY_CHARTS
from birdcore.results.charts.estimates import presence_by_site, threshold_curves
from birdcore.results.charts.places import site_plot
from birdcore.results.empty import NothingToShow, incomplete
from birdcore.results.report import Report, Section, SiteEffort, report_html
from birdcore.review.filters import ClipFilter, within
from birdcore.workflows.activity import activity_of, history_of
from birdcore.workflows.estimate import estimate
from birdcore.workflows.places import check_destination, explaining_write_errors, filling
from birdcore.workflows.report.species import SpeciesPart
from birdcore.workflows.validation import validation_of

REPORT = "report.html"


def save_figure(project: Project, chart: Chart, folder: Path) -> None:
    """Write the chart into `folder` under its own name, as PNG, SVG and PDF, with its CSV."""
    check_destination(project, folder)
    with explaining_write_errors(folder), filling(project, folder) as scratch:
        _write_figure(chart, scratch)


def save_history(
    project: Project, index: ClipIndex, path: Path, *, confirmed_only: bool = False
) -> str:
    """Write the site-by-day detection history for R's `unmarked`. Returns what it leaves out."""
    check_destination(project, path)
    activity, doubtful = history_of(project, index, confirmed_only=confirmed_only)
    with explaining_write_errors(path):
        save_detection_history(activity, doubtful, path)
    return "" if confirmed_only else incomplete(activity.unscored) + activity.remark


def save_report(
    project: Project,
    index: ClipIndex,
    folder: Path,
    progress: Progress | None = None,
    *,
    scope: ClipFilter | None = None,
    compared: tuple[ClipFilter, ClipFilter] | None = None,
    language: str = "",
) -> Path:
    """Write the report, and every figure and table behind it. Returns the HTML file.

    `scope` limits it to some sites and dates. `compared` adds a comparison of two such.
    """
    progress, whole, index = progress or Progress(), index, within(index, scope)
    if index.target in project.targets.sensitive():
        index = index.only(~index.outside, "Some sites or dates only" * bool(index.scope))
    if index.removed.all():
        raise BirdcoreError("There is nothing to report on. Add recordings, or widen the filter.")
    check_destination(project, folder)
    progress.report("Working out the results")
    report, activity = _report(project, index), activity_of(project, index)
    species = SpeciesPart(index, language)
    if report.is_sensitive:
        activity = replace(activity, sites=_unplaced(activity.sites))
    of_activity = [
        f for name, f in ACTIVITY_CHARTS.items() if not (report.is_sensitive and name == "Sites")
    ]
    makers: dict[str, list[Callable[[], Chart]]] = {
        "places": [partial(site_plot, [row.site for row in report.effort])],
        "species": [partial(make, species.placed) for make in COMMUNITY_CHARTS.values()],
        "change": [partial(species.change, whole, *compared)] if compared else [],
        "estimates": [partial(f, report.estimates) for f in (presence_by_site, threshold_curves)],
        "activity": [partial(make, activity) for make in of_activity],
    }
    if report.is_sensitive:
        makers["places"], makers["species"], makers["change"] = [], [], []
        makers["estimates"].pop(0)
    with explaining_write_errors(folder), filling(project, folder) as scratch:
        (scratch / "figures").mkdir()
        sections = {}
        for done, (name, group) in enumerate(makers.items()):
            progress.report("Drawing figures", done, len(makers))
            charts, reasons = _charts(group)
            drawn = [(chart, _write_figure(chart, scratch / "figures")) for chart in charts]
            sections[name] = Section(drawn, reasons)
        shown = None if report.is_sensitive else species.for_report(progress)
        (scratch / REPORT).write_text(report_html(report, shown, sections), encoding="utf-8")
        estimates = json.dumps(report.estimates.as_json(), indent=2)
        (scratch / "estimates.json").write_text(estimates, "utf-8")
        if not report.is_sensitive:
            species.save_tables(scratch)
            _write_tables(project, index, scratch, with_sample=report.estimates.sampled > 0)
        progress.check()
    return folder / REPORT


def _unplaced(sites: dict[int, Site]) -> dict[int, Site]:
    """Times of sunrise would say where they are."""
    return {one: replace(site, latitude=None, longitude=None) for one, site in sites.items()}


def _report(project: Project, index: ClipIndex) -> Report:
    model, estimates = project.models.active(index.target), estimate(project, index)
    is_sensitive = index.target in project.targets.sensitive()
    lengths = (index.end - index.start) / index.rate
    removed = [one for one in project.recordings.removed() if one.state != State.COPY]
    return Report(
        project=project.name,
        version=version("birdgui"),
        made=date.today(),
        synthetic=project.settings.get(SYNTHETIC, False),
        is_sensitive=is_sensitive,
        effort=list(_effort(project, index)),
        equipment=project.recordings.equipment(),
        unscored=int((np.isnan(index.probability) & index.has_sound).sum()),
        clip_seconds=np.unique(lengths[~index.removed].round(1), return_counts=True),
        accepted=int(index.accepted.sum()),
        card=card_lines(model) if model else species_card(project) * index.from_species_model,
        species_card=species_card(project),
        estimates=replace(estimates, sites=[]) if is_sensitive else estimates,
        problems=project.problems.all(),
        removed_recordings=len(removed),
        removed_hours=(
            sum(one.duration for one in removed) / HOUR,
            lengths[index.removed & ~index.outside].sum() / HOUR,
        ),
    )


def _write_tables(project: Project, index: ClipIndex, folder: Path, *, with_sample: bool) -> None:
    if with_sample:
        _write_sample(project, index, folder / "validation-sample.csv")
    if not np.isnan(index.local[index.effort > 0]).all():
        for name, confirmed in (("history", False), ("history-confirmed", True)):
            history = history_of(project, index, confirmed_only=confirmed)
            save_detection_history(*history, folder / f"detection-{name}.csv")


def _charts(makers: Sequence[Callable[[], Chart]]) -> tuple[list[Chart], list[str]]:
    """The charts that have data, and the reasons why the others have none."""
    charts, reasons = [], []
    for make in makers:
        try:
            charts.append(make())
        except NothingToShow as reason:
            reasons.append(str(reason))
    return charts, list(dict.fromkeys(reasons))


def _write_figure(chart: Chart, folder: Path) -> bytes:
    """Returns the SVG."""
    files = figure_files(chart)
    for extension, content in files.items():
        (folder / f"{chart.name}.{extension}").write_bytes(content)
    save_csv(folder / f"{chart.name}.csv", chart.header, chart.rows())
    return files["svg"]


def _effort(project: Project, index: ClipIndex) -> Iterator[SiteEffort]:
    sites = project.sites.located()
    per_site = partial(np.bincount, minlength=max(site.id for site in sites) + 1)
    kept = ~index.removed
    recordings = per_site(index.site_id[kept][np.diff(index.recording_id[kept], prepend=-1) != 0])
    hours = per_site(index.site_id, index.effort) / HOUR
    labels = per_site(index.site_id[index.judged != Label.NONE])
    first, last = np.full((2, len(hours)), np.nan)
    np.fmin.at(first, index.site_id[kept], index.local[kept])
    np.fmax.at(last, index.site_id[kept], index.local[kept])
    for site in sites:
        n = site.id
        if recordings[n]:
            since, until = (None if np.isnan(t) else as_date(t // DAY) for t in (first[n], last[n]))
            yield SiteEffort(
                site, int(recordings[n]), float(hours[n]), int(labels[n]), since, until
            )


def _write_sample(project: Project, index: ClipIndex, path: Path) -> None:
    """What a statistician needs to do the estimates again. Unlabelled clips stay blind."""
    validation = validation_of(project, index)
    names = {site.id: site.name for site in project.sites.all()}
    sizes = np.bincount(validation.strata[validation.strata >= 0])
    drawn = np.bincount(validation.strata[validation.rows])
    used = set(validation.answered.tolist())

    def cells(row: int) -> Sequence[object]:
        clip = project.clip(validation.clip_ids[row])
        place = str(clip.path), clip.start_seconds, clip.end_seconds, names[clip.recording.site_id]
        label, stratum = Label(validation.labels[row]), validation.strata[row]
        if label == Label.NONE:
            return *place, *[None] * 6
        design = stratum, sizes[stratum], drawn[stratum] / sizes[stratum]
        return (
            *place,
            label.word(index.target),
            validation.probability[row],
            *design,
            int(row in used),
        )

    header = (
        "path start end site label probability stratum stratum_clips inclusion_probability used"
    )
    save_csv(path, header.split(), map(cells, validation.rows.tolist()))
