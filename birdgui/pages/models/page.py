"""The Models page: every version with its card, how it compares, and which one is in use."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QListWidget,
    QPushButton,
    QVBoxLayout,
)

from birdcore.detection.model import SUFFIX
from birdcore.progress import Progress
from birdcore.project.models import StoredModel
from birdcore.results.cards import card_lines
from birdcore.workflows.evaluate import all_changed_verdicts, baseline, evaluate
from birdcore.workflows.models import add_model_file, predecessor, save_model, use_model
from birdgui.failures import explain
from birdgui.pages.models.card_view import CardView
from birdgui.pages.models.comparison_card import ComparisonCard
from birdgui.session.jobs import Job
from birdgui.session.session import Session
from birdgui.widgets.live_page import LivePage, fill_card, row
from birdgui.widgets.messages import plain_label, tooltip
from birdgui.widgets.theme import styled

FILE_FILTER = f"BirdGUI models (*{SUFFIX})"
NO_MODEL = "This target has no model yet. Label some clips with and without it, then press Retrain."


class ModelsPage(LivePage):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._models: list[StoredModel] = []  # newest first
        self._previous: StoredModel | None = None
        self._wanted: int | None = None  # the version to select after the next refresh
        self._evaluation: Job | None = None
        self._lister = session.jobs.latest_worker("Listing models")
        self._reader = session.jobs.latest_worker("Reading the model")

        self.versions = styled(QListWidget(), "flat")
        self.versions.setAccessibleName("Versions of the model")
        self.versions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.versions.setFixedHeight(150)
        self.versions.currentRowChanged.connect(self._select)
        self.use = styled(QPushButton("Use this model"), "primary")
        self.use.clicked.connect(lambda: self._activate(self.selected))
        self.roll_back = QPushButton("Roll back")
        self.roll_back.clicked.connect(lambda: self._activate(self._previous))
        self.save = QPushButton("Save as a file…")
        self.save.clicked.connect(self._save)
        self.load = QPushButton("Load a file…")
        self.load.clicked.connect(self._load)
        self.card = CardView()
        self.accuracy = ComparisonCard(session.jobs)
        self.accuracy.against.activated.connect(self._compare)
        self.accuracy.changed.clicked.connect(self._review_changed)
        self.accuracy.all_changed.clicked.connect(self._find_all_changed)
        self._lay_out()
        for button in (self.use, self.roll_back, self.save):
            button.setEnabled(False)

        for changed in (session.models_changed, session.target_changed, session.labels_changed):
            changed.connect(self.outdate)

    @property
    def selected(self) -> StoredModel | None:
        return self._models[self.versions.currentRow()] if self.versions.currentRow() >= 0 else None

    def refresh(self) -> None:
        self._lister.request(
            partial(self._session.project.models.all, self._session.target), self._list
        )

    def _lay_out(self) -> None:
        versions = fill_card(
            QFrame(),
            plain_label("Versions", "heading"),
            self.versions,
            row(self.use, self.roll_back),
            row(self.save, self.load),
        )
        left = QVBoxLayout()
        for card, stretch in ((versions, 0), (fill_card(QFrame(), self.card), 1)):
            card.setFixedWidth(380)
            left.addWidget(card, stretch)
        layout = QHBoxLayout(self)
        layout.addLayout(left)
        layout.addWidget(self.accuracy, 1)

    def _list(self, models: list[StoredModel]) -> None:
        ids = [one.id for one in reversed(models)]
        unchanged = ids == [one.id for one in self._models]
        wanted = self._wanted or (self.selected.id if unchanged and self.selected else None)
        self._wanted = None
        self.versions.blockSignals(True)
        self.versions.clear()
        self._models = models[::-1]
        for one in self._models:
            added = datetime.fromtimestamp(one.added)
            state = "   ✓ in use" if one.active else ""
            self.versions.addItem(f"{one.name}   ·   {added.day} {added:%b %Y %H:%M}{state}")
        self.versions.setCurrentRow(ids.index(wanted) if wanted in ids else 0)
        self.versions.blockSignals(False)
        self._select()

    def _select(self) -> None:
        project, model = self._session.project, self.selected
        self._stop_evaluating()
        self.use.setEnabled(model is not None and not model.active)
        self.save.setEnabled(model is not None)
        self.roll_back.setEnabled(False)
        self.card.show_lines([])
        self.accuracy.offer([], None)
        self.accuracy.show_message("Reading the model…" if model else NO_MODEL)
        if model is None:
            self._reader.cancel()
            return

        def read() -> tuple[list[tuple[str, str]], StoredModel | None, StoredModel | None]:
            return card_lines(model), baseline(project, model), predecessor(project, model.target)

        self._reader.request(read, self._show_version, self._show_failure)

    def _show_version(
        self, found: tuple[list[tuple[str, str]], StoredModel | None, StoredModel | None]
    ) -> None:
        lines, against, self._previous = found
        self.card.show_lines(lines)
        self.roll_back.setEnabled(self._previous is not None)
        self.roll_back.setToolTip(
            tooltip(f"Use {self._previous.name} again" if self._previous else "")
        )
        others = [one.name for one in self._models if one != self.selected]
        self.accuracy.offer(others, against.name if against else None)
        self._compare()

    def _show_failure(self, error: BaseException) -> None:
        self.accuracy.show_message(explain(error))

    def _compare(self) -> None:
        self._stop_evaluating()
        self.accuracy.show_message("Trying the models on your labelled clips…")
        job: Job = self._session.jobs.run(
            "Comparing models",
            self._with_both_models(evaluate),
            lambda comparison: None if job.cancelled else self.accuracy.show_comparison(comparison),
            lambda error: None if job.cancelled else self._show_failure(error),
        )
        self._evaluation = job
        job.ended.connect(partial(self._evaluation_ended, job))

    def _evaluation_ended(self, job: Job) -> None:
        if job is self._evaluation and job.cancelled:
            self.accuracy.show_message("The comparison was cancelled. Come back here to run it.")
            self._outdated = True

    def _stop_evaluating(self) -> None:
        if self._evaluation:
            self._evaluation.cancel()
        self._evaluation = None

    def _with_both_models(self, workflow: Callable[..., object]) -> Callable[[Progress], object]:
        assert self.selected
        names = self.selected.name, self.accuracy.against.currentText() or None
        return partial(workflow, self._session.project, self._session.index, *names)

    def _review_changed(self) -> None:
        assert self.accuracy.comparison
        self._review(self.accuracy.comparison.changed)

    def _find_all_changed(self) -> None:
        work = self._with_both_models(all_changed_verdicts)
        self._session.jobs.run("Finding changed verdicts", work, self._review)

    def _review(self, clip_ids: np.ndarray) -> None:
        if len(clip_ids):
            self._session.review(clip_ids, "Changed verdicts")
        else:
            self._session.say("The two models give the same verdict on every clip.")

    def _activate(self, model: StoredModel | None) -> None:
        def activated(stored: StoredModel) -> None:
            self._wanted = stored.id
            self._session.say(f"Now using {stored.name}.")
            self._session.rescore()
            self.outdate()

        assert model
        project = self._session.project
        self._session.jobs.run(
            "Changing the model", lambda _: use_model(project, model.name, model.target), activated
        )

    def _save(self) -> None:
        project, model = self._session.project, self.selected
        assert model
        suggestion = model.name + SUFFIX
        if name := QFileDialog.getSaveFileName(self, "Save the model", suggestion, FILE_FILTER)[0]:
            # The dialog asked about replacing the name as typed, not the completed one.
            keep = name.lower().endswith(SUFFIX) or Path(name + SUFFIX).exists()
            path = Path(name if keep else name + SUFFIX)
            self._session.jobs.run(
                "Saving the model",
                lambda _: save_model(project, model.name, path, model.target),
                lambda _: self._session.say(f"Saved the model: {path}"),
            )

    def _load(self) -> None:
        def loaded(stored: StoredModel) -> None:
            self._wanted = stored.id
            self._session.say(f"Loaded {stored.name}. Press Use this model to score with it.")
            self.outdate()

        project, target = self._session.project, self._session.target
        if name := QFileDialog.getOpenFileName(self, "Load a model", "", FILE_FILTER)[0]:
            self._session.jobs.run(
                "Loading the model", lambda _: add_model_file(project, Path(name), target), loaded
            )
