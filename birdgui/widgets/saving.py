"""Saving a figure or the report, from any page of results."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from birdcore.results.charts.canvas import Chart
from birdcore.workflows import report
from birdgui.session.session import Session


def save_figure(session: Session, parent: QWidget, make: Callable[[], Chart]) -> None:
    if folder := _new_folder(parent, "figure"):
        session.jobs.run(
            "Saving the figure",
            lambda _: report.save_figure(session.project, make(), folder),
            lambda _: session.say(f"Saved the figure: {folder}"),
        )


def save_report(session: Session, parent: QWidget) -> None:
    def show(path: Path) -> None:
        session.say(f"Saved the report: {path}")
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    if folder := _new_folder(parent, "report"):
        work = partial(
            report.save_report,
            *(session.project, session.index, folder),
            scope=session.scope,
            compared=session.compared,
            language=session.preferences.species_language,
        )
        session.jobs.run("Saving the report", work, show)


def _new_folder(parent: QWidget, what: str) -> Path | None:
    """Several files are written, so they get a folder where they can replace nothing."""
    place = QFileDialog.getExistingDirectory(parent, f"Choose where to save the {what}")
    return Path(place, f"BirdGUI {what} {datetime.now():%Y-%m-%d %H%M%S}") if place else None
