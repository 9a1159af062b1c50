"""A survey's results as one HTML file that needs nothing else."""

from base64 import b64encode
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from birdcore.files import resource
from birdcore.project.problems import Problem
from birdcore.project.recording import Equipment
from birdcore.project.sites import Site
from birdcore.project.storage.columns import storable
from birdcore.results.charts.canvas import Chart
from birdcore.results.community.sightings import DAGGER, Community, Mark, Species
from birdcore.results.interval import Interval
from birdcore.results.validation.estimator import Check
from birdcore.results.validation.summary import Estimates
from birdcore.wording import counted, duration

MOST_PROBLEMS_SHOWN = 100
_FOR_DEVELOPERS = ("Settings", "Random seed", "Network", "Accuracy", "Started from", "Note")


@dataclass(frozen=True)
class SiteEffort:
    site: Site
    recordings: int
    hours: float
    labels: int
    first_day: date | None
    last_day: date | None

    @property
    def position(self) -> tuple[float, float] | None:
        return self.site.position


@dataclass(frozen=True)
class Report:
    project: str
    version: str
    made: date
    synthetic: bool
    is_sensitive: bool  # its target is, so that it names no place
    effort: Sequence[SiteEffort]
    equipment: Equipment
    unscored: int
    clip_seconds: tuple[np.ndarray, np.ndarray]  # each length, and how many clips have it
    accepted: int  # labels that are the model's verdicts, agreed to in bulk
    card: Sequence[tuple[str, str]]  # empty if the target has no model
    species_card: Sequence[tuple[str, str]]
    estimates: Estimates
    problems: Sequence[Problem]
    removed_recordings: int
    removed_hours: tuple[float, float]  # of those, and of stretches of others

    @property
    def hours(self) -> float:
        return sum(row.hours for row in self.effort)


class Section(NamedTuple):
    charts: Sequence[tuple[Chart, bytes]]  # each with its SVG
    not_drawn: Sequence[str]


class Example(NamedTuple):
    jpeg: bytes
    mp3: bytes
    seconds: float
    top_hz: float
    place: str


class SpeciesLine(NamedTuple):
    species: Species
    check: Check
    presence: Interval | None
    recall: Interval | None
    confirmed: int  # clips
    by_model: int
    imported: int
    sites: int | None  # None if that is withheld
    days: int
    dates: Sequence[date]  # the first and last
    example: Example | None


class SpeciesReport(NamedTuple):
    lines: Sequence[SpeciesLine]
    placed: Community  # without the sensitive
    caveats: Sequence[str]
    unexpected: int  # sounds that are left out
    withheld: int  # sensitive species that are
    checklists: int


