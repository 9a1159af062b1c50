"""The clip's species, beside its bird probability: confirm, reject or add one."""

import math
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from birdcore.errors import BirdcoreError
from birdcore.project.label import Label, Verdict
from birdcore.project.targets import NO_OTHERS
from birdcore.review.species import Suggested, suggested
from birdgui.session.session import Session
from birdgui.widgets.messages import named, plain_label, tooltip
from birdgui.widgets.pickers import SpeciesField
from birdgui.widgets.theme import set_icon, styled

MOST_ROWS = 9  # one for each digit
UNEXPECTED = "Not expected here at this time of year"


class SpeciesRow(QWidget):
    judged = Signal(object)  # a Label

    def __init__(self, digit: int) -> None:
        super().__init__()
        self.name, self.score = plain_label(), plain_label(role="muted")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.buttons: dict[Label, QToolButton] = {}
        self._title = ""
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(3)
        row.addWidget(plain_label(str(digit), "key"), 0, Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(self.name, 1)
        row.addWidget(self.score)
        for label, hint in (
            (Label.PRESENT, f"Confirm ({digit})"),
            (Label.ABSENT, f"Reject (Shift+{digit})"),
        ):
            self.buttons[label] = button = styled(named(QToolButton(), hint), "mark")
            button.setCheckable(True)
            button.setToolTip(hint)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self._click, label))
            row.addWidget(button)

    def show_species(self, species: Suggested, title: str, given: Label) -> None:
        self._title = "⚑ " * species.unexpected + title
        self._fit_name()
        font = self.name.font()
        font.setBold(given == Label.PRESENT)
        font.setStrikeOut(given == Label.ABSENT)
        self.name.setFont(font)
        remark = f"\n{UNEXPECTED}" * species.unexpected
        self.setToolTip(tooltip(f"{title}\n{species.name}{remark}"))
        self.score.setText("" if math.isnan(species.probability) else f"{species.probability:.2f}")
        for label, button in self.buttons.items():
            button.setChecked(label == given)
            icon = label.name.lower()
            set_icon(button, icon, icon if label == given else "faint")

    def resizeEvent(self, event: object) -> None:
        self._fit_name()

    def _fit_name(self) -> None:
        elided = self.name.fontMetrics().elidedText
        self.name.setText(
            elided(self._title, Qt.TextElideMode.ElideMiddle, max(self.name.width(), 110))
        )

    def _click(self, label: Label) -> None:
        self.judged.emit(label if self.buttons[label].isChecked() else Label.NONE)


class SpeciesPanel(QWidget):
    changed = Signal()  # `listed` has
    naming_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.listed: list[Suggested] = []
        self._given: dict[str, Verdict] = {}
        self.remark = plain_label(role="muted", wrap=True)
        self.name_them = QPushButton("Name the species")
        self.name_them.clicked.connect(self.naming_wanted)
        self.rows = [SpeciesRow(digit) for digit in range(1, MOST_ROWS + 1)]
        self.field = SpeciesField(session, "Add a species")
        self.field.setPlaceholderText("Add a species (C)")
        self.field.setToolTip("Enter adds it. Shift+Enter also rejects the first suggestion.")
        self.field.chosen.connect(self._add)
        self.field.finished.connect(self.field.clear)
        self.no_others = styled(QPushButton("No others"), "mark")
        self.no_others.setCheckable(True)
        self.no_others.setToolTip("This clip has no bird species but those confirmed (E)")
        self.no_others.clicked.connect(self._toggle_no_others)
        last = QHBoxLayout()
        last.addWidget(self.field, 1)
        last.addWidget(self.no_others)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(2)
        for place, row in enumerate(self.rows):
            row.judged.connect(partial(self.judge, place))
            column.addWidget(row)
        for widget in (self.remark, self.name_them):
            column.addWidget(widget)
        column.addLayout(last)
        for button in (self.name_them, self.no_others):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        session.clip_changed.connect(self._show_afresh)
        session.target_changed.connect(self._show_afresh)
        session.blind_changed.connect(self._show_afresh)
        session.labels_changed.connect(self._show)
        session.annotations_changed.connect(self._show)
        session.species_changed.connect(self._show)
        self._show()

    def judge(self, place: int, label: Label) -> None:
        """The species in this row. Only an answer to Confirm the list moves on."""
        if place < len(self.listed) and self._give(name := self.listed[place].name, label):
            question = self._session.confirming.question
            if question and name == question.sound.name and label != Label.NONE:
                self._session.move_on(label)

    def close_list(self) -> None:
        """Say that there are no other species, and move on."""
        if self._give(NO_OTHERS, Label.PRESENT):
            self._session.move_on(self._label(self._session.target))

    def _toggle_no_others(self) -> None:
        self._give(NO_OTHERS, Label.PRESENT if self.no_others.isChecked() else Label.NONE)

    def _add(self, name: str) -> None:
        correcting = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        doubted = [one.name for one in self.listed if self._label(one.name) == Label.NONE]
        wrong = dict.fromkeys(doubted[:1] if correcting else (), Label.ABSENT)
        self._give(name, Label.PRESENT, wrong)

    def _give(self, name: str, label: Label, also: dict[str, Label] | None = None) -> bool:
        session = self._session
        if session.clip_id is None:
            return False
        try:
            session.label_targets(session.clip_id, {**(also or {}), name: label})
        except BirdcoreError as error:
            session.jobs.failed.emit("The label was not saved", error)
            return False
        return True

    def _label(self, name: str) -> Label:
        return self._given[name].label if name in self._given else Label.NONE

    def _show_afresh(self) -> None:
        self.listed = []
        self.field.clear()
        self._show()

    def _show(self) -> None:
        session, index, clip_id = self._session, self._session.index, self._session.clip_id
        found, hidden, analysed = [], False, False
        self._given = {}
        if clip_id is not None and index.contains(clip_id):
            row, hidden = int(index.rows(clip_id)), session.hides_score(clip_id)
            analysed = bool(index.heard.classifier_id[row])
            found = [] if hidden else suggested(index, row)
            who = session.annotator if session.blind else None
            self._given = session.project.labels.on_clip(clip_id, only_by=who)
        # Rows keep their digits for as long as the clip is on screen.
        listed = {one.name: one._replace(probability=math.nan, windows=()) for one in self.listed}
        if clip_id is not None and session.target != session.target_title:
            listed.setdefault(session.target, Suggested(session.target, math.nan))
        listed |= {one.name: one for one in found}
        for name in sorted(self._given.keys() - listed.keys()):
            if name in session.summary.names or session.project.targets.get(name).common:
                listed[name] = Suggested(name, math.nan)
        self.listed = list(listed.values())[:MOST_ROWS]
        for place, widget in enumerate(self.rows):
            widget.setVisible(place < len(self.listed))
        for widget, one in zip(self.rows, self.listed, strict=False):
            widget.show_species(one, session.title_of(one.name), self._label(one.name))
        has_model = session.summary.species_model is not None
        self.remark.setText("No species stands out" if analysed else "Species not named yet")
        self.remark.setVisible(has_model and not hidden and not found and clip_id is not None)
        self.name_them.setVisible(not has_model)
        self.no_others.setChecked(self._label(NO_OTHERS) == Label.PRESENT)
        self.no_others.setText("✓ No others" if self.no_others.isChecked() else "No others (E)")
        self.changed.emit()
