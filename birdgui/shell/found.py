"""The strip that says what a scan found: the sites, other groupings, and missing times."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QToolButton, QVBoxLayout

from birdcore.project.sites import SiteOverview
from birdcore.wording import counted
from birdcore.workflows.sites import placing
from birdcore.workflows.sites.grouping import Grouping
from birdcore.workflows.sites.summary import extent, untimed, untimed_text
from birdgui.dialogs.survey.groupings import GroupingButtons
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, named, plain_label
from birdgui.widgets.theme import set_icon, styled

MOST_NAMED = 4


class FoundPanel(QFrame):
    sites_wanted = Signal()
    times_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._worker = session, session.jobs.latest_worker("Sites")
        self.text = plain_label(wrap=True)
        self.groupings = GroupingButtons(self._regroup)
        self.times = button("Give times…", self.times_wanted.emit)
        self.sites = button("Sites…", self.sites_wanted.emit)
        self.dismiss = set_icon(styled(named(QToolButton(), "Dismiss"), "flat"), "close")
        self.dismiss.clicked.connect(self.hide)
        top = row(self.text, self.times, self.sites, self.dismiss)
        top.setStretch(0, 1)
        rows = QVBoxLayout(styled(self, "banner"))
        rows.setContentsMargins(14, 6, 8, 6)
        rows.addLayout(top)
        rows.addWidget(self.groupings)
        for one in (self.times, self.sites, *self.groupings.buttons.values()):
            one.setFocusPolicy(self.dismiss.focusPolicy())  # so that the review keeps its keys
        for signal in (self.sites_wanted, self.times_wanted):
            signal.connect(self.hide)
        self.hide()

    def look(self, *, only_to_offer: bool = False) -> None:
        """With `only_to_offer`, it shows only if the evidence gives other sites."""
        project = self._session.project
        self._worker.request(
            lambda: (project.sites.overviews(), placing.other_groupings(project)),
            partial(self._show, only_to_offer),
        )

    def _show(
        self, only_to_offer: bool, found: tuple[list[SiteOverview], dict[Grouping, list[str]]]
    ) -> None:
        overviews, others = found
        listed = "; ".join(f"{one.site.name} ({extent(one)})" for one in overviews[:MOST_NAMED])
        more = f"; and {len(overviews) - MOST_NAMED} more" * (len(overviews) > MOST_NAMED)
        sites = f"{counted(len(overviews), 'site')}: {listed}{more}."
        self.text.setText(f"{sites} {untimed_text(overviews)}")
        self.times.setVisible(untimed(overviews)[0] > 0)
        self.groupings.offer(others)
        self.setVisible(Grouping.ALL in others if only_to_offer else bool(overviews))

    def _regroup(self, by: Grouping) -> None:
        session = self._session

        def done(_: None) -> None:
            session.reload()
            self.look()

        session.jobs.run("Regrouping", lambda _: placing.regroup(session.project, by), done)
