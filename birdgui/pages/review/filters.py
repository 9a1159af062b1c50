"""The filter pop-up. Each change applies at once."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from typing import cast

from PySide6.QtCore import QDate, Qt, QTime
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QGridLayout,
    QPushButton,
    QTimeEdit,
    QWidget,
)

from birdcore.project.label import Label
from birdcore.review.filters import ClipFilter
from birdgui.session.session import Session
from birdgui.widgets.messages import named, plain_label
from birdgui.widgets.scope import date_field, date_span
from birdgui.widgets.theme import styled

VERDICTS = (Label.PRESENT, Label.ABSENT, Label.UNSURE)
DAWN = (time(4), time(9))


def filters_in_use(limits: ClipFilter) -> int:
    return sum(
        (
            limits.site_ids is not None,
            limits.labels is not None,
            (limits.min_probability, limits.max_probability) != (None, None),
            limits.first_date is not None,
            limits.from_time is not None,
        )
    )


class FilterPopup(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.site = named(QComboBox(), "Site")
        self.site.setMaximumWidth(320)
        self.label = named(QComboBox(), "Label")
        self.by_probability, self.by_date = QCheckBox("Probability"), QCheckBox("Date")
        self.by_time = QCheckBox("Time of day")
        self.probabilities = [QDoubleSpinBox(maximum=1, singleStep=0.05) for _ in range(2)]
        self.dates = [date_field(day, "Date") for day in date_span(session)]
        self.times = [QTimeEdit(), QTimeEdit()]
        for hour in self.times:
            hour.setWrapping(True)
            hour.setDisplayFormat("HH:mm")
        self.clear = styled(QPushButton("Clear all"), "link")
        self._fill(session.cursor.listing.filter)
        self._lay_out()
        self.site.currentIndexChanged.connect(self._apply)
        self.label.currentIndexChanged.connect(self._apply)
        self.clear.clicked.connect(self._clear)

    def _lay_out(self) -> None:
        grid = QGridLayout(styled(self, "popup"))
        grid.setContentsMargins(14, 14, 14, 10)
        for row, chooser in enumerate((self.site, self.label)):
            grid.addWidget(plain_label(chooser.accessibleName()), row, 0)
            grid.addWidget(chooser, row, 1, 1, 3)
        ranges: tuple[tuple[QCheckBox, Sequence[QAbstractSpinBox], str], ...] = (
            (self.by_probability, self.probabilities, "valueChanged"),
            (self.by_date, self.dates, "dateChanged"),
            (self.by_time, self.times, "timeChanged"),
        )
        for row, (check, ends, edited) in enumerate(ranges, 2):
            grid.addWidget(check, row, 0)
            grid.addWidget(plain_label("to", "muted"), row, 2)
            check.toggled.connect(self._apply)
            for column, word, end in zip((1, 3), ("from", "to"), ends, strict=True):
                grid.addWidget(end, row, column)
                end.setAccessibleName(f"{check.text()} {word}")
                end.setKeyboardTracking(False)
                getattr(end, edited).connect(lambda _, check=check: check.setChecked(True))
                getattr(end, edited).connect(self._apply)
        done = QPushButton("Done")
        done.clicked.connect(self.close)
        grid.addWidget(self.clear, 5, 0, Qt.AlignmentFlag.AlignLeft)
        grid.addWidget(done, 5, 3)

    def _fill(self, limits: ClipFilter) -> None:
        session = self._session
        self._sites = [None, *([site_id] for site_id in session.summary.sites)]
        self.site.addItems(["Any", *(site.name for site in session.summary.sites.values())])
        self._labels = [None, [Label.NONE], list(VERDICTS), *([label] for label in VERDICTS)]
        titles = (label.title(session.target) for label in VERDICTS)
        self.label.addItems(["Any", "Unlabelled", "Labelled", *titles])
        for chooser, values, value in (
            (self.site, self._sites, limits.site_ids),
            (self.label, self._labels, limits.labels),
        ):
            chooser.setCurrentIndex(next((n for n, v in enumerate(values) if v == value), 0))
        self.by_probability.setChecked(limits.min_probability is not None)
        self.probabilities[0].setValue(limits.min_probability or 0)
        self.probabilities[1].setValue(
            1 if limits.max_probability is None else limits.max_probability
        )
        self.by_time.setChecked(limits.from_time is not None)
        for field, moment, usual in zip(
            self.times, (limits.from_time, limits.until_time), DAWN, strict=True
        ):
            field.setTime(QTime((moment or usual).hour, (moment or usual).minute))
        self.by_date.setChecked(limits.first_date is not None)
        for entry, day in zip(self.dates, (limits.first_date, limits.last_date), strict=True):
            if day:
                entry.setDate(QDate(day.year, day.month, day.day))

    def _apply(self) -> None:
        listing = self._session.cursor.listing
        limits = ClipFilter(
            site_ids=self._sites[self.site.currentIndex()],
            labels=self._labels[self.label.currentIndex()],
            tag=listing.filter.tag,
        )
        if self.by_probability.isChecked():
            low, high = sorted(end.value() for end in self.probabilities)
            limits = replace(limits, min_probability=low, max_probability=high)
        if self.by_date.isChecked():
            first, last = sorted(cast(date, end.date().toPython()) for end in self.dates)
            limits = replace(limits, first_date=first, last_date=last)
        if self.by_time.isChecked():
            start, until = (cast(time, end.time().toPython()) for end in self.times)
            limits = replace(limits, from_time=start, until_time=until)
        self._session.cursor.show(replace(listing, filter=limits), stay=True)

    def _clear(self) -> None:
        listing = self._session.cursor.listing
        self._session.cursor.show(replace(listing, filter=ClipFilter()), stay=True)
        self.close()