def report_html(
    report: Report, species: SpeciesReport | None, sections: Mapping[str, Section]
) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    jinja = Environment(
        loader=FileSystemLoader(resource("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    jinja.filters.update(
        duration=duration,
        number="{:,}".format,
        percent="{:.1%}".format,
        base64=lambda content: b64encode(content).decode(),
        day=lambda day: f"{day.day} {day:%b %Y}",
    )
    page = jinja.get_template("report.html").render(
        report=report,
        estimates=report.estimates,
        species=species,
        sections=sections,
        marks=list(Mark),
        dagger=DAGGER,
        card=[line for line in report.card if line[0] not in _FOR_DEVELOPERS],
        methods=" ".join([methods(report), *_species(report, species)]),
        problem_counts=Counter(problem.kind for problem in report.problems),
        most_problems=MOST_PROBLEMS_SHOWN,
    )
    return storable(page)


def _species(report: Report, species: SpeciesReport | None) -> list[str]:
    if species is None:
        return []
    lines, card, sentences = species.lines, dict(report.species_card), []
    if card and card != dict(report.card):
        sentences.append(f"Species were named by {card['Name']}. {card['Scores']}")
    if any(line.imported for line in lines):
        sentences.append("Some detections were imported from another program.")
    confirmed = sum(line.confirmed > 0 for line in lines)
    sentences.append(
        f"A person confirmed {confirmed} of the {len(lines)} species in at least one clip."
    )
    if checks := [line.check.verdicts for line in lines if line.species.validated]:
        sentences.append(
            f"For {len(checks)} species, precision at the threshold was estimated from a blind "
            f"random sample stratified by score ({counted(sum(checks), 'verdict')} in all)."
        )
    if species.checklists:
        sentences.append(
            "Each species' presence and recall were estimated from a random sample of "
            f"{counted(species.checklists, 'clip')} in which every bird was named."
        )
    return sentences


def methods(report: Report) -> str:
    """A paragraph for a paper, from the project's own facts."""
    return " ".join([*_recordings(report), *_detection(report), *_validation(report.estimates)])


def _recordings(report: Report) -> list[str]:
    days = [day for row in report.effort for day in (row.first_day, row.last_day) if day]
    when = f" between {min(days)} and {max(days)}" if days else ""
    kind = "synthetic sound" if report.synthetic else "audio"
    recordings, sites = sum(row.recordings for row in report.effort), len(report.effort)
    rates = ", ".join(f"{rate / 1000:g}" for rate in report.equipment.rates)
    recorders = len(report.equipment.recorders)
    sentences = [
        f"We analysed {duration(report.hours)} of {kind} in {counted(recordings, 'recording')} "
        f"made at {counted(sites, 'site')}{when}, sampled at {rates} kHz"
        + (f" by {counted(recorders, 'identified recorder')}." if recorders else ".")
    ]
    for kind, what in (
        ("unreadable", "what could not be read of"),
        ("partly silent", "the zeros in"),
    ):
        if files := sum(problem.kind == kind for problem in report.problems):
            sentences.append(f"We left out {what} {counted(files, 'file')}.")
    if copies := sum(problem.kind == "duplicate" for problem in report.problems):
        sentences.append(
            f"We did not count {counted(copies, 'file')} that repeated another's sound."
        )
    whole, stretches = map(duration, report.removed_hours)
    if report.removed_recordings:
        removed = counted(report.removed_recordings, "recording")
        sentences.append(f"We removed {removed} ({whole}) before analysis.")
    if report.removed_hours[1]:
        sentences.append(
            f"We removed stretches of {stretches} in all from the analysed recordings."
        )
    return sentences


def _clips(seconds: np.ndarray, counts: np.ndarray) -> str:
    clips, usual = counted(int(counts.sum()), "clip"), counts.argmax()
    if len(seconds) == 1:
        return f"{clips} of {seconds[0]:g} s"
    return (
        f"{clips} of {seconds[0]:g} to {seconds[-1]:g} s "
        f"({counts[usual]:,} of them {seconds[usual]:g} s long)"
    )


def _detection(report: Report) -> list[str]:
    estimates, card = report.estimates, dict(report.card)
    cut = f"BirdGUI {report.version} cut the audio into {_clips(*report.clip_seconds)}"
    labels = counted(sum(row.labels for row in report.effort), "clip")
    if not card:
        return [f"{cut}. Labels on {labels} were the only source of detections."]
    sentences = [
        f"{cut} and gave each a probability of holding {estimates.sound}, with a convolutional "
        f"neural network on mel spectrograms (model “{card['Name']}”, {card['Identifier']}).",
        *([card["Scores"]] if "Scores" in card else []),
    ]
    if report.unscored:
        sentences.append(f"Scoring had not reached {counted(report.unscored, 'clip')}.")
    if estimates.stale:
        stale = counted(estimates.stale, "clip")
        sentences.append(f"We left out the scores of {stale}, which were an earlier model's.")
    if report.accepted:
        sentences.append(
            f"On {counted(report.accepted, 'clip')} the model's verdict was accepted in bulk; "
            "these neither judged the model nor confirmed a presence."
        )
    return [
        *sentences,
        f"A probability of {estimates.threshold:g} or more counted as a detection, and labels "
        f"given on review ({labels}) overrode the model. Activity is expressed as detections of "
        "10 s per recorded hour, weighing each clip by its length and leaving out those labelled "
        "unsure.",
    ]


def _validation(estimates: Estimates) -> list[str]:
    if estimates.presence is None and (precision := estimates.precision_and_recall[0]):
        return [f"In a blind sample of detections, precision was {precision.as_percent()}."]
    if estimates.presence is None:
        return [
            f"No validation sample was reviewed for {estimates.sound}, so its presence "
            "and the model's accuracy were not estimated."
        ]
    sentences = [
        f"We drew a random sample of {counted(estimates.sampled, 'clip')}, stratified by score "
        f"and site, and used the labels of {estimates.answered:,}, weighted by the inverse of "
        "their inclusion probabilities. Intervals are 95% profile-likelihood intervals for a "
        "stratified sample, with a finite-population correction.",
        f"An estimated {estimates.presence.as_percent()} of the {estimates.covered:,} clips that "
        f"the sample represents held {estimates.sound}, each clip counting once.",
    ]
    if estimates.known:
        sentences.append(
            f"The {counted(estimates.known, 'clip')} that the model learnt from entered presence "
            "by their own labels, and did not enter precision or recall."
        )
    if estimates.if_unsure_absent and estimates.if_unsure_present:
        least, most = estimates.if_unsure_absent.estimate, estimates.if_unsure_present.estimate
        sentences.append(
            f"We treated {counted(estimates.unsure, 'unsure clip')} as missing at random within "
            f"strata; counted as absent or as present, they give {least:.1%} or {most:.1%}."
        )
    precision, recall = estimates.precision_and_recall
    if precision and recall:
        sentences.append(
            f"At the threshold, the model's precision was {precision.as_percent()} "
            f"and its recall {recall.as_percent()}."
        )
    return sentences
