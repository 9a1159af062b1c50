"""The Results page's charts, one at a time, with what the pointer is over."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QComboBox, QFrame, QSizePolicy, QStackedWidget, QTabBar

from birdcore.results.activity.tallies import Activity
from birdcore.results.charts.activity import ACTIVITY_CHARTS
from birdcore.results.charts.canvas import Chart, Spot
from birdcore.results.charts.estimates import presence_by_site, threshold_curves
from birdcore.results.validation.summary import Estimates
from birdgui.pages.results.threshold_view import ThresholdView
from birdgui.session.jobs import Jobs
from birdgui.widgets.chart_view import ChartView
from birdgui.widgets.live_page import fill_card, row
from birdgui.widgets.messages import plain_label

PRESENCE, THRESHOLD, SITES = "Presence", "Threshold", "Sites"


class ChartCard(QFrame):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._results: tuple[Estimates, Activity] | None = None
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Charts")
        self.tabs.setExpanding(False)
        for title in (*ACTIVITY_CHARTS, PRESENCE, THRESHOLD):
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._choose)
        self.site = QComboBox()
        self.site.setAccessibleName("Site")
        self.site.setFixedWidth(170)
        self.site.activated.connect(self._choose)

        self.view = ChartView(jobs, "Chart")
        self.threshold_view = ThresholdView(jobs)
        self._views = QStackedWidget()
        for view in (self.view, self.threshold_view):
            view.setFocusPolicy(self.site.focusPolicy())
            view.show_message("Working it out…")
            view.drawn.connect(self._describe)
            self._views.addWidget(view)
        self.view.pointed_at.connect(self._read_out)
        self.readout = plain_label()
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption = plain_label(role="muted", wrap=True)
        fill_card(self, row(self.tabs, None, self.site), self._views, self.readout, self.caption)

    @property
    def title(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def shown(self) -> ChartView:
        return self.threshold_view if self.title == THRESHOLD else self.view

    def show_results(self, estimates: Estimates, activity: Activity) -> None:
        self._results = estimates, activity
        choices = [("All sites", None), *((site.name, site.id) for site in activity.sites.values())]
        if choices != [
            (self.site.itemText(n), self.site.itemData(n)) for n in range(self.site.count())
        ]:
            chosen = self.site.currentData()
            self.site.clear()
            for choice in choices:
                self.site.addItem(*choice)
            self.site.setCurrentIndex(max(0, self.site.findData(chosen)))
        self.threshold_view.set_threshold(estimates.threshold)
        self._choose()

    def maker(self, *, for_paper: bool = False) -> Callable[[], Chart]:
        """Makes the chosen chart, on any thread."""
        assert self._results
        (estimates, activity), title, site = self._results, self.title, self.site.currentData()
        if title == THRESHOLD:
            return partial(threshold_curves, estimates, marked=for_paper)
        if title == PRESENCE:
            return partial(presence_by_site, estimates)
        if site is None or title == SITES:
            return partial(ACTIVITY_CHARTS[title], activity)
        return lambda: ACTIVITY_CHARTS[title](activity.at_site(site)).about(
            activity.sites[site].name
        )

    def _choose(self) -> None:
        self.site.setVisible(self.title not in (SITES, PRESENCE, THRESHOLD))
        self._views.setCurrentWidget(self.shown)
        if self._results:
            self.shown.show_chart(self.maker())

    def _describe(self) -> None:
        self.caption.setText(self.shown.chart.caption if self.shown.chart else "")
        self._read_out(None)

    def _read_out(self, spot: Spot | None) -> None:
        hints = {THRESHOLD: "Drag the line to set the threshold.", PRESENCE: "Point at a site."}
        hint = hints.get(self.title, "Click any part of the chart to review its clips.")
        self.readout.setText(
            f"{spot.name}: {spot.detail}" if spot else hint * bool(self.shown.chart)
        )
