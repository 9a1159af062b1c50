"""Saving results: one figure, the detection history, or a folder with everything."""

import json
from collections.abc import Callable, Iterator, Sequence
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
from birdcore.project.zones import DAY
from birdcore.results.activity.history import save_detection_history
from birdcore.results.activity.sun import HOUR, as_date
from birdcore.results.cards import card_lines, species_card
from birdcore.results.charts.activity import ACTIVITY_CHARTS
from birdcore.results.charts.canvas import Chart, figure_files
from birdcore.results.charts.estimates import presence_by_site, threshold_curves
from birdcore.results.empty import NothingToShow, incomplete
from birdcore.results.report import Drawn, Report, SiteEffort, report_html
from birdcore.workflows.activity import activity_of, history_of
from birdcore.workflows.estimate import estimate
from birdcore.workflows.places import check_destination, explaining_write_errors, filling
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
    return "" if confirmed_only else incomplete(activity.unscored)


def save_report(
    project: Project, index: ClipIndex, folder: Path, progress: Progress | None = None
) -> Path:
    """Write the report, and every figure and table behind it. Returns the HTML file."""
    progress = progress or Progress()
    if not len(index.clip_id):
        raise BirdcoreError("There is nothing to report on. Add recordings first.")
    check_destination(project, folder)
    progress.report("Working out the results")
    estimates, activity = estimate(project, index), activity_of(project, index)
    model = project.models.active(index.target)
    lengths = (index.end - index.start) / index.rate
    removed = [one for one in project.recordings.removed() if one.state != State.COPY]
    report = Report(
        removed_recordings=len(removed),
        removed_hours=(
            sum(one.duration for one in removed) / HOUR,
            lengths[index.removed].sum() / HOUR,
        ),
        project=project.name,
        version=version("birdgui"),
        made=date.today(),
        synthetic=project.settings.get(SYNTHETIC, False),
        effort=list(_effort(project, index)),
        equipment=project.recordings.equipment(),
        unscored=int((np.isnan(index.probability) & index.has_sound).sum()),
        clip_seconds=np.unique(lengths[~index.removed].round(1), return_counts=True),
        accepted=int(index.accepted.sum()),
        card=card_lines(model) if model else species_card(project) * index.from_species_model,
        estimates=estimates,
        problems=project.problems.all(),
    )
    of_estimates, _ = _charts([partial(f, estimates) for f in (presence_by_site, threshold_curves)])
    of_activity, not_drawn = _charts([partial(f, activity) for f in ACTIVITY_CHARTS.values()])
    charts = [*of_estimates, *of_activity]

    with explaining_write_errors(folder), filling(project, folder) as scratch:
        (scratch / "figures").mkdir()

        def drawn(group: Sequence[Chart]) -> Drawn:
            figures = []
            for chart in group:
                progress.report("Drawing figures", charts.index(chart), len(charts))
                figures.append((chart, _write_figure(chart, scratch / "figures")))
            return figures

        html = report_html(report, drawn(of_estimates), drawn(of_activity), not_drawn)
        (scratch / REPORT).write_text(html, encoding="utf-8")
        (scratch / "estimates.json").write_text(json.dumps(estimates.as_json(), indent=2), "utf-8")
        if estimates.sampled:
            _write_sample(project, index, scratch / "validation-sample.csv")
        if not np.isnan(index.local[index.effort > 0]).all():
            for name, confirmed in (("history", False), ("history-confirmed", True)):
                history = history_of(project, index, confirmed_only=confirmed)
                save_detection_history(*history, scratch / f"detection-{name}.csv")
        progress.check()
    return folder / REPORT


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
    recordings = per_site(index.site_id[np.diff(index.recording_id, prepend=-1) != 0])
    hours = per_site(index.site_id, index.effort) / HOUR
    labels = per_site(index.site_id[index.judged != Label.NONE])
    first, last = np.full((2, len(hours)), np.nan)
    np.fmin.at(first, index.site_id, index.local)
    np.fmax.at(last, index.site_id, index.local)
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
