"""The Results page: estimates, the threshold, activity, and saving them."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from birdcore.results.activity.tallies import Activity
from birdcore.results.charts.canvas import Spot
from birdcore.results.validation.summary import Estimates
from birdcore.review.filters import within
from birdcore.review.orders import Order
from birdcore.workflows.activity import activity_of
from birdcore.workflows.estimate import estimate
from birdcore.workflows.report import save_history
from birdcore.workflows.validation import enlarge_sample
from birdgui.pages.results.chart_card import ChartCard
from birdgui.pages.results.presence_card import PresenceCard
from birdgui.pages.results.threshold_card import ThresholdCard
from birdgui.session.session import Session
from birdgui.session.validating import check_detections
from birdgui.widgets import saving
from birdgui.widgets.live_page import LivePage, row, scrolling
from birdgui.widgets.messages import tooltip
from birdgui.widgets.scope import session_scope
from birdgui.widgets.theme import styled

MILLISECONDS_BETWEEN_REDRAWS = 3000  # while scores stream in


class ResultsPage(LivePage):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._worker = session.jobs.latest_worker("Results")
        self._clip_finder = session.jobs.latest_worker("Finding clips")
        self.scope = session_scope(session)
        self.presence = PresenceCard()
        self.presence.draw_wanted.connect(self._draw_sample)
        self.presence.review_wanted.connect(self._review_sample)
        self.threshold = ThresholdCard()
        self.threshold.chosen.connect(self._set_threshold)
        self.threshold.check.clicked.connect(lambda: check_detections(session, session.target))
        self.charts = ChartCard(session.jobs)
        self.charts.view.opened.connect(self._open)
        self.charts.threshold_view.dragged.connect(self.threshold.preview)
        self.charts.threshold_view.chosen.connect(self._set_threshold)
        for view in (self.charts.view, self.charts.threshold_view):
            view.drawn.connect(self._offer_figure)

        self.save_figure = _button("Save this figure…", "As PNG, SVG and PDF, with its CSV")
        self.save_figure.clicked.connect(self._save_figure)
        self.save_history = _button("Save detection history…", "Site by day, for R's unmarked")
        self.save_history.clicked.connect(self._save_history)
        self.save_report = _button("Save report…", "One HTML file, and every figure and table")
        styled(self.save_report, "primary").clicked.connect(
            lambda: saving.save_report(session, self)
        )
        self._lay_out()

        self._pause = QTimer(self, singleShot=True, interval=MILLISECONDS_BETWEEN_REDRAWS)
        self._pause.timeout.connect(self.outdate)
        session.scores_changed.connect(self._outdate_soon)
        session.clips_changed.connect(self._outdate_soon)
        for changed in (
            session.labels_changed,
            session.models_changed,
            session.target_changed,
            session.scope_changed,
        ):
            changed.connect(self.outdate)

    def refresh(self) -> None:
        project, whole, scope = self._session.project, self._session.index, self._session.scope

        def work() -> tuple[Estimates, Activity]:
            index = within(whole, scope)
            return estimate(project, index), activity_of(project, index)

        self._worker.request(work, self._show)

    def _lay_out(self) -> None:
        cards = QWidget()
        left = QVBoxLayout(cards)
        left.setContentsMargins(0, 0, 0, 0)
        left.addWidget(self.scope)
        left.addWidget(self.presence)
        left.addWidget(self.threshold)
        left.addStretch()
        column = scrolling(cards, "Estimates")
        column.setFixedWidth(330)
        right = QVBoxLayout()
        right.addWidget(self.charts, 1)
        right.addLayout(row(self.save_figure, self.save_history, None, self.save_report))
        layout = QHBoxLayout(self)
        layout.addWidget(column)
        layout.addLayout(right, 1)

    def _outdate_soon(self) -> None:
        if not self.isVisible():
            self.outdate()
        elif not self._pause.isActive():
            self._pause.start()

    def _show(self, results: tuple[Estimates, Activity]) -> None:
        estimates, _ = results
        self.presence.show_estimates(estimates)
        self.threshold.show_estimates(estimates)
        self.charts.show_results(*results)
        for button in (self.save_history, self.save_report):
            button.setEnabled(estimates.clips > 0)

    def _offer_figure(self) -> None:
        self.save_figure.setEnabled(self.charts.shown.chart is not None)

    def _draw_sample(self, size: int) -> None:
        project, index = self._session.project, self._session.index
        self.presence.draw.setEnabled(False)  # a double click must not draw twice
        job = self._session.jobs.run(
            "Drawing the sample",
            lambda _: enlarge_sample(project, index, size),
            lambda _: self._review_sample(),
        )
        job.ended.connect(self.outdate)

    def _review_sample(self) -> None:
        self._session.review_queue(Order.VALIDATION)

    def _set_threshold(self, threshold: float) -> None:
        self.threshold.preview(threshold)
        self.charts.threshold_view.set_threshold(threshold)
        self._session.set_threshold(threshold)

    def _open(self, spot: Spot) -> None:
        def review(clip_ids: np.ndarray) -> None:
            self._session.review(clip_ids, spot.name)

        assert spot.clip_ids
        self._clip_finder.request(spot.clip_ids, review)

    def _save_figure(self) -> None:
        saving.save_figure(self._session, self, self.charts.maker(for_paper=True))

    def _save_history(self) -> None:
        session, index, scope = self._session, self._session.index, self._session.scope
        name, _ = QFileDialog.getSaveFileName(
            self, "Save the detection history", "detection-history.csv", "CSV (*.csv)"
        )
        if name:
            session.jobs.run(
                "Saving the history",
                lambda _: save_history(session.project, within(index, scope), Path(name)),
                lambda remark: session.say(f"Saved the history: {name}{remark}"),
            )


def _button(text: str, hint: str) -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tooltip(hint))
    button.setEnabled(False)
    return button
