"""Choosing the sites and dates that a result is about."""

from datetime import date
from typing import cast

import numpy as np
from PySide6.QtCore import QDate, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDateEdit,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
)

from birdcore.project.zones import as_datetime
from birdcore.review.filters import ClipFilter, describe
from birdgui.session.session import Session
from birdgui.widgets.live_page import row
from birdgui.widgets.messages import button, button_text, named, plain_label
from birdgui.widgets.theme import set_icon, styled

WIDEST = 330


def date_span(session: Session) -> list[date]:
    """The survey's first and last day; today, if it has no times."""
    known = session.index.local[~np.isnan(session.index.local)]
    return [
        as_datetime(end(known)).date() if len(known) else date.today() for end in (np.min, np.max)
    ]


def date_field(day: date, name: str) -> QDateEdit:
    field = named(QDateEdit(QDate(day.year, day.month, day.day)), name)
    field.setCalendarPopup(True)
    field.setDisplayFormat("d MMM yyyy")
    return field


class ScopeButton(QPushButton):
    """It says what is chosen, and opens the choice."""

    chosen = Signal(object)  # a ClipFilter

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(name)
        self.clicked.connect(self._open)
        self.show_scope(ClipFilter())

    def show_scope(self, scope: ClipFilter) -> None:
        self.scope, limited = scope, scope != ClipFilter()
        text = (
            describe(scope, self._session.summary.sites.values())
            if limited
            else "All sites and dates"
        )
        self.setText(
            " "
            + button_text(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDEST))
        )
        set_icon(
            styled(self, "primary" if limited else "plain"),
            "filter",
            "on_accent" if limited else "text",
        )

    def _open(self) -> None:
        popup = ScopePopup(self._session, self)
        popup.adjustSize()
        corner = self.mapToGlobal(self.rect().bottomLeft())
        right = self.window().geometry().right() - popup.width()
        popup.move(min(corner.x(), right), corner.y())
        popup.show()


def session_scope(session: Session) -> ScopeButton:
    """The one that every page of results shares."""
    made = ScopeButton(session, "Sites and dates")
    made.show_scope(session.scope)
    made.chosen.connect(session.set_scope)
    session.scope_changed.connect(lambda: made.show_scope(session.scope))
    return made


class ScopePopup(QFrame):
    def __init__(self, session: Session, owner: ScopeButton) -> None:
        super().__init__(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._owner, scope, in_use = owner, owner.scope, session.index.sites_in_use
        self._site_ids = [one for one in session.summary.sites if one in in_use]
        self.sites = named(QListWidget(), "Sites")
        for site_id in self._site_ids:
            item = QListWidgetItem(session.summary.sites[site_id].name, self.sites)
            ticked = site_id in (scope.site_ids or ())
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.by_date = QCheckBox("From")
        self.by_date.setChecked(scope.first_date is not None)
        first, last = date_span(session)
        self.dates = [
            date_field(scope.first_date or first, "First date"),
            date_field(scope.last_date or last, "Last date"),
        ]
        for field in self.dates:
            field.dateChanged.connect(lambda: self.by_date.setChecked(True))
        self.done = button("Apply", self._apply, "primary")
        self.clear = button("Everything", lambda: self._choose(ClipFilter()), "link")
        rows = QVBoxLayout(styled(self, "popup"))
        rows.setContentsMargins(14, 12, 14, 10)
        rows.addWidget(plain_label("Tick some sites, or none for all.", "muted"))
        rows.addWidget(self.sites)
        rows.addLayout(row(self.by_date, self.dates[0], plain_label("to"), self.dates[1]))
        rows.addLayout(row(self.clear, None, self.done))

    def _apply(self) -> None:
        ticked = [
            site_id
            for place, site_id in enumerate(self._site_ids)
            if self.sites.item(place).checkState() == Qt.CheckState.Checked
        ]
        days = sorted(cast(date, field.date().toPython()) for field in self.dates)
        first, last = days if self.by_date.isChecked() else (None, None)
        self._choose(ClipFilter(ticked or None, first, last))

    def _choose(self, scope: ClipFilter) -> None:
        self._owner.show_scope(scope)
        self._owner.chosen.emit(scope)
        self.close()
