"""The lists in the import dialog: what words mean, and all that will not go in as it is."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QMenu,
    QPushButton,
    QTableView,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from birdcore.formats.meanings import Meaning
from birdcore.formats.records import Column, Unused
from birdcore.formats.roles import Role
from birdcore.project.label import Label
from birdcore.project.targets import BIRD
from birdcore.wording import counted
from birdcore.workflows.importing import ImportPlan
from birdcore.workflows.importing.merging import Conflict
from birdcore.workflows.importing.names import Miss
from birdgui.session.session import Session
from birdgui.widgets.messages import button_text, plain_label, tooltip
from birdgui.widgets.pickers import SpeciesField
from birdgui.widgets.theme import styled
from birdgui.widgets.wording import marked_title, position

MOST_CANDIDATES = 25
ROLE_TITLES: dict[Any, str] = {
    Role.RECORDING: "Recording",
    Role.FOLDER: "Its folder or site",
    Role.START: "Start, in seconds",
    Role.END: "End, in seconds",
    Role.DURATION: "Duration, in seconds",
    Role.LOW: "Low frequency, in Hz",
    Role.HIGH: "High frequency, in Hz",
    Role.LOW_KHZ: "Low frequency, in kHz",
    Role.HIGH_KHZ: "High frequency, in kHz",
    Role.NAME: "Name of the sound",
    Role.VERDICT: "A person's yes or no",
    Role.MANUAL_NAME: "A person's correction",
    Role.SCORE: "A program's score",
    Role.ANNOTATOR: "Annotator",
    Role.NOTE: "Note",
    Role.IGNORE: "Nothing that is needed",
}

Index = QModelIndex | QPersistentModelIndex


class _Rows(QAbstractTableModel):
    """Turns an item into text only when it is on screen: an import can list a million."""

    def __init__(self, headings: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.items: Sequence[Any] = ()
        self.cells: Callable[[Any], Sequence[str]] = tuple
        self._headings = headings

    def rowCount(self, parent: Index = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = QModelIndex()) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self._headings[section]
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        text = self.cells(self.items[index.row()])[index.column()]
        return text if role == Qt.ItemDataRole.DisplayRole else tooltip(text)


class PreviewTab(QWidget):
    """One tab: a hint, a table, and room for buttons that act on its selected rows."""

    def __init__(self, title: str, hint: str, widths: dict[str, int]) -> None:
        super().__init__()
        self.title = title
        self.rows = _Rows(list(widths), self)
        self.view = QTableView()
        self.view.setModel(self.rows)
        self.view.setAccessibleName(title)
        self.view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setTabKeyNavigation(False)
        self.view.setWordWrap(False)
        self.view.setShowGrid(False)
        self.view.verticalHeader().hide()
        header = self.view.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        for column, width in enumerate(widths.values()):
            if width:
                header.resizeSection(column, width)
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.buttons = QHBoxLayout()
        self.buttons.addStretch()
        self.column = layout = QVBoxLayout(self)
        layout.addWidget(plain_label(hint, "muted", wrap=True))
        layout.addWidget(self.view)
        layout.addLayout(self.buttons)

    def add_button(self, text: str) -> QPushButton:
        button = QPushButton(button_text(text))
        button.setAutoDefault(False)
        self.buttons.insertWidget(self.buttons.count() - 1, button)
        return button

    def list(self, items: Sequence[Any], cells: Callable[[Any], Sequence[str]]) -> None:
        row = max(self.view.currentIndex().row(), 0)
        self.rows.beginResetModel()
        self.rows.items, self.rows.cells = items, cells
        self.rows.endResetModel()
        self.view.selectRow(min(row, len(items) - 1))

    def selected(self) -> Sequence[Any]:
        return [self.rows.items[at.row()] for at in self.view.selectionModel().selectedRows()]


class ImportPreview(QTabWidget):
    meaning_chosen = Signal(list, object)  # words, and their Meaning or species
    role_chosen = Signal(list, object)  # columns' names, and their Role
    recording_chosen = Signal(str, str)  # the name in the label file, and a recording's path

    def __init__(self, session: Session) -> None:
        super().__init__()
        target, self._session = session.target, session
        self._unknown: list[str] = []
        self.setAccessibleName("Preview of the import")
        self._titles = {
            Meaning.PRESENT: marked_title(Label.PRESENT, target),
            Meaning.ABSENT: marked_title(Label.ABSENT, target),
            Meaning.UNSURE: marked_title(Label.UNSURE, target),
            Meaning.OTHER: "Something else",
        }
        self.words = PreviewTab(
            "Words",
            "Check what each word is taken to mean. “Something else”, such as rain, "
            "keeps its box but labels no clip.",
            {"In the files": 0, "Rows": 70, "Means": 340},
        )
        self.words.buttons.insertWidget(0, plain_label("The selected words mean"))
        self.meaning_buttons = {one: self.words.add_button(self._titles[one]) for one in Meaning}
        for meaning, button in self.meaning_buttons.items():
            button.clicked.connect(partial(self._choose_meaning, meaning))
        self.species = SpeciesField(session, "The species that the selected words stand for")
        self.species.setPlaceholderText("or a species…")
        self.species.chosen.connect(self._choose_meaning)
        self.words.buttons.insertWidget(self.words.buttons.count() - 1, self.species, 1)
        self.unknown_count = plain_label(wrap=True)
        self.all_birds = QPushButton(
            "All of these are birds" if target == BIRD else "All of these are it", autoDefault=False
        )
        self.none_birds = QPushButton("None of them", autoDefault=False)
        for button, meaning in (
            (self.all_birds, Meaning.PRESENT),
            (self.none_birds, Meaning.OTHER),
        ):
            button.clicked.connect(
                lambda _=False, meaning=meaning: self.meaning_chosen.emit(self._unknown, meaning)
            )
        self._question = styled(QFrame(), "banner")
        asking = QHBoxLayout(self._question)
        for widget in (self.unknown_count, self.all_birds, self.none_birds):
            asking.addWidget(widget, widget is self.unknown_count)
        self.words.column.insertWidget(0, self._question)
        self.columns = PreviewTab(
            "Columns",
            "What each column is taken to hold. Changes are remembered for tables like this.",
            {"Column": 220, "For example": 0, "Holds": 200},
        )
        self.roles = QMenu(self)
        for role, title in ROLE_TITLES.items():
            self.roles.addAction(title, partial(self._choose_role, role))
        self.columns.add_button("The selected columns hold").setMenu(self.roles)
        self.misses = PreviewTab(
            "Not matched",
            "These rows are left out, unless you say which recording they are about. "
            "If the recordings are not in this project yet, add their folder first.",
            {"Named as": 0, "Rows": 70, "Why": 270},
        )
        self.candidates = QMenu(self)
        self.candidates.aboutToShow.connect(self._offer_candidates)
        self.misses.add_button("Choose its recording").setMenu(self.candidates)
        self.conflicts = PreviewTab(
            "Conflicts",
            "These clips keep the label that they have. The other verdict is put on record, "
            "and you can decide between the two afterwards.",
            {"Recording": 0, "At": 70, "Keeps": 110, "In the file": 110, "By": 120},
        )
        self.unusable = PreviewTab(
            "Cannot be used",
            "These are left out. The rest can be imported.",
            {"File": 150, "Row": 55, "Why": 0},
        )
        self._reason = plain_label(wrap=True)
        self.unusable.buttons.insertWidget(0, self._reason, 1)
        self.unusable.view.selectionModel().selectionChanged.connect(self._show_whole_reason)
        self._listings = (self.words, self.misses, self.conflicts, self.unusable, self.columns)
        for listing in self._listings:
            self.addTab(listing, listing.title)

    def show_plan(self, plan: ImportPlan) -> None:
        def word(item: tuple[str, int]) -> list[str]:
            meaning, species, _ = plan.placing.words.readings[item[0]]
            title = self._titles[meaning] if meaning else "Not understood: labels nothing"
            title += "".join(f" · {self._session.title_of(name)}" for name in species)
            return [item[0] or "(no text)", f"{item[1]:,}", title]

        def conflict(one: Conflict) -> list[str]:
            verdicts = (marked_title(label, one.target) for label in (one.kept, one.other))
            clip = plan.clip(one.clip_id)
            at = "Whole" if one.whole_recording else position(clip.start_seconds)
            return [clip.recording.relative_path, at, *verdicts, one.annotator]

        self._unknown, counts = plan.unknown_words, plan.placing.words.counts
        self._question.setVisible(bool(self._unknown))
        self.unknown_count.setText(
            f"{counted(len(self._unknown), 'word')} not understood, listed first."
        )
        unknown = set(self._unknown)
        self.words.list(sorted(counts.most_common(), key=lambda one: one[0] not in unknown), word)
        columns = {one.name: one for file in plan.files for one in file.columns}
        self.columns.list(list(columns.values()), _column_cells)
        self.misses.list(plan.misses, _miss_cells)
        self.conflicts.list(plan.changes.conflicts, conflict)
        self.unusable.list(plan.unused, _unused_cells)
        current = self.currentIndex()
        for at, listing in enumerate(self._listings):
            self.setTabText(at, f"{listing.title} ({len(listing.rows.items):,})")
            self.setTabEnabled(at, bool(listing.rows.items))
        if not self.isTabEnabled(current):
            current = next(filter(self.isTabEnabled, range(self.count())), 0)
        self.setCurrentIndex(current)

    def _show_whole_reason(self) -> None:
        self._reason.setText("".join(map(str, self.unusable.selected()[:1])))

    def _choose_role(self, role: Role) -> None:
        self.role_chosen.emit([column.name for column in self.columns.selected()], role)

    def _choose_meaning(self, meaning: Meaning | str) -> None:
        self.meaning_chosen.emit([word for word, _ in self.words.selected()], meaning)

    def _offer_candidates(self) -> None:
        self.candidates.clear()
        for miss in self.misses.selected()[:1]:
            for recording in miss.candidates[:MOST_CANDIDATES]:
                choose = partial(self.recording_chosen.emit, miss.name.path, str(recording.path))
                self.candidates.addAction(button_text(str(recording.path)), choose)
            self.candidates.addAction("Find the recording…", partial(self._browse, miss))

    def _browse(self, miss: Miss) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Which recording?", str(miss.file.parent))
        if path:
            self.recording_chosen.emit(miss.name.path, path)


def _column_cells(column: Column) -> list[str]:
    title = ROLE_TITLES.get(column.role, column.role.replace("-", " ").capitalize() or "–")
    return [column.name, column.example, title]


def _miss_cells(miss: Miss) -> list[str]:
    why = "No such recording in this project"
    if len(miss.candidates) > 1:
        why = f"{len(miss.candidates):,} recordings have this name"
    elif miss.candidates:
        why = "Its namesake is in another folder"
    return [miss.name.path, f"{miss.rows:,}", why]


def _unused_cells(one: Unused) -> list[str]:
    return [one.file.name, f"{one.row:,}" if one.row else "", one.reason]
