"""The Species page's charts, and the comparison of two periods or two groups of sites."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from birdcore.results.activity.sun import as_date
from birdcore.results.charts.canvas import Chart, Spot
from birdcore.results.charts.change import change_chart
from birdcore.results.community.sightings import Community
from birdcore.review.filters import ClipFilter
from birdcore.workflows.activity import recorded_days
from birdcore.workflows.species.community import community_of, compare_scopes
from birdgui.session.session import Session
from birdgui.widgets.chart_view import ChartView
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, plain_label
from birdgui.widgets.scope import ScopeButton


class ChartPanel(QWidget):
    def __init__(self, session: Session, name: str, make: Callable[[Community], Chart]) -> None:
        super().__init__()
        self._session, self._make = session, make
        self.view = ChartView(session.jobs, name)
        self.view.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.readout, self.caption = plain_label(), plain_label(role="muted", wrap=True)
        self._rows = QVBoxLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        for widget in (self.view, self.readout, self.caption):
            self._rows.addWidget(widget)
        self.view.drawn.connect(
            lambda: self.caption.setText(self.view.chart.caption if self.view.chart else "")
        )
        self.view.pointed_at.connect(
            lambda spot: self.readout.setText(f"{spot.name}: {spot.detail}" if spot else "")
        )
        self.view.opened.connect(self._review)

    def show_community(self, community: Community) -> None:
        self.chart = partial(self._make, community)
        self.view.show_chart(self.chart)

    def _review(self, spot: Spot) -> None:
        assert spot.clip_ids
        self._session.review(spot.clip_ids(), spot.name, spot.target)


class ComparePanel(ChartPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "What changed", self._compare)
        self.sides = [ScopeButton(session, name) for name in ("First side", "Second side")]
        self.forget = button("Leave out of the report", self._forget, "link")
        first, second = self.sides
        self._rows.insertLayout(
            0, row(plain_label("From"), first, plain_label("to"), second, None, self.forget)
        )
        days = [as_date(day) for day in recorded_days(session.index)] or [date.today()]
        half = (len(days) + 1) // 2
        later = days[half:] or [days[-1] + timedelta(days=1)]
        first.show_scope(ClipFilter(None, days[0], days[half - 1]))
        second.show_scope(ClipFilter(None, later[0], later[-1]))
        for side in self.sides:
            side.chosen.connect(self._choose)
        self.forget.hide()

    def show_community(self, community: Community) -> None:
        session, (first, second) = self._session, self.sides
        self._asked = session.index, session.preferences.species_language, first.scope, second.scope
        super().show_community(community)
        self._community = community

    def _compare(self, community: Community) -> Chart:
        """Of the whole project: each side has its own sites and dates."""
        index, language, first, second = self._asked
        if (index.removed != (community.site_of < 0)).any():
            community = community_of(index, language=language)
        return change_chart(compare_scopes(index, first, second, community))

    def _choose(self) -> None:
        self._session.compared = self.sides[0].scope, self.sides[1].scope
        self.forget.show()
        self.show_community(self._community)

    def _forget(self) -> None:
        self._session.compared = None
        self.forget.hide()
