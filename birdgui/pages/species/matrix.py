"""Species by site: a table whose cells are shaded by how often each was detected."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QBrush, QColor, QFont
from PySide6.QtWidgets import QTableView, QVBoxLayout, QWidget

from birdcore.project.label import Label
from birdcore.results.charts.canvas import Chart
from birdcore.results.charts.community import species_by_site
from birdcore.results.community.sightings import DAGGER, Community, Mark
from birdcore.review.listing import Listing
from birdcore.review.orders import Order
from birdcore.wording import counted, duration
from birdgui.session.page import Page
from birdgui.session.session import Session
from birdgui.widgets.messages import named, plain_label, tooltip
from birdgui.widgets.theme import colours, styled, translucent

Role = Qt.ItemDataRole
KEY = "    ".join(f"{mark.sign} {mark.word}" for mark in reversed(Mark))


class MatrixModel(QAbstractTableModel):
    community: Community | None = None

    def show(self, community: Community) -> None:
        self.beginResetModel()
        self.community = community
        self._top = max(np.nanmax(community.by_site.rate, initial=0), 1)
        self.endResetModel()

    def rowCount(self, parent: Any = QModelIndex()) -> int:
        return len(self.community.species) if self.community and not parent.isValid() else 0

    def columnCount(self, parent: Any = QModelIndex()) -> int:
        return len(self.community.sites) if self.community else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Role.DisplayRole or self.community is None:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.community.species[section].marked_title
        return self.community.sites[section].name

    def data(self, cell: Any, role: int = Role.DisplayRole) -> Any:
        assert self.community
        counts, at = self.community.by_site, (cell.row(), cell.column())
        mark, found = Mark(counts.marks[at]), int(counts.detections[at])
        if role == Role.DisplayRole:
            return f"{mark.sign} {found:,}" if found else mark.sign
        if role == Role.ToolTipRole:
            searched = f" in {duration(counts.hours[at])}" * bool(counts.hours[at])
            clips = f"{counted(found, 'clip')}{searched}, {counts.confirmed[at]:,} confirmed"
            return tooltip(f"{mark.word.capitalize()}: {clips}")
        if role == Role.BackgroundRole and mark == Mark.NO_EFFORT:
            return QBrush(QColor(colours().border), Qt.BrushStyle.BDiagPattern)
        if role == Role.BackgroundRole and counts.rate[at] > 0:
            return translucent(colours().accent, 0.06 + 0.44 * (counts.rate[at] / self._top) ** 0.5)
        if role == Role.FontRole and mark == Mark.CONFIRMED:
            font = QFont()
            font.setBold(True)
            return font
        return Qt.AlignmentFlag.AlignCenter if role == Role.TextAlignmentRole else None


class MatrixView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = MatrixModel(self)
        self.table = styled(named(QTableView(), "Species by site"), "matrix")
        self.table.setModel(self.model)
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.table.clicked.connect(self._review)
        self.table.activated.connect(self._review)
        self.key = plain_label(role="muted", wrap=True)
        rows = QVBoxLayout(self)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.addWidget(self.table, 1)
        rows.addWidget(self.key)

    def show_community(self, community: Community) -> None:
        self.model.show(community)
        widths = (self.fontMetrics().horizontalAdvance(site.name) + 24 for site in community.sites)
        self.table.horizontalHeader().setDefaultSectionSize(min(max(widths, default=0), 170))
        self.table.horizontalHeader().setMinimumSectionSize(84)
        dagger = "" if all(one.validated for one in community.species) else DAGGER
        self.key.setText(
            f"{KEY}.    Darker means more an hour. Click a cell to review its clips.\n{dagger}"
        )

    def chart(self) -> Chart:
        assert self.model.community
        return species_by_site(self.model.community)

    def _review(self, cell: QModelIndex) -> None:
        community, session = self.model.community, self._session
        assert community
        species, site = community.species[cell.row()], community.sites[cell.column()]
        clip_ids = community.clips_of(cell.row(), community.site_of == cell.column())
        if len(clip_ids):
            session.review(clip_ids, f"{species.title} at {site.name}", species.name)
        else:
            review_species(session, species.name, site.id)


def review_species(session: Session, name: str, site_id: int | None) -> None:
    """Its likeliest clips, within the dates and sites that results are about."""
    session.set_target(name)
    scope, scored = session.scope, session.index.model_id.any()
    limits = replace(
        scope,
        site_ids=[site_id] if site_id else scope.site_ids,
        labels=[Label.NONE, Label.PRESENT, Label.UNSURE] if scored else [Label.PRESENT],
    )
    listing = Listing(Order.LIKELY if scored else Order.TIME, limits)
    session.cursor.show(listing, then=partial(session.show_page, Page.REVIEW))
