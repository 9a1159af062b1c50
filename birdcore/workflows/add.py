"""Scanning and scoring at the same time, so that no core waits for the scan to end."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

from birdcore.progress import Progress, Update
from birdcore.project.project import Project
from birdcore.project.recording import Recording
from birdcore.workflows.scan.folders import STAGE, ScanSummary, scan
from birdcore.workflows.score import score_project

_POLL_SECONDS = 0.2
# Scoring chooses how many processes to start by the work that it can see.
_HEAD_START_SECONDS = 0.2


def add_folders(
    project: Project,
    folders: Iterable[Path | str] | None = None,
    target: str = "bird",
    *,
    rate: int | None = None,
    first: Callable[[], Iterable[int]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    on_found: Callable[[list[Recording]], None] | None = None,
    on_scored: Callable[[list[int]], None] | None = None,
    progress: Progress | None = None,
) -> ScanSummary:
    """`scan` and `score_project` together, with their arguments. Run it again to resume."""
    progress = progress or Progress()
    news = Event()
    files_found = 0

    def count(update: Update) -> None:
        nonlocal files_found
        files_found = update.done

    def found(recordings: list[Recording]) -> None:
        news.set()
        if on_found:
            on_found(recordings)

    scanning = Progress(count)
    with ThreadPoolExecutor(1, thread_name_prefix="birdcore-scan") as scanner:
        scanned = scanner.submit(
            scan, project, folders, rate=rate, on_found=found, progress=scanning
        )
        scanned.add_done_callback(lambda _: news.set())
        try:
            wait([scanned], _HEAD_START_SECONDS)
            while True:
                if not news.wait(_POLL_SECONDS):
                    progress.report(STAGE, files_found)
                    continue
                news.clear()
                summary = scanned.result() if scanned.done() else None
                score_project(
                    project,
                    target,
                    first=first,
                    workers=workers,
                    scheduler=scheduler,
                    on_scored=on_scored,
                    progress=progress,
                )
                if summary:
                    return summary
        finally:
            scanning.cancel()
