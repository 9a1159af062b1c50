"""Scanning and scoring at the same time, so that no core waits for the scan to end."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from birdcore.audio.patterns import NamePattern
from birdcore.progress import Progress, Update
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.workflows.scan.copies import settle_copies
from birdcore.workflows.scan.folders import STAGE, ScanSummary, scan
from birdcore.workflows.score import score_project
from birdcore.workflows.sites.clocks import use_pattern
from birdcore.workflows.species.naming import name_project

_POLL_SECONDS = 0.2
# Scoring chooses how many processes to start by the work that it can see.
_HEAD_START_SECONDS = 0.2


def add_folders(
    project: Project,
    folders: Iterable[Path | str] | None = None,
    target: str = "bird",
    *,
    species: bool = False,
    species_model: Path | str | None = None,
    rate: int | None = None,
    time_pattern: str | None = None,
    first: Callable[[], Iterable[int]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_found: Callable[[list[Recording]], None] | None = None,
    on_scored: Callable[[list[int]], None] | None = None,
    progress: Progress | None = None,
) -> ScanSummary:
    """`scan` and `score_project` together, with their arguments. Run it again to resume.

    Then `name_project`, if `species` is or ever was asked for. `species_model` is a folder or zip.
    `time_pattern` says where names hold their times, such as `DDMMYY_hhmm`, and is remembered.
    """
    progress = progress or Progress()
    if time_pattern:
        use_pattern(project, NamePattern(time_pattern))
    if species_model or (species and not project.sounds.about()):
        from birdcore.species import store

        source = Path(species_model) if species_model else None
        project.sounds.adopt(store.species_model(source), source)
    target = project.models.scored_target(target)
    options: dict[str, Any] = {"first": first, "workers": workers, "scheduler": scheduler}
    score = partial(
        score_project, project, target, on_scored=on_scored, progress=progress, **options
    )
    summary = scan_and_score(
        project, folders, score, rate=rate, on_found=on_found, progress=progress
    )
    if project.sounds.about():
        name_project(project, progress=progress, **options)
    return summary


def scan_and_score(
    project: Project,
    folders: Iterable[Path | str] | None,
    score: Callable[[], object],
    *,
    rate: int | None = None,
    on_found: Callable[[list[Recording]], None] | None = None,
    on_scanned: Callable[[ScanSummary], None] = lambda _: None,
    progress: Progress,
) -> ScanSummary:
    """Calls `score` whenever the scan has found more, and once after it has ended."""
    news = Event()
    files_found = 0

    def count(update: Update) -> None:
        nonlocal files_found
        files_found = update.done

    def found(recordings: list[Recording]) -> None:
        news.set()
        if on_found:
            on_found(recordings)

    def scan_and_tell() -> ScanSummary:
        summary = scan(project, folders, rate=rate, on_found=found, progress=scanning)
        on_scanned(summary)
        return summary

    scanning = Progress(count)
    with ThreadPoolExecutor(1, thread_name_prefix="birdcore-scan") as scanner:
        scanned = scanner.submit(scan_and_tell)
        scanned.add_done_callback(lambda _: news.set())
        try:
            wait([scanned], _HEAD_START_SECONDS)
            while True:
                if not news.wait(_POLL_SECONDS):
                    progress.report(STAGE, files_found)
                    continue
                news.clear()
                summary = scanned.result() if scanned.done() else None
                score()
                if summary:
                    settle_copies(project)  # scoring has decoded what the scan did not
                    return summary
        finally:
            scanning.cancel()
